#include "middle/opt/vectorize.h"

#include <algorithm>
#include <unordered_set>

#include "middle/opt/fast_loop.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr size_t kMostOverlapTests = 6;

// Invalid if there is none.
Op LaneOp(const Value& value) {
  switch (FamilyOf(value.op)) {
    case Family::And: return Op::VectorAnd;
    case Family::Or: return Op::VectorOr;
    case Family::Xor: return Op::VectorXor;
    case Family::Add: return Sized(Family::VectorAdd, value.ty);
    case Family::Sub: return Sized(Family::VectorSub, value.ty);
    case Family::Shl: return Sized(Family::VectorShl, value.ty);
    case Family::ShrU: return Sized(Family::VectorShrU, value.ty);
    case Family::AddF: return Sized(Family::VectorAddF, value.ty);
    case Family::SubF: return Sized(Family::VectorSubF, value.ty);
    case Family::MulF: return Sized(Family::VectorMulF, value.ty);
    case Family::DivF: return Sized(Family::VectorDivF, value.ty);
    default: return Op::Invalid;
  }
}

class Vectorizer {
 public:
  Vectorizer(Func& func, const CountedLoop& loop, const Aliases& aliases)
      : func_(func), loop_(loop), aliases_(aliases) {}

  bool Run() {
    if (loop_.step != 1 || func_.target->Info(Op::VectorAdd8).is_missing || !FindTotals()) return false;
    for (ValueId id : loop_.body) {
      if (!loop_.SlopeOf(id) && !loop_.IsForeseeable(func_[id]) && id != func_[loop_.block].controls[0] &&
          !Accept(id))
        return false;
    }
    if (accesses_.empty() || !FindOverlaps()) return false;
    Emit();
    return true;
  }

 private:
  // A phi that gathers a value from each iteration.
  struct Total {
    ValueId phi;
    ValueId first;
    ValueId next;
  };

  int UsesInLoop(ValueId id) const {
    int count = 0;
    for (ValueId user : func_[loop_.block].values)
      count += static_cast<int>(std::ranges::count(func_[user].args, id));
    return count;
  }

  bool FindTotals() {
    for (size_t index = 0; index < loop_.phis.size(); ++index) {
      Total total{loop_.phis[index], loop_.entering[index], loop_.returning[index]};
      if (total.phi == loop_.counter || func_[total.phi].ty == Ty::kMem) continue;
      const Value& next = func_[total.next];
      bool gathers = Is(next.op, Family::And, Family::Or, Family::Xor) ||
                     (Is(next.op, Family::Add) && next.ty >= Ty::kI32);
      if (!gathers || std::ranges::count(next.args, total.phi) != 1 || UsesInLoop(total.phi) != 1 ||
          UsesInLoop(total.next) != 1)
        return false;
      totals_.push_back(total);
      lanes_.insert(total.phi);
    }
    return true;
  }

  bool HasWidth(Ty ty) {
    if (!IsInteger(ty) && !IsFloat(ty)) return false;
    int size = SizeOf(ty, func_.target->word_size);
    if (width_ == 0) width_ = size;
    return width_ == size;
  }

  bool AcceptOperand(ValueId id) {
    if (lanes_.contains(id)) return true;
    splats_.push_back(id);
    return loop_.SlopeOf(id) == 0;
  }

  bool Accept(ValueId id) {
    const Value& value = func_[id];
    lanes_.insert(id);
    if (value.op == Op::Load || value.op == Op::Store) {
      accesses_.push_back(id);
      return !value.Has(kMayBeAddress) && HasWidth(aliases_.Of(value).ty) &&
             loop_.SlopeOf(value.args[0]) == width_ && (value.op == Op::Load || AcceptOperand(value.args[1]));
    }
    if (LaneOp(value) == Op::Invalid || !HasWidth(value.ty) || !AcceptOperand(value.args[0])) return false;
    if (!IsShift(value.op)) return AcceptOperand(value.args[1]);
    const Value& count = func_[value.args[1]];
    return IsIntConst(count.op) && count.aux >= 0 && count.aux < 8 * width_;
  }

  // Each access still comes in its turn, so a write may be at the same place as another, or a vector away.
  // Two places in one array are mostly closer than that, and then unrolling serves better.
  bool FindOverlaps() {
    for (size_t index = 0; index < accesses_.size(); ++index) {
      for (ValueId earlier : std::span(accesses_).first(index)) {
        const Value& later = func_[accesses_[index]];
        if (later.op == Op::Load && func_[earlier].op == Op::Load) continue;
        Access a = aliases_.Of(func_[earlier]);
        Access b = aliases_.Of(later);
        if (a.base == b.base && (a.offset == b.offset || std::abs(a.offset - b.offset) >= kVectorBytes))
          continue;
        if (a.root == b.root) return false;
        if (!aliases_.Disjoint(a, b)) overlaps_.emplace_back(func_[earlier].args[0], later.args[0]);
      }
    }
    return overlaps_.size() <= kMostOverlapTests;
  }

