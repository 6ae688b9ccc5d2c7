// Decides what the registers hold where a block starts, and makes each edge deliver that.
#include <algorithm>

#include "backends/native/allocator.h"

namespace goral::backend {

using namespace ssa;

namespace {

// Calls visit(phi) for those that need a register or a slot.
template <typename Visit>
void ForEachPhi(const Func& func, BlockId block, Visit visit) {
  for (ValueId id : func[block].values) {
    if (func[id].op != Op::Phi) break;
    if (IsScalar(func[id].ty)) visit(id);
  }
}

}  // namespace

Range Allocator::Snapshot() {
  uint32_t begin = Count(holdings_);
  for (RegSet rest = occupied_; rest != 0; rest &= rest - 1) {
    Reg reg = FirstOf(rest);
    holdings_.push_back({held_[reg], reg, (dirty_ & SetOf(reg)) != 0});
  }
  return {begin, Count(holdings_)};
}

void Allocator::Restore(Range state) {
  while (occupied_ != 0) Release(FirstOf(occupied_));
  for (const Holding& holding : Slice(holdings_, state)) Assign(holding.value, holding.reg, holding.dirty);
}

// The likeliest way in that has been allocated. `index` is its place among the block's predecessors.
Edge Allocator::PrimaryPredecessor(BlockId id) const {
  const auto& preds = func_[id].preds;
  if (preds.size() == 1) return {preds[0].block, 0};
  Edge best{};
  float best_score = -1;
  for (uint32_t index = 0; index < preds.size(); ++index) {
    Edge pred = preds[index];
    if (order_.IsBackEdge(pred.block, id)) continue;
    // A path that has lost its registers to a call is slow anyway, so the other one should set the terms.
    Range exit = blocks_[pred.block].exit;
    float score =
        order_.EdgeFrequency(pred.block, pred.index) * static_cast<float>(2 + exit.end - exit.begin);
    if (score <= best_score) continue;
    best = {pred.block, index};
    best_score = score;
  }
  return best;
}

void Allocator::EnterBlock(BlockId id) {
  const Block& block = func_[id];
  if (block.preds.empty()) return;
  Edge primary = PrimaryPredecessor(id);
  Restore(func_[primary.block].kind == BlockKind::kRecover && block.preds[0].index == 1
              ? Range()
              : blocks_[primary.block].exit);
  // A phi would like the register in which its argument arrives.
  SmallVector<Reg, 16> arrivals;
  ForEachPhi(func_, id,
             [&](ValueId phi) { arrivals.push_back(values_[func_[phi].args[primary.index]].reg); });
  for (RegSet rest = occupied_; rest != 0; rest &= rest - 1) {
    ValueId value = held_[FirstOf(rest)];
    if (liveness_.IsCheap(value) ? !IsNeededAfter(value, position_) : !liveness_.IsLiveIn(id, value))
      Release(FirstOf(rest));
  }
  if (block.preds.size() == 1) return;
  DropDisputedValues(id);
  if (order_.IsHeader(id)) {
    EnterLoop(id, arrivals);
  } else {
    PlacePhis(id, arrivals);
  }
  ForEachPhi(func_, id, [&](ValueId phi) {
    ValueState& state = values_[phi];
    if (func_[phi].ty == Ty::kPtr) pointers_.push_back(phi);
    if (state.reg == kNoReg) {
      state.in_memory = true;
    } else {
      state.hint = state.reg;
      code_.insts.push_back({.kind = Inst::Kind::kDefine, .result = state.reg, .value = phi});
    }
  });
  blocks_[id].entry = Snapshot();
}

// A value that some predecessor would have to fetch stays only if it is needed before the next call.
void Allocator::DropDisputedValues(BlockId id) {
  RegSet everywhere = occupied_;
  for (Edge pred : func_[id].preds) {
    if (order_.IsBackEdge(pred.block, id)) continue;
    RegSet present = 0;
    for (const Holding& holding : Slice(holdings_, blocks_[pred.block].exit)) {
      Reg reg = values_[holding.value].reg;
      if (reg == holding.reg || !liveness_.IsCheap(holding.value)) present |= SetOf(reg);
      if (holding.dirty) dirty_ |= SetOf(reg);
    }
    everywhere &= present;
  }
  for (RegSet rest = occupied_ & ~everywhere; rest != 0; rest &= rest - 1) {
    ValueId value = held_[FirstOf(rest)];
    bool stays = values_[value].pinned_to >= position_;
    if (!liveness_.IsCheap(value)) {
      uint32_t use = liveness_.NextUse(value, id, position_);
      stays = use < Liveness::kFar && use <= liveness_.NextCall(id);
    }
    if (!stays) Release(FirstOf(rest));
  }
}

// A phi without a register lives in its slot.
void Allocator::PlacePhis(BlockId id, std::span<const Reg> arrivals) {
  auto is_free = [&](Reg reg) { return reg != kNoReg && held_[reg] == ValueId::kNone; };
  size_t index = 0;
  ForEachPhi(func_, id, [&](ValueId phi) {
    Reg arrival = arrivals[index++];
    // If it goes on to a loop's header, the register there spares a move on the back edge.
    ValueId heir = values_[phi].heir;
    bool goes_back =
        func_[heir].op == Op::Phi && order_.IsBackEdge(id, func_[heir].block) && !values_[heir].in_memory;
    if (goes_back && is_free(values_[heir].hint)) arrival = values_[heir].hint;
    if (is_free(arrival)) Assign(phi, arrival, true);
  });
  index = 0;
  ForEachPhi(func_, id, [&](ValueId phi) {
    bool arrives_in_register = arrivals[index++] != kNoReg;
    if (values_[phi].reg != kNoReg) return;
    auto is_cheap = [&](ValueId arg) { return liveness_.IsCheap(arg); };
    if (!arrives_in_register && !std::ranges::all_of(func_[phi].args, is_cheap) &&
        liveness_.NextUse(phi, id, position_) > liveness_.NextCall(id)) {
      return;
    }
    if (Reg reg = FindFree(ClassOf(phi), phi); reg != kNoReg) Assign(phi, reg, true);
  });
}

// Whether each iteration computes the header's phi after its last call. It is then stored once in any case,
// but in a register it is at hand when the loop ends.
bool Allocator::ComesBackInRegister(ValueId phi) const {
  BlockId header = func_[phi].block;
  for (size_t index = 0; index < func_[header].preds.size(); ++index) {
    BlockId latch = func_[header].preds[index].block;
    if (!order_.IsBackEdge(latch, header)) continue;
    const std::vector<ValueId>& values = func_[latch].values;
    auto last = std::find_if(values.rbegin(), values.rend(), [&](ValueId id) {
      return id == func_[phi].args[index] || LosesRegisters(func_[id]);
    });
    if (last == values.rend() || IsCall(func_[*last].op) || func_[*last].op == Op::Phi) return false;
  }
  return true;
}

// Chooses the values of one register class with which a loop starts.
void Allocator::ListLoopCandidates(BlockId header, bool is_float, std::vector<Candidate>& chosen) {
  const BlockOrder::LoopInfo& loop = order_[order_[header].loop];
  uint32_t horizon = std::min(loop.end, liveness_.NextCall(header));
  std::vector<Candidate> used;
  std::vector<Candidate> idle;
  int absent = 0;
  auto consider = [&](ValueId id) {
    if (NeedsFloatReg(func_[id].ty) != is_float) return;
    uint32_t use = liveness_.NextUse(id, header, position_);
    // A phi in memory costs a store as well as a load.
    bool is_own = func_[id].block == header;
    if (use <= horizon || (is_own && ComesBackInRegister(id)))
      return used.push_back({id, is_own ? use - loop.start : use});
    ++absent;
    if (values_[id].reg != kNoReg) idle.push_back({id, use});
  };
  ForEachPhi(func_, header, consider);
  liveness_.ForEachLiveIn(header, consider);

  Liveness::Pressure pressure = liveness_.PressureIn(order_[header].loop);
  int registers = std::popcount(allocatable_ & ClassSet(is_float));
  int spare = registers - (pressure.of_class[is_float ? 1 : 0] - absent);
  auto choose = [&](std::vector<Candidate>& candidates, int count) {
    std::ranges::stable_sort(candidates, {}, &Candidate::urgency);
    count = std::clamp(count, 0, static_cast<int>(candidates.size()));
    chosen.insert(chosen.end(), candidates.begin(), candidates.begin() + count);
    return count;
  };
  choose(used, std::min(registers, std::max(static_cast<int>(used.size()) + spare, registers / 2)));
  if (horizon < loop.end) return;
  // One register is left for temporaries and other constants.
  --spare;
  std::vector<Candidate> constants;
  if (loop.innermost && spare > 0) ListLoopConstants(loop, is_float, constants);
  spare -= choose(constants, spare);
  if (!pressure.has_call) choose(idle, spare);
}

// The cheap values that most iterations need. None if most iterations also call.
void Allocator::ListLoopConstants(const BlockOrder::LoopInfo& loop, bool is_float,
                                  std::vector<Candidate>& constants) {
  constexpr size_t kEnough = 16;
  auto consider = [&](ValueId id) {
    if (!liveness_.IsCheap(id) || func_[id].op == Op::Register || NeedsFloatReg(func_[id].ty) != is_float)
      return;
    if (constants.size() == kEnough || std::ranges::count(constants, id, &Candidate::value) != 0) return;
    constants.push_back({id, 0});
  };
  for (uint32_t rank = loop.first_rank; rank <= loop.last_rank; ++rank) {
    BlockId block = order_.blocks()[rank];
    if (order_[block].cold) continue;
    bool is_common = 4 * order_[block].frequency >= order_[loop.header].frequency;
    for (ValueId id : func_[block].values) {
      const Value& value = func_[id];
      if (IsCall(value.op)) return constants.clear();
      if (!is_common || value.op < Op::kFirstTarget) continue;
      // An op that overwrites the constant would need a copy of it anyway.
      const Constraints& constraints = machine_.Of(value.op);
      for (size_t index = 0; index < value.args.size(); ++index) {
        if (!constraints.in_place || constraints.commutative || index != constraints.overwritten)
          consider(value.args[index]);
      }
    }
    if (is_common) std::ranges::for_each(func_[block].controls, consider);
  }
}

void Allocator::EnterLoop(BlockId id, std::span<const Reg> arrivals) {
  LoopId loop = order_[id].loop;
  std::vector<Candidate> chosen;
  for (bool is_float : {false, true}) ListLoopCandidates(id, is_float, chosen);
  auto is_chosen = [&](ValueId value) { return std::ranges::count(chosen, value, &Candidate::value) != 0; };
  for (RegSet rest = occupied_; rest != 0; rest &= rest - 1) {
    if (!is_chosen(held_[FirstOf(rest)])) Release(FirstOf(rest));
  }
  size_t index = 0;
  ForEachPhi(func_, id, [&](ValueId phi) {
    Reg arrival = arrivals[index++];
    if (arrival != kNoReg && held_[arrival] == ValueId::kNone && is_chosen(phi)) Assign(phi, arrival, true);
  });
  for (auto [value, urgency] : chosen) {
    ValueState& state = values_[value];
    bool is_cheap = liveness_.IsCheap(value);
    if (state.reg == kNoReg) {
      Reg reg = FindFree(ClassOf(value), value);
      if (reg == kNoReg) continue;
      Assign(value, reg, !is_cheap && func_[value].block == id);
    }
    if (is_cheap) state.pinned_to = order_[loop].end;
    Shelter(value);
    // If the loop takes it out of its register, that is where it should come back.
    state.hint = state.reg;
  }
  loop_registers_[loop] = occupied_;
}

Move Allocator::MoveOf(ValueId id, Reg to, ValueId to_value) {
  Reg from = values_[id].reg;
  return {to, from, liveness_.IsCheap(id) && from == kNoReg, to_value, id};
}

RegSet Allocator::NeededOn(Edge edge) const {
  RegSet needed = 0;
  for (RegSet rest = occupied_; rest != 0; rest &= rest - 1) {
    ValueId value = held_[FirstOf(rest)];
    if (liveness_.IsCheap(value) || liveness_.IsLiveIn(edge.block, value)) needed |= SetOf(FirstOf(rest));
  }
  ForEachPhi(func_, edge.block,
             [&](ValueId phi) { needed |= SetOf(values_[func_[phi].args[edge.index]].reg); });
  return needed;
}

void Allocator::ListEdgeMoves(BlockId from, size_t succ) {
  Edge edge = func_[from].succs[succ];
  code_.edges.emplace_back();
  if (func_[edge.block].preds.size() == 1) return;
  Restore(blocks_[from].exit);
  uint32_t begin = Count(moves_);
  RegSet stays_dirty = 0;
  RegSet targets = 0;
  SmallVector<ValueId, 16> placed_phis;
  for (const Holding& holding : Slice(holdings_, blocks_[edge.block].entry)) {
    ValueId source = holding.value;
    if (func_[source].op == Op::Phi && func_[source].block == edge.block) {
      placed_phis.push_back(source);
      source = func_[source].args[edge.index];
    } else if (holding.dirty) {
      stays_dirty |= SetOf(values_[source].reg);
    }
    targets |= SetOf(holding.reg);
    if (values_[source].reg != holding.reg) moves_.push_back(MoveOf(source, holding.reg, ValueId::kNone));
  }
  for (RegSet rest = dirty_ & ~stays_dirty; rest != 0; rest &= rest - 1) {
    ValueId value = held_[FirstOf(rest)];
    if (!liveness_.IsLiveIn(edge.block, value)) continue;
    NoteSave(value, order_.EdgeFrequency(from, succ));
    moves_.push_back(MoveOf(value, kNoReg, value));
  }
  ForEachPhi(func_, edge.block, [&](ValueId phi) {
    if (std::ranges::count(placed_phis, phi) != 0) return;
    ValueId arg = func_[phi].args[edge.index];
    Move move = MoveOf(arg, kNoReg, phi);
    // From its slot, a value may turn out to be in the phi's already.
    if (!liveness_.IsCheap(arg) && (dirty_ & SetOf(move.from)) == 0 && func_[arg].op == Op::Phi)
      move.from = kNoReg;
    moves_.push_back(move);
  });
  if (begin == Count(moves_)) return;
  if (func_[from].succs.size() == 2)
    code_.edges.back().spoilable = allocatable_ & ~NeededOn(func_[from].succs[1 - succ]);
  edge_moves_.push_back(
      {Count(code_.edges) - 1, {begin, Count(moves_)}, allocatable_ & ~(occupied_ | targets)});
}

void Allocator::EmitEdgeMoves() {
  for (const EdgeMoves& edge : edge_moves_) {
    auto is_done = [&](const Move& move) {
      const Spill& source = code_.spills[move.from_value];
      return move.to == kNoReg && source.at_definition && source.slot == code_.spills[move.to_value].slot;
    };
    Move* first = moves_.data() + edge.moves.begin;
    Move* last = std::remove_if(first, moves_.data() + edge.moves.end, is_done);
    code_.edges[edge.edge].moves.begin = Count(code_.insts);
    EmitParallelMove(func_, machine_, {first, last}, edge.spare, code_);
    code_.edges[edge.edge].moves.end = Count(code_.insts);
  }
}

}  // namespace goral::backend
