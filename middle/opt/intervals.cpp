#include "middle/opt/intervals.h"

#include <algorithm>
#include <optional>

#include "middle/ssa/cleanup.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

// The values of a number from `first` to `last`. Both have `bias` added, which orders signed numbers as
// unsigned.
struct Interval {
  ValueId number;
  uint64_t bias;
  uint64_t first;
  uint64_t last;
};

// Where a comparison with a constant has this outcome, unless it never does.
std::optional<Interval> IntervalOf(const Func& func, ValueId condition, bool outcome) {
  const Value& test = func[condition];
  if (!IsOrdering(test.op)) return std::nullopt;
  size_t side = IsIntConst(func[test.args[0]].op) ? 0 : 1;
  const Value& bound = func[test.args[side]];
  if (!IsIntConst(bound.op)) return std::nullopt;
  uint64_t all = UINT64_MAX >> (64 - 8 * SizeOf(bound.ty, func.target->word_size));
  Interval interval{test.args[1 - side], Is(test.op, Family::Less, Family::Leq) ? all / 2 + 1 : 0, 0, all};
  uint64_t end = (static_cast<uint64_t>(bound.aux) - interval.bias) & all;
  uint64_t gap = Is(test.op, Family::Less, Family::LessU) == outcome ? 1 : 0;
  bool is_lower = (side == 0) == outcome;
  if (gap > (is_lower ? all - end : end)) return std::nullopt;
  if (is_lower) {
    interval.first = end + gap;
  } else {
    interval.last = end - gap;
  }
  return interval;
}

bool AreSame(const Func& func, ValueId a, ValueId b) {
  return a == b || (IsConst(func[a].op) && func[a].op == func[b].op && func[a].aux == func[b].aux);
}

// Where an edge leads once it has passed a block that only makes constants.
Edge PastConstants(const Func& func, Edge edge) {
  const Block& block = func[edge.block];
  bool is_idle = block.kind == BlockKind::kPlain && block.preds.size() == 1 &&
                 std::ranges::all_of(block.values, [&](ValueId id) { return IsConst(func[id].op); });
  return is_idle ? block.succs[0] : edge;
}

// The first test goes on to a block that only makes the second, or else to where the second may go too.
class Joiner {
 public:
  Joiner(Func& func, BlockId first, size_t way)
      : func_(func),
        first_(first),
        way_(way),
        second_(func[first].succs[way].block),
        outside_(PastConstants(func, func[first].succs[1 - way])) {}

  bool Run() {
    const Block& second = func_[second_];
    auto exit = std::ranges::find(second.succs, outside_.block, &Edge::block);
    if (second.preds.size() != 1 || second.likely != 0 || exit == second.succs.end()) return false;
    ValueId test = OnlyWork();
    if (test == ValueId::kNone) return false;
    Args differing;
    for (ValueId id : func_[outside_.block].values) {
      const Value& phi = func_[id];
      if (phi.op != Op::Phi) break;
      if (!AreSame(func_, phi.args[outside_.index], phi.args[exit->index])) differing.push_back(id);
    }
    if (second.kind == BlockKind::kIf) {
      return differing.empty() && second.controls[0] == test && Join(test, exit != second.succs.begin());
    }
    if (second.kind != BlockKind::kPlain || differing.size() != 1) return false;
    const Value& phi = func_[differing[0]];
    const Value& known = func_[phi.args[outside_.index]];
    return phi.args[exit->index] == test && IsIntConst(known.op) && (known.aux == 0 || known.aux == 1) &&
           Join(test, known.aux == 0);
  }

 private:
  // The second block's value that is no constant, if it has just one.
  ValueId OnlyWork() const {
    ValueId work = ValueId::kNone;
    for (ValueId id : func_[second_].values) {
      if (!IsConst(func_[id].op) && std::exchange(work, id) != ValueId::kNone) return ValueId::kNone;
    }
    return work;
  }

  // `inside` is the outcome of the second test within the interval. That test can be rewritten in place: for
  // every number that passed the first, its other users see the same outcome as before.
  bool Join(ValueId test, bool inside) {
    std::optional<Interval> a = IntervalOf(func_, func_[first_].controls[0], way_ == 0);
    std::optional<Interval> b = IntervalOf(func_, test, inside);
    if (!a || !b || a->number != b->number || a->bias != b->bias) return false;
    uint64_t first = std::max(a->first, b->first);
    uint64_t last = std::min(a->last, b->last);
    if (first > last) return false;

    Ty ty = func_[a->number].ty;
    std::vector<ValueId> added;
    auto add = [&](Family family, const Args& args, uint64_t bits = 0) {
      return added.emplace_back(func_.NewValue(second_, Sized(family, ty), ty, args, func_[test].loc,
                                               Wrap(ty, static_cast<int64_t>(bits))));
    };
    ValueId offset = a->number;
    if (uint64_t shift = -(first + a->bias); Wrap(ty, static_cast<int64_t>(shift)) != 0)
      offset = add(Family::Add, {offset, add(Family::Const, {}, shift)});
    ValueId width = add(Family::Const, {}, last - first);
    Forget(func_, test);
    func_[test].op = Sized(inside ? Family::LeqU : Family::LessU, ty);
    func_[test].args = inside ? Args{offset, width} : Args{width, offset};
    func_[second_].values.insert(func_[second_].values.begin(), added.begin(), added.end());
    func_.KeepOnlySuccessor(first_, way_);
    return true;
  }

  Func& func_;
  BlockId first_;
  size_t way_;
  BlockId second_;
  Edge outside_;
};

}  // namespace

void JoinIntervalTests(Func& func) {
  bool changed = false;
  for (BlockId id : func.layout) {
    const Block& block = func[id];
    if (block.kind != BlockKind::kIf || block.likely != 0 || !IsOrdering(func[block.controls[0]].op))
      continue;
    changed |= Joiner(func, id, 0).Run() || Joiner(func, id, 1).Run();
  }
  if (changed) Cleanup(func);
}

}  // namespace goral::opt
