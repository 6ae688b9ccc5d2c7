// The checker of the stack maps' objects.
#include "backends/common/check_slots.h"

#include <fmt/core.h>

#include <algorithm>

namespace goral::backend {
namespace {

using namespace ssa;

class SlotChecker {
 public:
  SlotChecker(const Unit& unit, const Frame& frame, const FrameInfo& info)
      : unit_(unit),
        func_(unit.func),
        frame_(frame),
        info_(info),
        uses_(func_.slots.size()),
        entered_(func_.blocks.size()) {}

  std::string Run() {
    if (info_.maps.empty()) return "";
    for (BlockId id : func_.layout) ListUses(id);
    for (uint32_t index = 0; index < Index(unit_.incoming) && fault_.empty(); ++index) {
      const Slot& slot = func_.slots[SlotId{index}];
      if (unit_.in_caller.contains(SlotId{index})) continue;
      if (!uses_[SlotId{index}].empty() && LayoutOf(slot.layout).HasPointers()) Check(SlotId{index});
    }
    return fault_;
  }

 private:
  struct Point {
    BlockId block;
    size_t position;
  };

  // An address that is computed again for each user counts as a use by those.
  bool IsRecomputed(const Value& value) const {
    return value.op >= Op::kFirstTarget && unit_.machine.Of(value.op).cheap &&
           std::ranges::all_of(value.args, [&](ValueId arg) { return func_[arg].op == Op::Register; });
  }

  void Note(const Value& value, bool recomputed, Point point) {
    if (value.op >= Op::kFirstTarget && IsSlotPlace(value.sym) && IsRecomputed(value) == recomputed)
      uses_[SlotId{value.sym - kSlotPlace}].push_back(point);
  }

  void ListUses(BlockId id) {
    const Block& block = func_[id];
    for (size_t position = 0; position < block.values.size(); ++position) {
      const Value& value = func_[block.values[position]];
      Note(value, false, {id, position});
      for (size_t index = 0; index < value.args.size(); ++index) {
        BlockId from = value.op == Op::Phi ? block.preds[index].block : id;
        Note(func_[value.args[index]], true,
             {from, value.op == Op::Phi ? func_[from].values.size() : position});
      }
    }
    for (ValueId control : block.controls) Note(func_[control], true, {id, block.values.size()});
  }

  void Check(SlotId slot) {
    auto object =
        std::ranges::lower_bound(info_.objects, frame_.slot_offsets[slot], {}, &FrameInfo::Object::offset);
    if (object == info_.objects.end() || object->offset != frame_.slot_offsets[slot] ||
        object->layout != func_.slots[slot].layout || (func_.slots[slot].pinned && !object->pinned)) {
      fault_ = fmt::format("slot {} is not among the frame's objects", Index(slot));
      return;
    }
    if (object->pinned) return;
    // What an earlier use in the same block has covered need not be seen again.
    std::vector<Point> work = std::move(uses_[slot]);
    std::ranges::sort(work, std::greater(),
                      [](Point point) { return std::pair(point.block, point.position); });
    Point covered{BlockId::kNone, 0};
    std::vector<Point> further;
    for (; !work.empty(); work.pop_back()) {
      Point use = work.back();
      WalkBack(slot, *object, use, use.block == covered.block ? covered.position : kToStart, further);
      covered = use;
    }
    while (!further.empty()) {
      Point end = further.back();
      further.pop_back();
      WalkBack(slot, *object, end, kToStart, further);
    }
  }

  static constexpr size_t kToStart = SIZE_MAX;

  void WalkBack(SlotId slot, const FrameInfo::Object& object, Point from, size_t until,
                std::vector<Point>& further) {
    const Block& block = func_[from.block];
    auto number = static_cast<uint32_t>(&object - info_.objects.data());
    for (size_t position = from.position; position-- > (until == kToStart ? 0 : until);) {
      ValueId id = block.values[position];
      if (func_[id].op == Op::VarDef && func_[id].slot() == slot) return;
      if (IsCall(func_[id].op) && (func_[id].flags & kNoSafePoint) == 0 &&
          !std::ranges::binary_search(info_.maps[frame_.maps[id]].objects, number))
        fault_ = fmt::format("the stack map of v{} leaves out slot {}", Index(id), Index(slot));
    }
    if (until != kToStart) return;
    if (from.block == BlockId::kEntry && std::ranges::none_of(frame_.words_to_clear, [&](uint32_t offset) {
          return offset - object.offset < LayoutOf(object.layout).size;
        }))
      fault_ = fmt::format("slot {} is live on entry, but not cleared", Index(slot));
    for (Edge pred : block.preds) {
      if (std::exchange(entered_[pred.block], Index(slot) + 1) != Index(slot) + 1)
        further.push_back({pred.block, func_[pred.block].values.size()});
    }
  }

  const Unit& unit_;
  const Func& func_;
  const Frame& frame_;
  const FrameInfo& info_;
  Store<SlotId, std::vector<Point>> uses_;
  Store<BlockId, uint32_t>
      entered_;  // One more than the last slot for which a walk began at the block's end.
  std::string fault_;
};

}  // namespace

std::string FindSlotFault(const Unit& unit, const Frame& frame, const FrameInfo& info) {
  return SlotChecker(unit, frame, info).Run();
}

}  // namespace goral::backend
