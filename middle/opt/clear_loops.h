// The pass that recognizes loops that only clear an array.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Replaces a rotated loop that stores zeros over consecutive elements by one call of the runtime.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  nothing watches the elements being cleared one by one: the loop has no check, and no goroutine
//           races with it.
// Cost:     linear in values.
void ReplaceClearLoops(ssa::Func& func);

}  // namespace goral::opt
