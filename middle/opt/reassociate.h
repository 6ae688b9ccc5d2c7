// The pass that shortens chains of dependent arithmetic.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Turns (late + x) + y into late + (x + y), and likewise for xor, where `late` ends a long chain within the
// block. The processor can then add the other two meanwhile. The rounds of hashes are made of such chains.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  nothing beyond the Go spec. Floats keep their order.
// Cost:     linear in values.
void Reassociate(ssa::Func& func);

}  // namespace goral::opt
