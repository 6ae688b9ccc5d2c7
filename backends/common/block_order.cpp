#include "backends/common/block_order.h"

#include <algorithm>

#include "backends/common/unit.h"

namespace goral::backend {

using namespace ssa;

namespace {

constexpr float kIterations = 8;
constexpr float kColdShare = 1.0F / 64;
// Of a way that calls while the other does not, or that a branch leans from.
constexpr float kLesserShare = 0.25;
constexpr float kMaxFrequency = 1e9;

// Whether the block, which has one predecessor, calls before it branches for more than a check.
bool SoonCalls(const Func& func, BlockId id) {
  constexpr int kMostChecks = 4;
  for (int checks = 0; checks <= kMostChecks && func[id].preds.size() == 1; ++checks) {
    const Block& block = func[id];
    if (std::ranges::any_of(block.values, [&](ValueId value) { return IsCall(func[value].op); })) return true;
    if (block.succs.size() != 2 || block.likely == 0) break;
    id = block.succs[block.likely > 0 ? 0 : 1].block;
  }
  return false;
}

bool SoonReturns(const Func& func, BlockId id) {
  const Block& block = func[id];
  bool goes_on = block.kind == BlockKind::kPlain && block.preds.size() == 1;
  return func[goes_on ? block.succs[0].block : id].kind == BlockKind::kReturn;
}

// Whether the second successor should follow a branch. An early return is most often for a special case.
bool PrefersSecond(const Func& func, const Block& block) {
  if (block.succs.size() != 2 || block.kind == BlockKind::kSwitch) return false;
  if (block.likely != 0 || block.kind == BlockKind::kRecover) return block.likely < 0;
  for (auto is_lesser : {SoonReturns, SoonCalls}) {
    bool first = is_lesser(func, block.succs[0].block);
    if (first != is_lesser(func, block.succs[1].block)) return first;
  }
  return block.leaning < 0;
}

// 1 if the comparison mostly holds, -1 if it mostly fails, and 0 if nothing tells.
int8_t LeaningOf(const Func& func, const Value& test) {
  auto has = [&](auto wanted) {
    return std::ranges::any_of(test.args, [&](ValueId id) { return wanted(func[id]); });
  };
  if (Is(test.op, Family::Eq, Family::Neq) &&
      has([](const Value& arg) { return IsIntConst(arg.op) && arg.aux != 0; }))
    return Is(test.op, Family::Eq) ? -1 : 1;
  if (Is(test.op, Family::EqPtr, Family::NeqPtr) &&
      has([](const Value& arg) { return arg.op == Op::ConstNil; }))
    return test.op == Op::EqPtr ? -1 : 1;
  if (!IsOrdering(test.op)) return 0;
  auto is = [&](ValueId id, int64_t number) {
    const Value& bound = func[id];
    return IsIntConst(bound.op) && bound.aux == Wrap(bound.ty, number);
  };
  bool is_strict = Is(test.op, Family::Less, Family::LessU);
  ValueId lesser = test.args[0];
  ValueId greater = test.args[1];
  if (Is(test.op, Family::Leq) && is(lesser, 0)) return 1;
  if (Is(test.op, Family::Less) && is(greater, 0)) return -1;
  if (func[lesser].ty == Ty::kI64) return 0;  // It is no character.
  if (is(greater, is_strict ? 0x80 : 0x7f)) return 1;
  return is(lesser, is_strict ? 0x7f : 0x80) ? -1 : 0;
}

}  // namespace

BlockOrder::BlockOrder(const Func& func) : func_(func), infos_(func.blocks.size()), loops_(1) {
  if (Traverse()) GroupLoops();
  Number();
  Estimate();
}

// Makes a reverse postorder in which a likely successor comes first. Returns whether there is a cycle.
bool BlockOrder::Traverse() {
  enum State : uint8_t { kNew, kOpen, kDone };
  Store<BlockId, State> states(func_.blocks.size(), kNew);
  struct Visit {
    BlockId block;
    uint32_t index;  // How many successors are left.
    bool is_swapped;
  };
  SmallVector<Visit, 32> stack;
  bool cyclic = false;
  auto enter = [&](BlockId block) {
    cyclic |= states[block] == kOpen;
    if (states[block] != kNew) return;
    states[block] = kOpen;
    stack.push_back(
        {block, static_cast<uint32_t>(func_[block].succs.size()), PrefersSecond(func_, func_[block])});
  };
  blocks_.reserve(func_.layout.size());
  enter(BlockId::kEntry);
  while (!stack.empty()) {
    Visit& top = stack.back();
    const Block& block = func_[top.block];
    if (top.index > 0) {
      --top.index;
      enter(block.succs[top.is_swapped ? 1 - top.index : top.index].block);
    } else {
      states[top.block] = kDone;
      blocks_.push_back(top.block);
      stack.pop_back();
    }
  }
  std::ranges::reverse(blocks_);
  return cyclic;
}

// Gives each loop a range of ranks where its header stood, and fills the ranges in the old order.
void BlockOrder::GroupLoops() {
  Dominators dominators(func_);
  Loops loops(func_, dominators);
  loops_.resize(loops.count() + 1);
  Store<LoopId, uint32_t> sizes(loops_.size());
  for (BlockId block : blocks_) ++sizes[infos_[block].loop = loops.Of(block)];
  for (uint32_t index = 1; index < loops_.size(); ++index) {
    auto id = static_cast<LoopId>(index);
    loops_[id].header = loops[id].header;
    loops_[id].parent = loops[id].parent;
    loops_[loops[id].parent].innermost = false;
    sizes[loops[id].parent] += sizes[id];
  }
  Store<LoopId, uint32_t> next(loops_.size());
  for (BlockId block : std::vector(blocks_)) {
    LoopId id = infos_[block].loop;
    if (IsHeader(block)) {
      LoopInfo& loop = loops_[id];
      next[id] = loop.first_rank = next[loop.parent];
      next[loop.parent] += sizes[id];
      loop.last_rank = next[loop.parent] - 1;
    }
    blocks_[next[id]++] = block;
  }
}

void BlockOrder::Number() {
  uint32_t position = 1;
  for (uint32_t rank = 0; rank < blocks_.size(); ++rank) {
    BlockInfo& info = infos_[blocks_[rank]];
    info.rank = rank;
    info.start = position;
    info.end = position + static_cast<uint32_t>(func_[blocks_[rank]].values.size()) + 1;
    position = info.end + 1;
  }
  loops_[LoopId::kNone].last_rank = static_cast<uint32_t>(blocks_.size()) - 1;
  for (LoopInfo& loop : loops_) {
    loop.start = infos_[blocks_[loop.first_rank]].start;
    loop.end = infos_[blocks_[loop.last_rank]].end;
  }
}

bool BlockOrder::LeavesLoop(BlockId from, BlockId to) const {
  const LoopInfo& loop = loops_[infos_[from].loop];
  return infos_[to].rank < loop.first_rank || infos_[to].rank > loop.last_rank;
}

// However unlikely a way out of a loop is, the loop is left as often as it is entered.
bool BlockOrder::IsColdEdge(BlockId from, size_t succ) const {
  const Block& block = func_[from];
  BlockId to = block.succs[succ].block;
  if (infos_[from].cold || infos_[to].cold) return true;
  if (block.kind == BlockKind::kRecover) return succ == 1;
  return block.succs.size() == 2 && block.likely == (succ == 0 ? -1 : 1) && !LeavesLoop(from, to) &&
         !infos_[block.succs[1 - succ].block].cold;
}

float BlockOrder::EdgeFrequency(BlockId from, size_t succ) const {
  const Block& block = func_[from];
  float frequency = infos_[from].frequency;
  if (!infos_[from].cold && IsColdEdge(from, succ)) return frequency * kColdShare;
  if (LeavesLoop(from, block.succs[succ].block)) return frequency / kIterations;
  if (block.succs.size() != 2) return frequency / static_cast<float>(block.succs.size());
  bool other_is_rare =
      (!infos_[from].cold && IsColdEdge(from, 1 - succ)) || LeavesLoop(from, block.succs[1 - succ].block);
  if (other_is_rare) return frequency;
  bool calls = infos_[block.succs[succ].block].soon_calls;
  bool other_calls = infos_[block.succs[1 - succ].block].soon_calls;
  if (calls == other_calls && block.leaning == 0) return frequency / 2;
  bool is_lesser = calls != other_calls ? calls : block.leaning == (succ == 0 ? -1 : 1);
  return frequency * (is_lesser ? kLesserShare : 1 - kLesserShare);
}

// Whether the edge stays in a loop, and most iterations do not come this way.
bool BlockOrder::LeadsAside(BlockId from, size_t succ) const {
  const BlockInfo& info = infos_[from];
  if (info.loop == LoopId::kNone || LeavesLoop(from, func_[from].succs[succ].block)) return false;
  return info.aside || info.cold ||
         (func_[from].succs.size() == 2 && EdgeFrequency(from, succ) <= info.frequency * kLesserShare);
}

void BlockOrder::Estimate() {
  for (size_t rank = blocks_.size(); rank-- > 1;) {
    const Block& block = func_[blocks_[rank]];
    infos_[blocks_[rank]].soon_calls = SoonCalls(func_, blocks_[rank]);
    auto is_cold = [&](Edge succ) { return infos_[succ.block].cold; };
    infos_[blocks_[rank]].cold =
        block.succs.empty() ? block.kind == BlockKind::kExit : std::ranges::all_of(block.succs, is_cold);
  }
  infos_[BlockId::kEntry].frequency = 1;
  for (BlockId id : std::span(blocks_).subspan(1)) {
    bool cold = true;
    bool aside = !func_.flags.compact;
    float frequency = 0;
    for (Edge pred : func_[id].preds) {
      if (IsBackEdge(pred.block, id)) continue;
      cold &= IsColdEdge(pred.block, pred.index);
      aside = aside && LeadsAside(pred.block, pred.index);
      frequency += EdgeFrequency(pred.block, pred.index);
    }
    // A loop may take most of the time, however seldom it is entered.
    if (!IsHeader(id)) infos_[id].cold = cold;
    infos_[id].aside = aside && !infos_[id].cold;
    infos_[id].frequency = std::min(IsHeader(id) ? frequency * kIterations : frequency, kMaxFrequency);
  }
}

std::vector<BlockId> BlockOrder::ForEmission() const {
  std::vector<BlockId> order = blocks_;
  for (uint32_t index = 1; index < loops_.size(); ++index) {
    const LoopInfo& loop = loops_[static_cast<LoopId>(index)];
    const Block& header = func_[loop.header];
    auto is_exit = [&](Edge succ) { return LeavesLoop(loop.header, succ.block) && !infos_[succ.block].cold; };
    if (header.succs.size() != 2 || std::ranges::none_of(header.succs, is_exit)) continue;
    uint32_t last = loop.last_rank;
    while (last > loop.first_rank && PartOf(order[last]) > PartOf(loop.header)) --last;
    if (func_[order[last]].kind != BlockKind::kPlain || func_[order[last]].succs[0].block != loop.header)
      continue;
    std::rotate(&order[loop.first_rank], &order[loop.first_rank] + 1, &order[last] + 1);
  }
  std::erase_if(order, [&](BlockId block) { return infos_[block].cold; });
  if (loops_.size() > 1)
    std::ranges::stable_partition(order, [&](BlockId block) { return !infos_[block].aside; });
  for (BlockId block : blocks_) {
    if (infos_[block].cold) order.push_back(block);
  }
  return order;
}

void GuessLeanings(Unit& unit) {
  Func& func = unit.func;
  for (BlockId id : func.layout) {
    if (func[id].kind == BlockKind::kIf) func[id].leaning = LeaningOf(func, func[func[id].controls[0]]);
  }
}

}  // namespace goral::backend
