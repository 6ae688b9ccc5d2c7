// Spells out what a register machine leaves to its hardware.
#pragma once

#include "middle/ssa/func.h"

namespace goral::backend::wasm {

// Address 0 does not fault, so nil checks become tests. There is one thread, so atomic operations become
// plain loads and stores.
void SpellOutChecksAndAtomics(ssa::Func& func);

}  // namespace goral::backend::wasm
