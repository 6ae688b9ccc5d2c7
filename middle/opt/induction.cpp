#include "middle/opt/induction.h"

#include <algorithm>

namespace goral::opt {

using namespace ssa;

namespace {

__extension__ using Wide = __int128;

constexpr size_t kMaxMembers = 16;
constexpr int kMaxGuardDistance = 12;
constexpr int64_t kMaxStep = int64_t{1} << 30;
// No program runs a loop this often: at one iteration a nanosecond it would take two years.
constexpr int64_t kMaxIterations = int64_t{1} << 56;

// A loop variable is a web of phis and additions of constants. Whatever else flows into it is a start.
class LoopVariable {
 public:
  LoopVariable(const Func& func, const Dominators& dominators, ValueId phi, Facts& facts)
      : func_(func),
        dominators_(dominators),
        facts_(facts),
        phi_(phi),
        header_(func[phi].block),
        ty_(func[phi].ty) {}

  void Bound() {
    if (!Gather(phi_) || starts_.empty() || (rises_ && falls_)) return;
    Range start = facts_.RangeOf(starts_[0]);
    for (ValueId other : starts_) start = Unite(start, facts_.RangeOf(other));
    if (start.IsEmpty()) return;
    Range all = Range::All(ty_);
    Wide farthest = (falls_ ? start.min : start.max) + travel_ * kMaxIterations;
    if (farthest < all.min || farthest > all.max) {
      if (!std::ranges::all_of(steps_, [&](ValueId step) { return IsGuarded(step); })) return;
      farthest = falls_ ? all.min : all.max;
    }
    auto end = static_cast<int64_t>(farthest);
    facts_.Define(phi_, falls_ ? Range::Signed(ty_, end, start.max) : Range::Signed(ty_, start.min, end));
    if (starts_.size() != 1 || IsInside(starts_[0])) return;
    if (falls_) {
      facts_.AssumeOrder(phi_, starts_[0], 0);
    } else {
      facts_.AssumeOrder(starts_[0], phi_, 0);
    }
  }

 private:
  bool IsInside(ValueId id) const { return dominators_.Dominates(header_, func_[id].block); }
  ValueId Operand(ValueId id, size_t index) const { return func_.SkipCopies(func_[id].args[index]); }

  // The constant that the value adds to its first operand, or 0.
  int64_t StepOf(ValueId id) const {
    Family family = FamilyOf(func_[id].op);
    if (family != Family::Add && family != Family::Sub) return 0;
    const Value& constant = func_[Operand(id, 1)];
    if (!IsIntConst(constant.op) || constant.aux > kMaxStep || constant.aux < -kMaxStep) return 0;
    return family == Family::Add ? constant.aux : -constant.aux;
  }

  bool Gather(ValueId id) {
    if (std::ranges::find(seen_, id) != seen_.end()) return true;
    if (seen_.size() == kMaxMembers) return false;
    seen_.push_back(id);
    if (IsInside(id) && func_[id].op == Op::Phi) {
      return std::ranges::all_of(func_[id].args, [&](ValueId arg) { return Gather(func_.SkipCopies(arg)); });
    }
    int64_t step = IsInside(id) ? StepOf(id) : 0;
    if (step == 0) {
      starts_.push_back(id);
      return true;
    }
    (step > 0 ? rises_ : falls_) = true;
    travel_ += step;
    steps_.push_back(id);
    return Gather(Operand(id, 0));
  }

  // Whether a test on the way to the step keeps its operand far enough from the end of the type's range.
  bool IsGuarded(ValueId step) const {
    BlockId block = func_[step].block;
    for (int distance = 0; distance < kMaxGuardDistance && block != header_; ++distance) {
      const auto& preds = func_[block].preds;
      if (preds.size() == 1 && func_[preds[0].block].kind == BlockKind::kIf &&
          LeavesRoom(func_.SkipCopies(func_[preds[0].block].controls[0]), preds[0].index == 0, step)) {
        return true;
      }
      block = dominators_.Parent(block);
    }
    return false;
  }

  bool LeavesRoom(ValueId condition, bool holds, ValueId step) const {
    Family family = FamilyOf(func_[condition].op);
    if (family != Family::Less && family != Family::Leq) return false;
    // low + gap <= high
    ValueId low = Operand(condition, holds ? 0 : 1);
    ValueId high = Operand(condition, holds ? 1 : 0);
    int gap = (family == Family::Less) == holds ? 1 : 0;
    Range all = Range::All(ty_);
    if (rises_)
      return low == Operand(step, 0) && Wide{facts_.RangeOf(high).max} - gap + StepOf(step) <= all.max;
    return high == Operand(step, 0) && Wide{facts_.RangeOf(low).min} + gap + StepOf(step) >= all.min;
  }

  const Func& func_;
  const Dominators& dominators_;
  Facts& facts_;
  ValueId phi_;
  BlockId header_;
  Ty ty_;
  SmallVector<ValueId, kMaxMembers> seen_;
  SmallVector<ValueId, kMaxMembers> starts_;
  SmallVector<ValueId, kMaxMembers> steps_;
  Wide travel_ = 0;
  bool rises_ = false;
  bool falls_ = false;
};

}  // namespace

void BoundLoopVariable(const Func& func, const Dominators& dominators, ValueId phi, Facts& facts) {
  LoopVariable(func, dominators, phi, facts).Bound();
}

}  // namespace goral::opt
