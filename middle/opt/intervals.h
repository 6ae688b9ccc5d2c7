// The pass that tests both ends of an interval at once.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Replaces `low <= x && x <= high` with constant ends, and its opposite, by one unsigned comparison of x -
// low.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  nothing beyond the Go spec.
// Cost:     linear in values.
void JoinIntervalTests(ssa::Func& func);

}  // namespace goral::opt
