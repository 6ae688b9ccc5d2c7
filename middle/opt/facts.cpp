#include "middle/opt/facts.h"

#include <algorithm>

#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

__extension__ using Wide = __int128;

constexpr int kSearchDepth = 3;
constexpr int kSearchSteps = 24;
// Gaps stay this small, so that adding a few cannot overflow.
constexpr int64_t kMaxOffset = int64_t{1} << 32;

}  // namespace

Facts::Facts(const Func& func)
    : func_(func), word_(func.target->word()), known_(func.values.size()), bounds_(1) {}

void Facts::Restore(size_t mark) {
  for (; history_.size() > mark; history_.pop_back()) known_[history_.back().id] = history_.back().before;
}

void Facts::Define(ValueId id, const Range& range) {
  known_[id].range = range;
  known_[id].has_range = true;
}

Range Facts::RangeOf(ValueId id, int depth) const {
  const Value& value = func_[id];
  Ty ty = TyOf(id);
  if (IsIntConst(value.op) || value.op == Op::ConstNil) return Range::Exactly(ty, value.aux);
  Range range = known_[id].has_range ? known_[id].range : Range::All(ty);
  if (depth == 0 || !HasRangeRule(value.op)) return range;
  Range x = RangeOf(Operand(id, 0), depth - 1);
  Range y = value.args.size() > 1 ? RangeOf(Operand(id, 1), depth - 1) : x;
  return Intersect(ty, range, RangeOfResult(value.op, ty, x, y));
}

// A contradiction means that the place is unreachable. It is dropped, so that every range stays proper.
void Facts::Narrow(ValueId id, const Range& range) {
  Range old = RangeOf(id, 0);
  Range narrowed = Intersect(TyOf(id), old, range);
  if (narrowed == old || narrowed.IsEmpty()) return;
  history_.push_back({id, known_[id]});
  Define(id, narrowed);
  if (narrowed.min > old.min) RaiseThoseAbove(id);

  const Value& value = func_[id];
  if (Is(value.op, Family::SignExt, Family::ZeroExt)) {
    ValueId narrow = Operand(id, 0);
    Ty ty = TyOf(narrow);
    Range all = Range::All(ty);
    if (Is(value.op, Family::SignExt) && narrowed.min >= all.min && narrowed.max <= all.max) {
      Narrow(narrow, Range::Signed(ty, narrowed.min, narrowed.max));
    } else if (Is(value.op, Family::ZeroExt) && narrowed.umax <= all.umax) {
      Narrow(narrow, Range::Unsigned(ty, narrowed.umin, narrowed.umax));
    }
  } else if (FamilyOf(value.op) == Family::Add && IsIntConst(func_[Operand(id, 1)].op)) {
    Range constant = RangeOf(Operand(id, 1), 0);
    Narrow(Operand(id, 0), RangeOfResult(Sized(Family::Sub, value.ty), value.ty, narrowed, constant));
  }
}

// Goes only one step, and only to the latest few: a length carries its capacity along.
void Facts::RaiseThoseAbove(ValueId id) {
  Ty ty = TyOf(id);
  int steps = kSearchDepth;
  for (uint32_t next = known_[id].bounds; next != 0 && --steps >= 0; next = bounds_[next].next) {
    const Bound& bound = bounds_[next];
    Range old = RangeOf(bound.above, 0);
    Wide least = Wide{known_[id].range.min} + bound.gap;
    if (bound.is_unsigned || least <= old.min || least > old.max) continue;
    Range raised = Intersect(ty, old, Range::Signed(ty, static_cast<int64_t>(least), old.max));
    if (raised.IsEmpty()) continue;
    history_.push_back({bound.above, known_[bound.above]});
    Define(bound.above, raised);
  }
}

Facts::Sum Facts::AsSum(ValueId id) const {
  Family family = FamilyOf(func_[id].op);
  if (family != Family::Add && family != Family::Sub) return {id, 0};
  ValueId base = Operand(id, 0);
  ValueId constant = Operand(id, 1);
  if (family == Family::Add && IsIntConst(func_[base].op)) std::swap(base, constant);
  int64_t offset = func_[constant].aux;
  if (!IsIntConst(func_[constant].op) || offset > kMaxOffset || offset < -kMaxOffset) return {id, 0};
  if (family == Family::Sub) offset = -offset;
  Range range = RangeOf(base, 0);
  Range all = Range::All(func_[id].ty);
  if (Wide{range.min} + offset < all.min || Wide{range.max} + offset > all.max) return {id, 0};
  return {base, offset};
}

void Facts::AddBound(ValueId id, ValueId above, int64_t gap, bool is_unsigned) {
  if (IsIntConst(func_[id].op) || IsIntConst(func_[above].op) || id == above) return;
  history_.push_back({id, known_[id]});
  bounds_.push_back({above, known_[id].bounds, gap, is_unsigned});
  known_[id].bounds = static_cast<uint32_t>(bounds_.size() - 1);
}