  ValueId JoinLanes(FastLoop& fast, const Total& total, ValueId vector) const {
    Family family = FamilyOf(func_[total.next].op);
    ValueId result = total.first;
    for (Op half : {Op::VectorLow, Op::VectorHigh}) {
      ValueId part = fast.Emit(half, Ty::kI64, {vector});
      for (int size = 8; size > width_; size /= 2) {
        ValueId upper = fast.Binary(Family::ShrU, part, fast.Constant(Ty::kI64, int64_t{4} * size));
        Op cut = Resizing(IntegerOfSize(size), IntegerOfSize(size / 2), false);
        ValueId lower = fast.Emit(cut, IntegerOfSize(size / 2), {part});
        part = fast.Binary(family, lower, fast.Emit(cut, IntegerOfSize(size / 2), {upper}));
      }
      result = fast.Binary(family, result, part);
    }
    return result;
  }

  // The counter stays as it is. `offset` is that of this vector from the element at the counter.
  void EmitVector(FastLoop& fast, FastLoop::Renaming& names, const FastLoop::Renaming& splats,
                  int64_t offset) {
    for (ValueId id : loop_.body) {
      const Value value = func_[id];
      if (offset == 0 && loop_.SlopeOf(id).value_or(0) != 0) fast.Copy(id, names);
      if (!lanes_.contains(id)) continue;
      auto named = [&](size_t index) { return FastLoop::Renamed(value.args[index], names); };
      auto operand = [&](size_t index) {
        return lanes_.contains(value.args[index]) ? named(index) : splats.at(value.args[index]);
      };
      auto address = [&] { return fast.Emit(Op::OffPtr, Ty::kPtr, {named(0)}, offset); };
      ValueId made =
          value.op == Op::Load    ? fast.Emit(Op::Load, Ty::kV128, {address(), named(1)})
          : value.op == Op::Store ? fast.Emit(Op::Store, Ty::kMem, {address(), operand(1), named(2)})
          : IsShift(value.op) ? fast.Emit(LaneOp(value), Ty::kV128, {operand(0)}, func_[value.args[1]].aux)
                              : fast.Emit(LaneOp(value), Ty::kV128, {operand(0), operand(1)});
      func_[made].loc = value.loc;
      names[id] = made;
    }
    ValueId counter = names.at(loop_.counter);
    fast.Advance(names);
    names[loop_.counter] = counter;
  }

  void Emit() {
    // The original must do what is left over, so a round is kept to 16 elements.
    int64_t vectors = width_ >= 4 ? 2 : 1;
    int64_t span = vectors * kVectorBytes / width_;
    FastLoop fast(func_, loop_, aliases_);
    fast.Guard(span);
    for (auto [one, other] : overlaps_) {
      ValueId first = fast.AddressAtStart(one);
      ValueId distance = fast.Binary(Family::Sub, first, fast.AddressAtStart(other));
      ValueId shifted = fast.Binary(Family::Add, distance, fast.Word(kVectorBytes - 1));
      ValueId is_far = fast.Compare(Family::LessU, fast.Word(2 * (kVectorBytes - 1)), shifted);
      fast.Require(fast.Binary(Family::Or, is_far, fast.Compare(Family::Eq, distance, fast.Word(0))));
    }
    FastLoop::Renaming splats;
    for (ValueId scalar : splats_) splats[scalar] = fast.Splat(fast.AtStart(scalar));
    FastLoop::Renaming neutral;
    for (const Total& total : totals_) {
      ValueId half = fast.Constant(Ty::kI64, Is(func_[total.next].op, Family::And) ? -1 : 0);
      neutral[total.phi] = fast.Emit(Op::VectorOf, Ty::kV128, {half, half});
    }
    FastLoop::Renaming names = fast.Begin(neutral);
    for (int64_t vector = 0; vector < vectors; ++vector)
      EmitVector(fast, names, splats, vector * kVectorBytes);
    names[loop_.counter] = fast.Binary(Family::Add, names.at(loop_.counter), fast.Word(span));
    fast.End(names);
    for (const Total& total : totals_) names[total.phi] = JoinLanes(fast, total, names.at(total.phi));
    fast.Leave(names);
  }

  Func& func_;
  const CountedLoop& loop_;
  const Aliases& aliases_;
  int width_ = 0;                      // Of a lane, in bytes.
  std::unordered_set<ValueId> lanes_;  // The values and stores that become ones of vectors.
  std::vector<ValueId> splats_;        // Their operands that are the same in all lanes.
  std::vector<ValueId> accesses_;
  std::vector<Total> totals_;
  std::vector<std::pair<ValueId, ValueId>> overlaps_;  // Addresses whose distance must be tested.
};

}  // namespace

bool Vectorize(Func& func, const CountedLoop& loop, const Aliases& aliases) {
  return Vectorizer(func, loop, aliases).Run();
}

}  // namespace goral::opt
