#include "link/packed_frame.h"

#include <algorithm>

#include "link/formats/dwarf_function.h"
#include "link/function_record.h"

namespace goral::link {

void PackFrame(ssa::Symbol& symbol, const ssa::Target& target, bool with_debug_info) {
  if (symbol.frame == nullptr) return;
  const ssa::FrameInfo& frame = *symbol.frame;
  Encoder out;
  out.Section([&] {
    for (auto [pc, depth] : frame.depths) {
      out.Number(pc);
      out.Number(depth);
    }
  });
  out.Section([&] { PackRecord(out, symbol, target); });
  if (with_debug_info) {
    out.Section([&] { dwarf::PackEntries(out, symbol); });
    out.Section([&] { dwarf::PackLines(out, frame); });
  }
  symbol.packed_frame = std::make_unique<ssa::PackedFrame>(ssa::PackedFrame{
      frame.display_name, frame.flags, std::ranges::any_of(frame.variables, &ssa::DebugVariable::is_fixed),
      frame.loops, frame.footprint, out.names(), std::string(out.bytes())});
  symbol.frame = nullptr;
}

}  // namespace goral::link
