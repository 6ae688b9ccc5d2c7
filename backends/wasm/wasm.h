// The back end for WebAssembly. It shares the native one's expansion, lowering and frames.
#pragma once

#include "backends/backend.h"
#include "backends/native/unit.h"

namespace goral::backend::wasm {

// Takes a function that has been expanded and lowered.
ssa::Symbol EmitFunction(const Unit& unit, std::string* listing);

// Links the symbols into a module.
std::string LinkModule(const ssa::Target& target, std::span<const ssa::Symbol* const> symbols, std::string& error);

}  // namespace goral::backend::wasm
