// The pass that removes the copies of structs and arrays which are too large for registers.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Shares slots, forwards copies, and drops the slots that nothing then reads. A block that a call returns to
// such a slot gets nil for its destination. A few fields that are all that is read of a parameter are loaded
// on entry.
//
// Requires: cleaned-up generic SSA, with its allocations placed.
// Ensures:  the function is cleaned up.
// Assumes:  what share_slots.h and forward_copies.h do.
// Cost:     linear in values, for each of a few rounds.
void RemoveLargeCopies(ssa::Func& func);

}  // namespace goral::opt
