// Finds what an interface holds by looking at the function that returned it.
//
// Assumes: only a return statement or a deferred call sets a function's result.
#pragma once

#include "frontend/ssagen/context.h"

namespace goral::ssagen {

// For a function whose only result is an interface: the type that is in it after every return, or null.
const Type* DynamicTypeOfResult(Context& context, const types::Func& func);

}  // namespace goral::ssagen
