// The pass that turns short branches into conditional moves.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Replaces a branch whose arms only compute a few integers or pointers by Select values.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  nothing beyond the Go spec. What runs regardless neither faults nor makes a pointer.
// Cost:     linear in values.
void MakeSelects(ssa::Func& func);

}  // namespace goral::opt
