// Gets long loops out of an engine's baseline code.
#pragma once

#include "middle/ssa/func.h"

namespace goral::backend::wasm {

// V8 optimizes a hot function in the background, but only later calls run the new code. So a loop around
// other loops counts its iterations, over all calls, and at each power of two has its function suspended and
// resumed.
void ReenterLongLoops(ssa::Func& func);

}  // namespace goral::backend::wasm
