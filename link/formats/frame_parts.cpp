#include "link/formats/frame_parts.h"

namespace goral::link {

Decoder PartOf(const ssa::Symbol& function, FramePart part) {
  Decoder in(function.packed_frame->bytes, function.packed_frame->names);
  for (int before = 0; before < static_cast<int>(part); ++before) in.Bytes();
  return in.Section();
}

std::vector<ssa::FrameInfo::DepthRange> DepthsOf(const ssa::Symbol& function) {
  std::vector<ssa::FrameInfo::DepthRange> depths;
  depths.reserve(8);
  for (Decoder in = PartOf(function, FramePart::kDepths); !in.done();)
    depths.push_back({in.Number32(), in.Number32()});
  return depths;
}

}  // namespace goral::link
