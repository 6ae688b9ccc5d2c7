// The back end for WebAssembly. It shares the native one's expansion, lowering and frames.
#pragma once

#include "backends/backend.h"
#include "backends/native/unit.h"

namespace goral::backend::wasm {

// Takes a function that has been expanded and lowered.
ssa::Symbol EmitFunction(Unit& unit, std::string* listing);

}  // namespace goral::backend::wasm
