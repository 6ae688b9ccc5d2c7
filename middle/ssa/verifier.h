// Checks the invariants of the SSA.
#pragma once

#include <string>

#include "middle/ssa/func.h"

namespace goral::ssa {

enum class Form : uint8_t {
  kGeneric,
  kExpanded,  // In the back end, where memory arguments mean nothing and calls have only some of theirs.
};

// Returns the first broken invariant, or nothing. Requires that every block is reachable.
std::string FindFault(const Func& func, Form form = Form::kGeneric);

// Stops the compiler, printing the function, unless the fault is empty.
void RequireNoFault(const Func& func, std::string_view fault);
inline void Verify(const Func& func) { RequireNoFault(func, FindFault(func)); }

}  // namespace goral::ssa