void Facts::AssumeOrder(ValueId a, ValueId b, int64_t gap) {
  Ty ty = TyOf(a);
  Range all = Range::All(ty);
  Range low = RangeOf(a);
  Range high = RangeOf(b);
  if (Wide{low.min} + gap > high.max) return;
  Narrow(a, Range::Signed(ty, low.min, high.max - gap));
  Narrow(b, Range::Signed(ty, low.min + gap, all.max));
  AddBound(a, b, gap, false);
  if (Sum sum = AsSum(a); sum.base != a) AddBound(sum.base, b, gap + sum.offset, false);
  // What bounds a difference from below keeps its operands that far apart.
  if (FamilyOf(func_[b].op) == Family::Sub && low.min >= 0 && gap >= 0 &&
      RangeOf(Operand(b, 0), 0).min >= 0 && RangeOf(Operand(b, 1), 0).min >= 0)
    AddBound(Operand(b, 1), Operand(b, 0), std::min(low.min, kMaxOffset) + gap, false);
}

void Facts::AssumeUnsignedOrder(ValueId a, ValueId b, int64_t gap) {
  Ty ty = TyOf(a);
  Range low = RangeOf(a);
  Range high = RangeOf(b);
  if (Wide{low.umin} + gap > high.umax) return;
  Narrow(a, Range::Unsigned(ty, low.umin, high.umax - gap));
  Narrow(b, Range::Unsigned(ty, low.umin + gap, high.umax));
  if (high.min >= 0) {
    AssumeOrder(a, b, gap);
  } else {
    AddBound(a, b, gap, true);
  }
}

void Facts::AssumeEqual(ValueId a, ValueId b) {
  Narrow(a, RangeOf(b));
  Narrow(b, RangeOf(a));
  if (func_[a].ty == Ty::kPtr) return;
  AddBound(a, b, 0, false);
  AddBound(b, a, 0, false);
}

void Facts::AssumeDifferent(ValueId a, ValueId b) {
  if (RangeOf(a, 0).IsConstant()) std::swap(a, b);
  Range other = RangeOf(b, 0);
  if (!other.IsConstant()) {
    if (func_[a].ty == Ty::kPtr) return;
    if (ProvesOrder(a, b, 0)) return AssumeOrder(a, b, 1);
    if (ProvesOrder(b, a, 0)) AssumeOrder(b, a, 1);
    return;
  }
  Range range = RangeOf(a);
  if (range.IsConstant() || range.IsEmpty() || range.umin == range.umax) return;
  range.min += range.min == other.min ? 1 : 0;
  range.max -= range.max == other.min ? 1 : 0;
  range.umin += range.umin == other.umin ? 1 : 0;
  range.umax -= range.umax == other.umin ? 1 : 0;
  Narrow(a, range);
}

void Facts::Assume(ValueId condition, bool holds) {
  Narrow(condition, Range::Exactly(Ty::kI8, holds ? 1 : 0));
  Family family = FamilyOf(func_[condition].op);
  if (family == Family::Not) return Assume(Operand(condition, 0), !holds);
  if (!IsComparison(func_[condition].op)) return;
  ValueId a = Operand(condition, 0);
  ValueId b = Operand(condition, 1);
  switch (family) {
    case Family::Eq:
    case Family::EqPtr: return holds ? AssumeEqual(a, b) : AssumeDifferent(a, b);
    case Family::Less: return holds ? AssumeOrder(a, b, 1) : AssumeOrder(b, a, 0);
    case Family::Leq: return holds ? AssumeOrder(a, b, 0) : AssumeOrder(b, a, 1);
    case Family::LessU: return holds ? AssumeUnsignedOrder(a, b, 1) : AssumeUnsignedOrder(b, a, 0);
    case Family::LeqU: return holds ? AssumeUnsignedOrder(a, b, 0) : AssumeUnsignedOrder(b, a, 1);
    default: return holds ? AssumeDifferent(a, b) : AssumeEqual(a, b);
  }
}

bool Facts::Search(ValueId a, ValueId b, int64_t gap, int depth) const {
  if (a == b) return gap <= 0;
  Range low = RangeOf(a, 0);
  Range high = RangeOf(b, 0);
  if (Wide{low.max} + gap <= high.min) return true;
  if (depth == 0 || --steps_ < 0 || Wide{low.min} + gap > high.max) return false;
  if (Sum sum = AsSum(a); sum.base != a && Search(sum.base, b, gap + sum.offset, depth)) return true;
  for (uint32_t next = known_[a].bounds; next != 0 && --steps_ >= 0; next = bounds_[next].next) {
    const Bound& bound = bounds_[next];
    if (bound.is_unsigned && RangeOf(bound.above, 0).min < 0) continue;
    if (Search(bound.above, b, gap - bound.gap, depth - 1)) return true;
  }
  if (Sum sum = AsSum(b); sum.base != b && Search(a, sum.base, gap - sum.offset, depth - 1)) return true;
  return SearchBelow(a, b, gap, depth - 1) || SearchInSum(a, b, gap, depth - 1);
}

