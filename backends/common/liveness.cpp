#include "backends/common/liveness.h"

#include <algorithm>

namespace goral::backend {

using namespace ssa;

Liveness::Liveness(const Unit& unit, const BlockOrder& order)
    : unit_(unit),
      func_(unit.func),
      order_(order),
      numbers_(func_.values.size(), kLocal),
      sets_(2 * order.blocks().size()) {
  NumberValues();
  if (crossing_.empty()) return;
  NoteUses();
  Solve();
}

// Calls visit(value, position, is_for_phi) in the order of the positions.
template <typename Visit>
void Liveness::ForEachUse(BlockId id, Visit visit) const {
  const Block& block = func_[id];
  uint32_t position = order_[id].start;
  for (ValueId value : block.values) {
    ++position;
    if (func_[value].op == Op::Phi) continue;
    for (ValueId arg : func_[value].args) visit(arg, position, false);
  }
  ++position;
  for (ValueId control : block.controls) visit(control, position, false);
  for (Edge succ : block.succs) {
    for (ValueId phi : func_[succ.block].values) {
      if (func_[phi].op != Op::Phi) break;
      visit(func_[phi].args[succ.index], position, true);
    }
  }
}

void Liveness::NumberValues() {
  auto is_register = [&](ValueId arg) { return func_[arg].op == Op::Register; };
  for (BlockId block : order_.blocks()) {
    for (ValueId id : func_[block].values) {
      const Value& value = func_[id];
      if (value.op >= Op::kFirstTarget && unit_.machine.Of(value.op).cheap &&
          std::ranges::all_of(value.args, is_register)) {
        numbers_[id] = kCheap;
      }
    }
    ForEachUse(block, [&](ValueId id, uint32_t, bool is_for_phi) {
      const Value& value = func_[id];
      if (value.op == Op::Register) numbers_[id] = kCheap;
      if ((value.block != block || is_for_phi) && IsScalar(value.ty) && !IsCheap(id))
        numbers_[id] = kUnnumbered;
    });
  }
  first_numbers_.reserve(order_.blocks().size() + 1);
  for (BlockId block : order_.blocks()) {
    first_numbers_.push_back(static_cast<uint32_t>(crossing_.size()));
    for (ValueId id : func_[block].values) {
      if (numbers_[id] != kUnnumbered) continue;
      numbers_[id] = static_cast<uint32_t>(crossing_.size());
      if (crossing_.size() % 64 == 0) pointer_bits_.push_back(0);
      if (func_[id].ty == Ty::kPtr) pointer_bits_.back() |= uint64_t{1} << crossing_.size() % 64;
      crossing_.push_back(id);
    }
  }
  first_numbers_.push_back(static_cast<uint32_t>(crossing_.size()));
}

// Starts each block's two sets with what it needs itself, and with what it gives to phis.
void Liveness::NoteUses() {
  SparseSet in;
  SparseSet out;
  for (size_t rank = 0; rank < order_.blocks().size(); ++rank) {
    in.Clear();
    out.Clear();
    ForEachUse(order_.blocks()[rank], [&](ValueId id, uint32_t, bool is_for_phi) {
      uint32_t number = numbers_[id];
      if (number >= kUnnumbered) return;
      if (is_for_phi) out.Insert(number);
      if (number < first_numbers_[rank] || number >= first_numbers_[rank + 1]) in.Insert(number);
    });
    sets_.Assign(2 * rank, in.view());
    sets_.Assign(2 * rank + 1, out.view());
  }
}

// After the first round, only the blocks before a change are looked at again.
void Liveness::Solve() {
  const std::vector<BlockId>& blocks = order_.blocks();
  std::vector<uint8_t> stale(blocks.size(), 1);
  SparseSet live;
  for (bool again = true; std::exchange(again, false);) {
    for (size_t rank = blocks.size(); rank-- > 0;) {
      if (stale[rank] == 0) continue;
      stale[rank] = 0;
      const Block& block = func_[blocks[rank]];
      live.Clear();
      live.Unite(sets_[2 * rank + 1]);
      for (Edge succ : block.succs) live.Unite(In(succ.block));
      if (!sets_.Assign(2 * rank + 1, live.view())) continue;
      for (uint32_t number = first_numbers_[rank + 1]; number-- > first_numbers_[rank];) live.Erase(number);
      live.Unite(sets_[2 * rank]);
      if (!sets_.Assign(2 * rank, live.view())) continue;
      for (Edge pred : block.preds) {
        uint32_t before = order_[pred.block].rank;
        stale[before] = 1;
        again |= before >= rank;
      }
    }
  }
}

// A cold block's uses of values from elsewhere are left out, so that they do not hold on to registers.
void Liveness::ListUses() {
  use_starts_.resize(func_.values.size() + 2);
  auto each_use = [&](auto visit) {
    for (BlockId block : order_.blocks()) {
      bool cold = order_[block].cold;
      ForEachUse(block, [&](ValueId id, uint32_t position, bool) {
        if (IsScalar(func_[id].ty) && (!cold || order_[func_[id].block].cold)) visit(Index(id), position);
      });
    }
  };
  each_use([&](uint32_t id, uint32_t) { ++use_starts_[id + 2]; });
  for (size_t id = 1; id < use_starts_.size(); ++id) use_starts_[id] += use_starts_[id - 1];
  uses_.resize(use_starts_.back());
  each_use([&](uint32_t id, uint32_t position) { uses_[use_starts_[id + 1]++] = position; });
}

uint32_t Liveness::NextUse(ValueId id, BlockId block, uint32_t position) {
  if (use_starts_.empty()) ListUses();
  const uint32_t* first = uses_.data() + use_starts_[Index(id)];
  const uint32_t* last = uses_.data() + use_starts_[Index(id) + 1];
  const uint32_t* next = std::lower_bound(first, last, position);
  uint32_t definition = IsCheap(id) ? 0 : order_[func_[id].block].start;
  uint32_t distance = 0;
  for (LoopId around = order_[block].loop;; around = order_[around].parent, distance = kFar) {
    const BlockOrder::LoopInfo& loop = order_[around];
    if (next != last && *next <= loop.end) return distance + *next;
    if (around == LoopId::kNone) return 2 * kFar;
    if (next != first && next[-1] >= loop.start && definition < loop.start) {
      return distance + loop.end + *std::lower_bound(first, next, loop.start) - loop.start;
    }
  }
}

// The second round lets back edges see what the first has found for their headers.
void Liveness::FindCalls() {
  const std::vector<BlockId>& blocks = order_.blocks();
  next_calls_.resize(blocks.size(), kFar);
  for (int round = 0; round < (order_.loop_count() > 1 ? 2 : 1); ++round) {
    for (size_t rank = blocks.size(); rank-- > 0;) {
      BlockId id = blocks[rank];
      const Block& block = func_[id];
      auto call =
          std::ranges::find_if(block.values, [&](ValueId value) { return LosesRegisters(func_[value]); });
      uint32_t latest = call == block.values.end()
                            ? 0
                            : order_[id].start + 1 + static_cast<uint32_t>(call - block.values.begin());
      for (size_t succ = 0; call == block.values.end() && succ < block.succs.size(); ++succ) {
        BlockId to = block.succs[succ].block;
        if (order_.LeavesLoop(id, to) || (!order_[id].cold && order_.IsColdEdge(id, succ))) continue;
        uint32_t lap = order_.IsBackEdge(id, to) ? order_[order_[id].loop].end - order_[to].start : 0;
        latest = std::max(latest, std::min(next_calls_[order_[to].rank] + lap, kFar));
      }
      next_calls_[rank] = latest == 0 ? kFar : latest;
    }
  }
}

uint32_t Liveness::NextCall(BlockId block) {
  if (next_calls_.empty()) FindCalls();
  return next_calls_[order_[block].rank];
}

void Liveness::MeasureLoops() {
  pressures_.resize(order_.loop_count());
  Store<ValueId, uint32_t> live_in_block(func_.values.size());
  for (BlockId id : order_.blocks()) {
    if (order_[id].loop == LoopId::kNone) continue;
    Pressure& pressure = pressures_[order_[id].loop];
    const Block& block = func_[id];
    int counts[2] = {};
    auto use = [&](ValueId value) {
      if (!IsScalar(func_[value].ty) || IsCheap(value)) return;
      if (std::exchange(live_in_block[value], order_[id].start) == order_[id].start) return;
      int is_float = NeedsFloatReg(func_[value].ty) ? 1 : 0;
      ++counts[is_float];
      if (!order_[id].cold)
        pressure.of_class[is_float] = std::max(pressure.of_class[is_float], counts[is_float]);
    };
    ForEach(Out(id), use);
    std::ranges::for_each(block.controls, use);
    for (size_t at = block.values.size(); at-- > 0;) {
      const Value& value = func_[block.values[at]];
      if (value.op == Op::Phi) break;
      pressure.has_call |= LosesRegisters(value);
      if (live_in_block[block.values[at]] == order_[id].start) --counts[NeedsFloatReg(value.ty) ? 1 : 0];
      std::ranges::for_each(value.args, use);
    }
  }
  for (uint32_t index = 1; index < pressures_.size(); ++index) {
    const Pressure& inner = pressures_[static_cast<LoopId>(index)];
    Pressure& outer = pressures_[order_[static_cast<LoopId>(index)].parent];
    outer.has_call |= inner.has_call;
    for (int is_float : {0, 1})
      outer.of_class[is_float] = std::max(outer.of_class[is_float], inner.of_class[is_float]);
  }
}

Liveness::Pressure Liveness::PressureIn(LoopId loop) {
  if (pressures_.size() == 0) MeasureLoops();
  return pressures_[loop];
}

}  // namespace goral::backend
