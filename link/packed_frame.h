// A function's share of the function table and of DWARF, encoded as far as can be done without the rest of
// the program. That is done once, on the thread that made the code, and the cache keeps the result.
//
// The bytes are sections, in the order of FramePart.
#pragma once

#include <vector>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/codec.h"

namespace goral::link {

enum class FramePart : uint8_t {
  kDepths,  // (pc, depth)...
  kRecord,  // See function_record.h.
  // See formats/dwarf_function.h. Only with debug information.
  kEntries,
  kLines,
};

// Replaces the symbol's `frame`, if it has one, with a `packed_frame`.
void PackFrame(ssa::Symbol& symbol, const ssa::Target& target, bool with_debug_info);

Decoder PartOf(const ssa::Symbol& function, FramePart part);
std::vector<ssa::FrameInfo::DepthRange> DepthsOf(const ssa::Symbol& function);

}  // namespace goral::link
