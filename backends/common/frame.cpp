#include "backends/common/frame.h"

#include <algorithm>

#include "backends/common/sparse_set.h"
#include "support/align.h"
#include "support/check.h"

namespace goral::backend {
namespace {

using namespace ssa;

bool NamesSlot(const Value& value) { return value.op >= Op::kFirstTarget && IsSlotPlace(value.sym); }
SlotId SlotOf(const Value& value) { return static_cast<SlotId>(value.sym - kSlotPlace); }

class FrameBuilder {
 public:
  FrameBuilder(const Unit& unit, const BlockOrder& order, const Spills& spills, FrameInfo& info)
      : unit_(unit),
        func_(unit.func),
        order_(order),
        spills_(spills),
        info_(info),
        word_size_(func_.target->word_size) {
    frame_.objects.resize(func_.slots.size(), Frame::kNoObject);
  }

  Frame Run() {
    LayOut();
    DescribeArguments();
    if (spills_.calls.empty()) return std::move(frame_);
    frame_.maps.resize(func_.values.size());
    if (!info_.objects.empty()) FindLiveObjects();
    for (const Spills::Call& call : spills_.calls) frame_.maps[call.value] = MapOf(call);
    return std::move(frame_);
  }

 private:
  // Those that need room in this frame.
  std::vector<SlotId> UsedSlots() {
    std::vector<SlotId> slots;
    if (Index(unit_.incoming) == 0) return slots;
    frame_.used = IdSet<SlotId>(func_.slots.size());
    for (auto [slot, offset] : unit_.in_caller) frame_.used.Insert(slot);
    for (BlockId block : order_.blocks()) {
      for (ValueId id : func_[block].values) {
        const Value& value = func_[id];
        if (NamesSlot(value) && SlotOf(value) < unit_.incoming && frame_.used.Insert(SlotOf(value)))
          slots.push_back(SlotOf(value));
      }
    }
    std::ranges::sort(slots, {},
                      [&](SlotId id) { return std::pair(LayoutOf(func_.slots[id].layout).size, id); });
    return slots;
  }

  void LayOut() {
    frame_.slot_offsets.resize(func_.slots.size());
    frame_.spill_base = static_cast<uint32_t>(AlignUp(unit_.outgoing_size, kSpillUnit));
    int64_t top = frame_.spill_base + int64_t{spills_.spill_units} * kSpillUnit;
    for (SlotId id : UsedSlots()) {
      const Slot& slot = func_.slots[id];
      const Layout& layout = LayoutOf(slot.layout);
      top = AlignUp(top, std::max(layout.align, 1));
      frame_.slot_offsets[id] = top;
      if (layout.HasPointers()) {
        if (!slot.pinned) frame_.objects[id] = Count(info_.objects);
        info_.objects.push_back({static_cast<uint32_t>(top), slot.layout, slot.pinned});
      }
      // Even an empty slot needs an address of its own, or a pointer to it would keep its neighbour alive.
      top += std::max<int64_t>(layout.size, 1);
    }
    GORAL_CHECK(top < INT32_MAX);
    bool frameless = top == 0 && !unit_.needs_frame && unit_.machine.link != kNoReg;
    frame_.size =
        frameless ? 0 : static_cast<uint32_t>(AlignUp(top + word_size_, MinFrameSize(unit_.machine)));
    frame_.slot_offsets[unit_.incoming] = info_.frame_size = frame_.size;
    for (auto [slot, offset] : unit_.in_caller) frame_.slot_offsets[slot] = frame_.size + offset;
  }

  template <typename Visit>
  void ForEachPointer(LayoutId id, Visit visit) const {
    const std::vector<bool>& pointers = LayoutOf(id).pointers;
    for (uint32_t word = 0; word < pointers.size(); ++word) {
      if (pointers[word]) visit(word);
    }
  }

  void DescribeArguments() {
    for (const Part& part : func_.signature.params) {
      uint32_t first = part.at / word_size_;
      if (part.place == Part::Place::kBlock) {
        ForEachPointer(part.layout, [&](uint32_t word) { info_.argument_pointers.push_back(first + word); });
      } else if (part.place == Part::Place::kClosure) {
        info_.has_closure = true;
      } else if (part.ty == Ty::kPtr && part.place == Part::Place::kStack) {
        info_.argument_pointers.push_back(first);
      } else if (part.ty == Ty::kPtr) {
        info_.pointer_registers |= 1U << part.at;
      }
    }
  }

  // A slot's address is computed again wherever it is needed, so its users name the slot, not its definition.
  bool IsSlotAddress(const Value& value) const {
    return NamesSlot(value) && unit_.machine.Of(value.op).cheap &&
           std::ranges::all_of(value.args, [&](ValueId arg) { return func_[arg].op == Op::Register; });
  }

