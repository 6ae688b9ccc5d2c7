// The back end for WebAssembly.
#pragma once

#include "backends/common/back_end.h"

namespace goral::backend::wasm {

extern const BackEnd kBackEnd;

}  // namespace goral::backend::wasm
