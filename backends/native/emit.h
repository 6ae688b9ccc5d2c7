// Encodes allocated code, with its prologue, epilogues and the moves on its edges.
#pragma once

#include "backends/common/frame.h"
#include "backends/native/chunks.h"

namespace goral::backend {

Chunks Emit(const Unit& unit, const BlockOrder& order, const Code& code, const Frame& frame,
            bool with_listing);

}  // namespace goral::backend
