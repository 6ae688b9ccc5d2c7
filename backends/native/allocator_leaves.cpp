// Steers values away from the registers that coming calls of leaves will destroy. These are only preferences:
// a call moves or saves whatever is still in its way.
#include <algorithm>

#include "backends/native/allocator.h"

namespace goral::backend {

using namespace ssa;

void Allocator::FindThreats() {
  if (unit_.leaf_clobbers.empty()) return;
  for (BlockId block : order_.blocks()) {
    const BlockOrder::BlockInfo& info = order_[block];
    uint32_t position = info.start;
    // What a loop uses from outside, it needs all the way round.
    auto note_use = [&](ValueId id) {
      uint32_t horizon = position;
      uint32_t definition = order_[func_[id].block].start;
      for (LoopId loop = info.loop; loop != LoopId::kNone && definition < order_[loop].start;
           loop = order_[loop].parent)
        horizon = order_[loop].end;
      if (!liveness_.IsCheap(id)) values_[id].horizon = std::max(values_[id].horizon, horizon);
    };
    for (ValueId id : func_[block].values) {
      const Value& value = func_[id];
      ++position;
      if (value.op != Op::Phi) std::ranges::for_each(value.args, note_use);
      if (IsCall(value.op) && !info.cold)
        threats_.push_back({position, info.frequency, unit_.ClobbersOf(value)});
    }
    ++position;
    std::ranges::for_each(func_[block].controls, note_use);
    for (Edge succ : func_[block].succs) {
      for (ValueId phi : func_[succ.block].values) {
        if (func_[phi].op != Op::Phi) break;
        note_use(func_[phi].args[succ.index]);
      }
    }
  }
}

std::span<const Allocator::Threat> Allocator::NextThreats() const {
  constexpr ptrdiff_t kMostSeen = 8;
  auto first = std::ranges::upper_bound(threats_, position_, {}, &Threat::position);
  return {first, first + std::min(threats_.end() - first, kMostSeen)};
}

// Up to a likely call that loses all registers anyway.
RegSet Allocator::Threatened(ValueId id) const {
  if (values_[id].horizon == 0) return 0;
  RegSet threatened = 0;
  for (const Threat& threat : NextThreats()) {
    bool loses_all = threat.clobbers == ~RegSet{0};
    if (threat.position >= values_[id].horizon || (loses_all && threat.frequency >= order_[block_].frequency))
      break;
    if (!loses_all) threatened |= threat.clobbers;
  }
  return threatened;
}

// Whether a value in the way of this call is better moved to another register than left to its slot.
bool Allocator::IsWorthKeeping(ValueId id) {
  uint32_t use = liveness_.NextUse(id, block_, position_ + 1);
  if (use >= Liveness::kFar && (dirty_ & SetOf(values_[id].reg)) == 0) return false;
  return std::ranges::none_of(NextThreats(), [&](const Threat& threat) {
    return threat.clobbers == ~RegSet{0} && threat.position < std::min(use, order_[block_].end);
  });
}

// At a loop's header, where the edges make the move.
void Allocator::Shelter(ValueId id) {
  Reg reg = values_[id].reg;
  RegSet threatened = Threatened(id);
  Reg refuge = (threatened & SetOf(reg)) != 0 ? FindFree(ClassOf(id) & ~threatened, id) : kNoReg;
  if (refuge == kNoReg) return;
  bool dirty = (dirty_ & SetOf(reg)) != 0;
  Release(reg);
  Assign(id, refuge, dirty);
}

}  // namespace goral::backend
