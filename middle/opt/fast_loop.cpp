#include "middle/opt/fast_loop.h"

#include <algorithm>

#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

FastLoop::FastLoop(Func& func, const CountedLoop& loop, const Aliases& aliases)
    : func_(func), loop_(loop), aliases_(aliases), word_(func.target->word()) {
  for (size_t index = 0; index < loop.phis.size(); ++index) {
    start_[loop.phis[index]] = loop.entering[index];
    if (func[loop.phis[index]].ty == Ty::kMem) memory_ = loop.entering[index];
  }
  Edge entry = func_[loop.block].preds[1 - func_[loop.row.back()].succs[0].index];
  at_ = func_.SplitEdge(entry.block, entry.index);
  func_.RemoveEdge(at_, 0);
}

ValueId FastLoop::Emit(Op op, Ty ty, const Args& args, int64_t aux) {
  ValueId id = func_.NewValue(at_, op, ty, args, func_[loop_.block].loc, aux);
  func_[at_].values.push_back(id);
  return id;
}

ValueId FastLoop::Constant(Ty ty, int64_t value) {
  return Emit(Sized(Family::Const, ty), ty, {}, Wrap(ty, value));
}

ValueId FastLoop::Binary(Family family, ValueId x, ValueId y) {
  Ty ty = func_[x].ty;
  return Emit(Sized(family, ty), ty, {x, y});
}

ValueId FastLoop::Compare(Family family, ValueId x, ValueId y) {
  return Emit(Sized(family, word_), Ty::kI8, {x, y});
}

ValueId FastLoop::Splat(ValueId scalar) {
  Ty ty = IntegerOfSize(SizeOf(func_[scalar].ty, func_.target->word_size));
  if (IsFloat(func_[scalar].ty)) scalar = Emit(Sized(Family::FloatToBits, ty), ty, {scalar});
  if (ty == Ty::kI8) return Emit(Op::VectorSplat8, Ty::kV128, {scalar});
  if (ty != Ty::kI64) {
    ValueId lowest = Emit(Resizing(ty, Ty::kI64, false), Ty::kI64, {scalar});
    scalar = Binary(Family::Mul, lowest, Constant(Ty::kI64, ty == Ty::kI16 ? 0x1000100010001 : 0x100000001));
  }
  return Emit(Op::VectorOf, Ty::kV128, {scalar, scalar});
}

ValueId FastLoop::Least(ValueId x, ValueId y) {
  return Emit(Op::Select, word_, {Compare(Family::LessU, x, y), x, y});
}

ValueId FastLoop::Renamed(ValueId id, const Renaming& names) {
  auto found = names.find(id);
  return found == names.end() ? id : found->second;
}

ValueId FastLoop::Copy(ValueId id, Renaming& names) {
  Value value = func_[id];
  value.block = at_;
  for (ValueId& arg : value.args) arg = Renamed(arg, names);
  func_[at_].values.push_back(func_.values.Add(std::move(value)));
  Displace(func_, func_[at_].values.back());
  return names[id] = func_[at_].values.back();
}

ValueId FastLoop::AtStart(ValueId id) {
  if (!loop_.Defines(id) || start_.contains(id)) return Renamed(id, start_);
  if (func_[id].ty == Ty::kMem) return start_[id] = memory_;
  for (ValueId arg : Args(func_[id].args)) AtStart(arg);
  return Copy(id, start_);
}

ValueId FastLoop::AddressAtStart(ValueId pointer) {
  return Emit(Op::PtrToInt, word_, {AtStart(pointer), memory_});
}

void FastLoop::Branch(ValueId condition, BlockId if_true, BlockId if_false) {
  func_[at_].kind = BlockKind::kIf;
  func_[at_].loc = func_[loop_.block].loc;
  func_[at_].controls = {condition};
  func_.AddEdge(at_, if_true);
  func_.AddEdge(at_, if_false);
}

void FastLoop::Require(ValueId condition) {
  BlockId next = func_.NewBlock();
  Branch(condition, next, loop_.block);
  for (ValueId phi : loop_.phis) func_[phi].args.push_back(start_.at(phi));
  at_ = next;
}

void FastLoop::RequireRounds(int64_t span) {
  ValueId first = start_[loop_.counter];
  ValueId second = Binary(Family::Add, first, Word(span));
  Require(Compare(Family::Less, second, AtStart(loop_.limit)));
  Require(Compare(Family::Less, first, second));
}

// In the first iteration.
void FastLoop::RequirePassing(const Value& check) {
  ValueId subject = AtStart(check.args[0]);
  if (check.op == Op::Check) return Require(subject);
  if (check.op == Op::CheckNil)
    return Require(Emit(Op::NeqPtr, Ty::kI8, {subject, Emit(Op::ConstNil, Ty::kPtr, {})}));
  Require(Compare(check.excludes_limit() ? Family::LessU : Family::LeqU, subject, AtStart(check.args[1])));
}

