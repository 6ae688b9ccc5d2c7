// Checks the invariants of the SSA.
#pragma once

#include <string>

#include "middle/ssa/func.h"

namespace goral::ssa {

// Returns the first broken invariant, or nothing. Requires that every block is reachable.
std::string FindFault(const Func& func);

// Stops the compiler, printing the function, if there is a fault.
void Verify(const Func& func);

}  // namespace goral::ssa
