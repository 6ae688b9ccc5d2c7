// The pass that removes stores that nothing sees.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Removes a write that the same block overwrites before anything can read it, and one of zeros to a new
// object.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  what alias.h does, and that only a check or a call can panic. A store that a later one covers is
//           missing after a fault between the two that debug.SetPanicOnFault catches.
// Cost:     linear in values.
void RemoveDeadStores(ssa::Func& func);

}  // namespace goral::opt
