// Writes the body of one function.
#pragma once

#include "backends/common/unit.h"
#include "middle/ssa/symbol.h"

namespace goral::backend::wasm {

// Takes a function that has been expanded and lowered.
ssa::Symbol EmitFunction(Unit& unit, std::string* listing);

}  // namespace goral::backend::wasm
