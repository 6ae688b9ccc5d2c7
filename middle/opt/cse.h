// The pass that computes each thing once.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Replaces a value by an equal one that dominates it, and a load by what was stored or loaded before. Removes
// a check that repeats another.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  what alias.h does. The allocator's objects are zero, and growslice changes nothing that was
//           there.
// Cost:     linear in values.
void MergeEqualValues(ssa::Func& func);

}  // namespace goral::opt
