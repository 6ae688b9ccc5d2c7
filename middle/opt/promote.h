// The pass that splits aggregates into scalars.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Turns slots and allocations that are only read and written at constant offsets into SSA values.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Cost:     linear in values, for each of a few rounds.
void PromoteObjects(ssa::Func& func);

}  // namespace goral::opt
