// The pass that splits aggregates into scalars.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Turns slots and allocations that are only read and written at constant offsets into SSA values.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  an object is reached only through its own address, never by arithmetic from another's. One whose
//           pointers the source sees as numbers, or the reverse in a copy, stays in memory.
// Cost:     linear in values, for each of a few rounds.
void PromoteObjects(ssa::Func& func);

}  // namespace goral::opt
