// The pass that skips branches whose outcome the way in decides.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Sends a predecessor straight to a successor when it gives a small block's branch a constant. That undoes
// the merge behind `a && b`, and behind an inlined function that returns a flag or an error.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up, and has no new loop entries.
// Assumes:  no symbol, slot or new object lies at address 0.
// Cost:     linear in values, for each of a few rounds.
void ThreadJumps(ssa::Func& func);

}  // namespace goral::opt
