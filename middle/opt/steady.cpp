// A proof by induction: each phi that is met is supposed to hold the constant, and all must then get it.
#include "middle/opt/steady.h"

#include <algorithm>

namespace goral::opt {

using namespace ssa;

namespace {

class Supposition {
 public:
  Supposition(const Func& func, Ty ty, int64_t constant)
      : func_(func), ty_(ty), held_(Range::Exactly(ty, constant)) {}

  bool Holds(ValueId first) {
    phis_.push_back(first);
    // NOLINTNEXTLINE(modernize-loop-convert): evaluation meets further phis.
    for (size_t next = 0; next < phis_.size(); ++next) {
      for (ValueId arg : func_[phis_[next]].args) {
        Range range = Evaluate(arg);
        if (!range.IsConstant() || range.min != held_.min) return false;
      }
    }
    return true;
  }

 private:
  Range Evaluate(ValueId id) {
    id = func_.SkipCopies(id);
    const Value& value = func_[id];
    if (IsIntConst(value.op)) return Range::Exactly(value.ty, value.aux);
    if (--budget_ < 0) return Range::All(value.ty);
    if (value.op == Op::Phi && value.ty == ty_) {
      if (std::ranges::count(phis_, id) == 0) phis_.push_back(id);
      return held_;
    }
    if (!HasRangeRule(value.op)) return Range::All(value.ty);
    Range x = Evaluate(value.args[0]);
    return RangeOfResult(value.op, value.ty, x, value.args.size() > 1 ? Evaluate(value.args[1]) : x);
  }

  const Func& func_;
  Ty ty_;
  Range held_;
  Args phis_;
  int budget_ = 32;
};

}  // namespace

std::optional<int64_t> SteadyValue(const Func& func, const Facts& facts, ValueId phi) {
  for (ValueId arg : func[phi].args) {
    Range start = facts.RangeOf(func.SkipCopies(arg), 0);
    if (!start.IsConstant()) continue;
    return Supposition(func, func[phi].ty, start.min).Holds(phi) ? std::optional(start.min) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace goral::opt
