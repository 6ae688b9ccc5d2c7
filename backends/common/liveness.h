// Which lowered values are live at the ends of blocks, and how soon each is needed.
#pragma once

#include "backends/common/block_order.h"
#include "backends/common/sparse_set.h"
#include "backends/common/unit.h"

namespace goral::backend {

class Liveness {
 public:
  // A next use at or past this lies outside the current loop, in cold code, or nowhere.
  static constexpr uint32_t kFar = 1U << 30;

  // The most values of each register class that are live at once in a loop's usual paths.
  struct Pressure {
    int of_class[2] = {};
    bool has_call = false;  // On any path.
  };

  Liveness(const Unit& unit, const BlockOrder& order);

  // A cheap value is computed again wherever it is needed, so it never counts as live.
  bool IsCheap(ssa::ValueId id) const { return numbers_[id] == kCheap; }
  // The arguments that a block gives to phis are live out of it. Its own phis are not live into it.
  bool IsLiveIn(ssa::BlockId block, ssa::ValueId id) const { return Has(In(block), id); }
  bool IsLiveOut(ssa::BlockId block, ssa::ValueId id) const { return Has(Out(block), id); }
  template <typename Visit>
  void ForEachLiveIn(ssa::BlockId block, Visit visit) const {
    ForEach(In(block), visit);
  }

  template <typename Visit>
  void ForEachLiveInPointer(ssa::BlockId block, Visit visit) const {
    for (SetWord word : In(block)) {
      word.bits &= pointer_bits_[word.index];
      ForEach({&word, 1}, visit);
    }
  }
  // Visits what is live at one place and not at another. A place in no block has nothing live.
  struct Place {
    ssa::BlockId block;
    bool at_end;
  };
  template <typename Visit>
  void ForEachLiveOnlyAt(Place place, Place other, Visit visit) const {
    ForEachNotIn(At(place), At(other), [&](uint32_t number) { visit(crossing_[number]); });
  }

  // Whether about a thousand values or more may be live there.
  bool IsCrowded(Place place) const { return At(place).size() >= 16; }

  // The position of the first use from `position` of `block` on, counting on around the loop's back edge.
  uint32_t NextUse(ssa::ValueId id, ssa::BlockId block, uint32_t position);
  // In the same terms, the position by which every usual path from the block's start has made a call that
  // loses all registers.
  uint32_t NextCall(ssa::BlockId block);
  Pressure PressureIn(ssa::LoopId loop);

 private:
  // Values that cross blocks are numbered from 0, in the order of their definitions.
  static constexpr uint32_t kLocal = UINT32_MAX;
  static constexpr uint32_t kCheap = UINT32_MAX - 1;
  static constexpr uint32_t kUnnumbered = UINT32_MAX - 2;

  SetView In(ssa::BlockId block) const { return sets_[size_t{2} * order_[block].rank]; }
  SetView Out(ssa::BlockId block) const { return sets_[size_t{2} * order_[block].rank + 1]; }
  SetView At(Place place) const {
    return place.block == ssa::BlockId::kNone ? SetView() : place.at_end ? Out(place.block) : In(place.block);
  }
  bool Has(SetView set, ssa::ValueId id) const {
    return numbers_[id] < kUnnumbered && Contains(set, numbers_[id]);
  }
  template <typename Visit>
  void ForEach(SetView set, Visit visit) const {
    ForEachMember(set, [&](uint32_t number) { visit(crossing_[number]); });
  }
  template <typename Visit>
  void ForEachUse(ssa::BlockId block, Visit visit) const;
  void NumberValues();
  void NoteUses();
  void Solve();
  void ListUses();
  void FindCalls();
  void MeasureLoops();

  const Unit& unit_;
  const ssa::Func& func_;
  const BlockOrder& order_;
  Store<ssa::ValueId, uint32_t> numbers_;
  std::vector<ssa::ValueId> crossing_;
  std::vector<uint64_t> pointer_bits_;   // Which of those are pointers.
  std::vector<uint32_t> first_numbers_;  // By rank, and one more.
  SetTable sets_;                        // For each rank, the set at the start and the set at the end.

  // These are filled when first needed, which in most functions is never.
  std::vector<uint32_t> use_starts_;
  std::vector<uint32_t> uses_;
  std::vector<uint32_t> next_calls_;
  Store<ssa::LoopId, Pressure> pressures_;
};

}  // namespace goral::backend
