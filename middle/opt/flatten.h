// The pass that replaces short loops of known length by straight code.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Copies the body of a small loop without calls once for each iteration, if constants give their number.
// An array that such a loop indexed can then be split into scalars.
//
// Requires: cleaned-up generic SSA, with loops not yet rotated.
// Ensures:  the function is cleaned up.
// Assumes:  nothing beyond the Go spec.
// Cost:     linear in values, for each level of nesting that it removes.
void FlattenLoops(ssa::Func& func);

}  // namespace goral::opt