  // Turns the set of objects that are live at the block's end into that at its start.
  void StepBack(BlockId id, SparseSet& live) {
    auto mark = [&](SlotId slot, bool is_live) {
      uint32_t object = frame_.objects[slot];
      if (object == Frame::kNoObject) return;
      is_live ? live.Insert(object) : live.Erase(object);
    };
    auto use = [&](ValueId arg) {
      if (IsSlotAddress(func_[arg])) mark(SlotOf(func_[arg]), true);
    };
    const Block& block = func_[id];
    for (Edge succ : block.succs) {
      for (ValueId phi : func_[succ.block].values) {
        if (func_[phi].op != Op::Phi) break;
        use(func_[phi].args[succ.index]);
      }
    }
    std::ranges::for_each(block.controls, use);
    for (size_t at = block.values.size(); at-- > 0;) {
      const Value& value = func_[block.values[at]];
      if (value.op == Op::Phi) break;
      if (IsCall(value.op)) live_at_calls_.Assign(Index(block.values[at]), live.view());
      if (value.op == Op::VarDef) mark(value.slot(), false);
      if (NamesSlot(value) && !IsSlotAddress(value)) mark(SlotOf(value), true);
      std::ranges::for_each(value.args, use);
    }
  }

  void FindLiveObjects() {
    const std::vector<BlockId>& blocks = order_.blocks();
    live_at_calls_ = SetTable(func_.values.size());
    SetTable& at_starts = frame_.live_objects = SetTable(blocks.size());
    SparseSet live;
    for (bool again = true; again;) {
      again = false;
      for (size_t rank = blocks.size(); rank-- > 0;) {
        live.Clear();
        for (Edge succ : func_[blocks[rank]].succs) live.Unite(at_starts[order_[succ.block].rank]);
        StepBack(blocks[rank], live);
        if (!at_starts.Assign(rank, live.view())) continue;
        again |= std::ranges::any_of(func_[blocks[rank]].preds,
                                     [&](Edge pred) { return order_.IsBackEdge(pred.block, blocks[rank]); });
      }
    }
    if (!AreMapsTooLarge())
      return ForEachMember(at_starts[0], [&](uint32_t index) { Clear(info_.objects[index]); });
    // An object that is cleared on entry and always scanned never holds a stale pointer. It only keeps more
    // alive.
    live_at_calls_ = SetTable(func_.values.size());
    for (FrameInfo::Object& object : info_.objects) {
      if (!std::exchange(object.pinned, true)) Clear(object);
    }
  }

  // With thousands of objects live at each of thousands of calls, the maps would outgrow the program.
  bool AreMapsTooLarge() const {
    constexpr size_t kMostEntries = 1 << 22;
    size_t entries = 0;
    for (const Spills::Call& call : spills_.calls) {
      for (SetWord word : live_at_calls_[Index(call.value)]) entries += std::popcount(word.bits);
    }
    return entries > kMostEntries;
  }

  void Clear(const FrameInfo::Object& object) {
    ForEachPointer(object.layout, [&](uint32_t word) {
      frame_.words_to_clear.push_back(object.offset + word * word_size_);
    });
  }

  uint32_t MapOf(const Spills::Call& call) {
    constexpr size_t kSearchLimit = 64;
    map_.pointers.clear();
    map_.objects.clear();
    for (ValueId id : Slice(spills_.pointers, call.pointers))
      map_.pointers.push_back(frame_.OffsetOf(spills_.spills[id]) / word_size_);
    std::ranges::sort(map_.pointers);
    if (!info_.objects.empty())
      ForEachMember(live_at_calls_[Index(call.value)],
                    [&](uint32_t index) { map_.objects.push_back(index); });
    std::vector<StackMap>& maps = info_.maps;
    auto found =
        std::find(maps.end() - static_cast<ptrdiff_t>(std::min(maps.size(), kSearchLimit)), maps.end(), map_);
    auto index = static_cast<uint32_t>(found - maps.begin());
    if (found == maps.end()) maps.push_back(map_);
    return index;
  }

  const Unit& unit_;
  const Func& func_;
  const BlockOrder& order_;
  const Spills& spills_;
  FrameInfo& info_;
  int word_size_;
  Frame frame_;
  SetTable live_at_calls_;  // By value.
  StackMap map_;
};

}  // namespace

int MinFrameSize(const Machine& machine) { return std::max(machine.stack_align, machine.target->word_size); }

bool ChecksStack(const Unit& unit, const Frame& frame) {
  const Func& func = unit.func;
  bool is_exempt = func.flags.nosplit || func.flags.topframe || func.signature.convention != Convention::kGo;
  // A leaf may run for long, and no signal stops it under such a caller.
  bool polls = func.flags.DefersSignals() && !unit.leaf_clobbers.empty();
  return !is_exempt && (unit.needs_stack || polls || frame.size + unit.leaf_stack > kSmallFrame);
}

Frame BuildFrame(const Unit& unit, const BlockOrder& order, const Spills& spills, FrameInfo& info) {
  return FrameBuilder(unit, order, spills, info).Run();
}

}  // namespace goral::backend
