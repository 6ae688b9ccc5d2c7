// The pass that moves a loop's test to its end.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Copies the test of an innermost loop without calls to the loop's entry. The body then starts the loop, and
// is sure to run, so that its invariant checks and loads can be hoisted.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  nothing beyond the Go spec.
// Cost:     linear in values.
void RotateLoops(ssa::Func& func);

}  // namespace goral::opt