// No write may reach a steady load while the counter grows by `room`. Loads from one base count as one.
void FastLoop::RequireSteadyLoads(ValueId room) {
  for (ValueId write : loop_.writes) {
    Access written = aliases_.Of(func_[write]);
    std::vector<Access> reads;
    for (ValueId load : loop_.steady_loads) {
      Access read = aliases_.Of(func_[load]);
      if (aliases_.Disjoint(written, read)) continue;
      auto same = std::ranges::find(reads, read.base, &Access::base);
      if (same == reads.end()) {
        reads.push_back(read);
        continue;
      }
      int64_t end = std::max(same->offset + same->size, read.offset + read.size);
      same->offset = std::min(same->offset, read.offset);
      same->size = end - same->offset;
    }
    for (const Access& read : reads) {
      // The offset of a named address is in the access too.
      int64_t offset = read.offset - (IsNamedAddress(func_[read.base].op) ? func_[read.base].aux : 0);
      ValueId target = func_[write].args[0];
      ValueId base = AddressAtStart(read.base);
      ValueId last_read = Binary(Family::Add, base, Word(offset + read.size - 1));
      ValueId swept = Binary(Family::Mul, room, Word(*loop_.SlopeOf(target)));
      ValueId reach = Binary(Family::Add, swept, Word(written.size + read.size - 1));
      Require(Compare(Family::LeqU, reach, Binary(Family::Sub, last_read, AddressAtStart(target))));
    }
  }
}

// The checks and the loads keep their order, since each may count on those before it.
void FastLoop::Guard(int64_t span) {
  bool is_limit_known = loop_.steady_loads.empty() || !loop_.Defines(loop_.limit);
  if (is_limit_known) RequireRounds(span);
  for (ValueId id : loop_.body) {
    if (loop_.IsForeseeable(func_[id])) RequirePassing(Value(func_[id]));
    if (func_[id].op == Op::Load && loop_.SlopeOf(id) == 0) AtStart(id);
  }
  if (!is_limit_known) RequireRounds(span);
  ValueId first = start_[loop_.counter];
  ValueId room = Binary(Family::Sub, AtStart(loop_.limit), first);
  for (ValueId id : loop_.body) {
    if (!loop_.IsMovingCheck(func_[id])) continue;
    ValueId index = AtStart(func_[id].args[0]);
    ValueId valid = loop_.SlopeOf(func_[id].args[0]) == 1
                        ? Binary(Family::Sub, AtStart(func_[id].args[1]), index)
                        : Binary(Family::Add, index, Word(1));
    Require(Compare(Family::LessU, Word(span), valid));
    room = Least(valid, room);
  }
  if (!loop_.steady_loads.empty() && !loop_.writes.empty()) {
    // So that the reach of a write fits a word.
    int64_t steepest = 1;
    for (ValueId write : loop_.writes) steepest = std::max(steepest, *loop_.SlopeOf(func_[write].args[0]));
    room = Least(room, Word((int64_t{1} << (8 * func_.target->word_size - 2)) / steepest));
    RequireSteadyLoads(room);
  }
  stop_ = Binary(Family::Add, first, Binary(Family::Add, room, Word(-span)));
}

FastLoop::Renaming FastLoop::Begin(const Renaming& entering) {
  Renaming names;
  for (ValueId id : loop_.body) {
    if (loop_.SlopeOf(id) == 0) names[id] = AtStart(id);
  }
  BlockId block = func_.NewBlock();
  func_.AddEdge(at_, block);
  at_ = head_ = block;
  for (ValueId phi : loop_.phis) {
    ValueId first = (entering.contains(phi) ? entering : start_).at(phi);
    names[phi] = Emit(Op::Phi, func_[first].ty, {first});
  }
  return names;
}

void FastLoop::Advance(Renaming& names) const {
  Args next;
  for (ValueId id : loop_.returning) next.push_back(Renamed(id, names));
  for (size_t index = 0; index < next.size(); ++index) names[loop_.phis[index]] = next[index];
}

ValueId FastLoop::Choose(ValueId condition, ValueId rarely, ValueId usually) {
  BlockId rare = func_.NewBlock();
  BlockId join = func_.NewBlock();
  Branch(condition, rare, join);
  func_[at_].likely = -1;
  func_.AddEdge(rare, join);
  at_ = join;
  return Emit(Op::Phi, func_[usually].ty, {usually, rarely});
}

void FastLoop::LeaveIf(ValueId condition, FunctionRef<Renaming()> names) {
  BlockId leaving = func_.NewBlock();
  BlockId staying = func_.NewBlock();
  Branch(condition, leaving, staying);
  at_ = leaving;
  Leave(names());
  at_ = staying;
}

void FastLoop::End(const Renaming& names) {
  for (size_t index = 0; index < loop_.phis.size(); ++index)
    func_[func_[head_].values[index]].args.push_back(names.at(loop_.phis[index]));
  BlockId after = func_.NewBlock();
  Branch(Compare(Family::Less, names.at(loop_.counter), stop_), head_, after);
  at_ = after;
}

void FastLoop::Leave(const Renaming& names) {
  func_.AddEdge(at_, loop_.block);
  for (ValueId phi : loop_.phis) func_[phi].args.push_back(names.at(phi));
}

}  // namespace goral::opt