// A sum of numbers that are not negative has not wrapped unless it is negative itself.
bool Facts::SearchInSum(ValueId a, ValueId b, int64_t gap, int depth) const {
  if (FamilyOf(func_[b].op) != Family::Add || RangeOf(b, 0).min < 0) return false;
  const int64_t least[] = {RangeOf(Operand(b, 0), 0).min, RangeOf(Operand(b, 1), 0).min};
  if (least[0] < 0 || least[1] < 0) return false;
  return Search(a, Operand(b, 0), gap - std::min(least[1], kMaxOffset), depth) ||
         Search(a, Operand(b, 1), gap - std::min(least[0], kMaxOffset), depth);
}

std::optional<ValueId> Facts::LimitOfSum(ValueId x, ValueId y) const {
  if (RangeOf(x, 0).min < 0 || RangeOf(y, 0).min < 0) return std::nullopt;
  for (auto [part, other] : {std::pair(x, y), std::pair(y, x)}) {
    steps_ = kSearchDepth;
    for (uint32_t next = known_[part].bounds; next != 0 && --steps_ >= 0; next = bounds_[next].next) {
      const Bound& bound = bounds_[next];
      if (bound.is_unsigned || bound.gap < 0 || FamilyOf(func_[bound.above].op) != Family::Sub) continue;
      ValueId limit = Operand(bound.above, 0);
      if (Operand(bound.above, 1) == other && RangeOf(limit, 0).min >= 0) return limit;
    }
  }
  return std::nullopt;
}

// Goes on from something that `a` is, by its definition, no greater than.
bool Facts::SearchBelow(ValueId a, ValueId b, int64_t gap, int depth) const {
  auto natural = [&](size_t index) { return RangeOf(Operand(a, index), 0).min >= 0; };
  auto via = [&](size_t index, int64_t slack = 0) {
    return Search(Operand(a, index), b, gap - slack, depth);
  };
  switch (FamilyOf(func_[a].op)) {
    case Family::Sub:
      return natural(0) && natural(1) && via(0, std::min(RangeOf(Operand(a, 1), 0).min, kMaxOffset));
    case Family::And: return (natural(0) && via(0)) || (natural(1) && via(1));
    case Family::Mod:
    case Family::ModU: return natural(1) && via(1, 1);
    case Family::Div:
    case Family::DivU:
    case Family::Shr:
    case Family::ShrU: return natural(0) && via(0);
    default: return false;
  }
}

bool Facts::ProvesOrder(ValueId a, ValueId b, int64_t gap) const {
  steps_ = kSearchSteps;
  return Wide{RangeOf(a).max} + gap <= RangeOf(b).min || Search(a, b, gap, kSearchDepth);
}

bool Facts::ProvesUnsignedOrder(ValueId a, ValueId b, int64_t gap) const {
  Range low = RangeOf(a);
  if (Wide{low.umax} + gap <= RangeOf(b).umin) return true;
  steps_ = kSearchSteps;
  for (uint32_t next = known_[a].bounds; next != 0 && --steps_ >= 0; next = bounds_[next].next) {
    const Bound& bound = bounds_[next];
    if (bound.is_unsigned && bound.above == b && bound.gap >= gap) return true;
  }
  steps_ = kSearchSteps;
  return low.min >= 0 && Search(a, b, gap, kSearchDepth);
}

std::optional<bool> Facts::DecideEqual(ValueId a, ValueId b) const {
  Range x = RangeOf(a);
  Range y = RangeOf(b);
  if (x.IsEmpty() || y.IsEmpty()) return std::nullopt;
  if (a == b || (x.IsConstant() && x == y)) return true;
  if (Intersect(TyOf(a), x, y).IsEmpty()) return false;
  if (func_[a].ty == Ty::kPtr || y.IsConstant()) return std::nullopt;
  if (ProvesOrder(a, b, 1) || ProvesOrder(b, a, 1)) return false;
  return std::nullopt;
}

std::optional<bool> Facts::Decide(ValueId condition) const {
  if (Range range = RangeOf(condition); range.IsConstant()) return range.min != 0;
  Family family = FamilyOf(func_[condition].op);
  if (!IsComparison(func_[condition].op)) return std::nullopt;
  ValueId a = Operand(condition, 0);
  ValueId b = Operand(condition, 1);
  if (!IsOrdering(func_[condition].op)) {
    std::optional<bool> equal = DecideEqual(a, b);
    return equal && (family == Family::Neq || family == Family::NeqPtr) ? std::optional(!*equal) : equal;
  }
  int64_t gap = family == Family::Less || family == Family::LessU ? 1 : 0;
  auto proves =
      family == Family::Less || family == Family::Leq ? &Facts::ProvesOrder : &Facts::ProvesUnsignedOrder;
  if ((this->*proves)(a, b, gap)) return true;
  if ((this->*proves)(b, a, 1 - gap)) return false;
  return std::nullopt;
}

}  // namespace goral::opt
