// Reads a packed frame, whose bytes are sections in the order of FramePart.
#pragma once

#include <vector>

#include "middle/ssa/symbol.h"
#include "support/codec.h"

namespace goral::link {

enum class FramePart : uint8_t {
  kDepths,  // (pc, depth)...
  kRecord,  // See link/function_record.h.
  // See dwarf_function.h. Only with debug information.
  kEntries,
  kLines,
};

Decoder PartOf(const ssa::Symbol& function, FramePart part);
std::vector<ssa::FrameInfo::DepthRange> DepthsOf(const ssa::Symbol& function);

}  // namespace goral::link
