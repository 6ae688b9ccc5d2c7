#include "link/formats/coff_unwind.h"

#include <algorithm>

#include "backends/common/assembler.h"
#include "link/formats/frame_parts.h"

namespace goral::link::coff {
namespace {

// Code with one depth.
struct Stretch {
  uint32_t begin;
  uint32_t end;
  uint32_t depth;
  std::vector<uint32_t> returns;  // Where it holds a return, for which the frame is gone.
};

// Those deeper than a function's first instruction, at most `longest` bytes each.
std::vector<Stretch> Stretches(const ssa::Symbol& function, uint32_t entry_depth, uint32_t return_size,
                               uint32_t longest, size_t most_returns) {
  std::vector<ssa::FrameInfo::DepthRange> depths = DepthsOf(function);
  std::vector<Stretch> stretches;
  for (size_t at = 0; at < depths.size(); ++at) {
    auto [begin, depth] = depths[at];
    auto end = static_cast<uint32_t>(at + 1 < depths.size() ? depths[at + 1].pc : function.size);
    if (depth <= entry_depth || begin == end) continue;
    if (Stretch* last = stretches.empty() ? nullptr : &stretches.back();
        last != nullptr && last->depth == depth && begin - last->end <= return_size &&
        end - last->begin <= longest && last->returns.size() < most_returns) {
      if (begin != last->end) last->returns.push_back(last->end);
      last->end = end;
      continue;
    }
    for (; end - begin > longest; begin += longest) stretches.push_back({begin, begin + longest, depth});
    stretches.push_back({begin, end, depth});
  }
  return stretches;
}

// An UNWIND_INFO. A range starts after the instruction that moves SP, so its prologue is empty.
std::string CodesForPushedAddress(uint32_t room, bool has_handler) {
  constexpr uint32_t kVersion = 1;
  constexpr uint32_t kHandlesExceptions = 1 << 3;
  constexpr uint32_t kAllocateLarge = 1;
  constexpr uint32_t kAllocateSmall = 2;
  backend::Assembler out(false);
  uint32_t slots = room <= 128 ? 1 : room / 8 <= UINT16_MAX ? 2 : 3;
  uint32_t code = slots == 1 ? kAllocateSmall | (room / 8 - 1) << 4 : kAllocateLarge | (slots - 2) << 4;
  for (uint32_t byte : {kVersion | (has_handler ? kHandlesExceptions : 0), 0U, slots, 0U, 0U, code})
    out.Put(byte, 1);
  // The number of slots is made even.
  slots == 3 ? out.Put(room, 6) : out.Put(slots == 2 ? room / 8 : 0, 2);
  return std::string(out.bytes());
}

// Windows recognizes a return by its one byte.
std::vector<UnwindRange> WithPushedAddress(const ssa::Symbol& function, bool has_handler) {
  constexpr uint32_t kReturnAddress = 8;
  std::vector<UnwindRange> ranges;
  for (const Stretch& stretch : Stretches(function, kReturnAddress, 1, INT32_MAX, SIZE_MAX))
    ranges.push_back(
        {stretch.begin, stretch.end, CodesForPushedAddress(stretch.depth - kReturnAddress, has_handler)});
  return ranges;
}

// The form for a link register lists the steps that undo a prologue, the last instruction's first.
constexpr uint32_t kInstruction = 4;
constexpr uint32_t kUnit = 16;
constexpr uint32_t kLargestSmallFrame = 31 * kUnit;
constexpr int kEnd = 0xe4;
constexpr int kEndOfOwnPrologue = 0xe5;  // Other code has taken the steps that follow.

void Free(backend::Assembler& steps, uint32_t bytes) {
  constexpr uint32_t kMostInOneStep = (1 << 24) - 1;
  for (uint32_t left = bytes / kUnit, units = 0; left > 0; left -= units) {
    units = std::min(left, kMostInOneStep);
    units < 32     ? steps.Put(units, 1)
    : units < 2048 ? steps.Put(0xc000 | units, 2)
                   : steps.Put(0xe000'0000 | units, 4);
  }
}

void ReloadLink(backend::Assembler& steps, uint32_t offset) { steps.Put(0xd2c0 | offset / 8, 2); }

// Each return is an epilogue that has only the last step.
std::string CodesForLink(const Stretch& stretch, backend::Assembler& steps, bool has_handler) {
  uint32_t last_step = steps.size();
  while (steps.size() == last_step || steps.size() % 4 != 0) steps.Put(kEnd, 1);
  backend::Assembler out(false);
  out.Put((stretch.end - stretch.begin) / kInstruction | (has_handler ? 1 : 0) << 20 |
              std::ssize(stretch.returns) << 22 | steps.size() / 4 << 27,
          4);
  for (uint32_t pc : stretch.returns) out.Put((pc - stretch.begin) / kInstruction | last_step << 22, 4);
  out.Append(steps.bytes());
  return std::string(out.bytes());
}

std::vector<UnwindRange> WithLink(const ssa::Symbol& function, bool has_handler) {
  constexpr uint32_t kLongest = ((1 << 18) - 3) * kInstruction;
  constexpr size_t kMostReturns = 31;
  constexpr uint32_t kUnsaved = ssa::FrameInfo::kLinkUnsaved;
  bool link_is_lowest = function.packed_frame->flags.assembly && !function.packed_frame->flags.topframe;
  std::vector<Stretch> stretches = Stretches(function, 0, kInstruction, kLongest, kMostReturns);
  std::vector<UnwindRange> ranges;
  for (auto stretch = stretches.begin(); stretch != stretches.end(); ++stretch) {
    backend::Assembler steps(true);
    uint32_t size = stretch->depth & ~kUnsaved;
    if (stretch->depth != size && size <= kLargestSmallFrame && stretch + 1 != stretches.end() &&
        stretch[1].depth == size && stretch[1].begin == stretch->begin + kInstruction) {
      // The usual prologue: one instruction moves SP, and the next saves the link.
      (++stretch)->begin -= 2 * kInstruction;
      ReloadLink(steps, size - 8);
      Free(steps, size);
    } else {
      steps.Put(kEndOfOwnPrologue, 1);
      uint32_t below = stretch->depth != size ? size : link_is_lowest ? 0 : size - kUnit;
      Free(steps, below);
      if (stretch->depth == size) ReloadLink(steps, link_is_lowest ? 0 : 8);
      Free(steps, size - below);
    }
    ranges.push_back({stretch->begin, std::nullopt, CodesForLink(*stretch, steps, has_handler)});
  }
  return ranges;
}

}  // namespace

std::vector<UnwindRange> UnwindRanges(const backend::Machine& machine, const ssa::Symbol& function,
                                      bool has_handler) {
  if (machine.target->word_size == 4) return {};
  return (machine.link == backend::kNoReg ? WithPushedAddress : WithLink)(function, has_handler);
}

}  // namespace goral::link::coff
