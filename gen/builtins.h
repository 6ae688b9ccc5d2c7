// The closed set of operators and built-in functions.
#pragma once

#include <span>

#include "gen/expression.h"

namespace goral::gen {

// Operators are named by their punctuation. Several entries may share a name.
std::span<const Builtin> Builtins();

}  // namespace goral::gen
