#include "middle/opt/counted_loop.h"

#include <algorithm>

#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

// Each pair of a steady load and a write may take a test.
constexpr size_t kMostSteadyLoads = 12;
constexpr size_t kMostWritesBesideThem = 4;

bool FindRow(const Func& func, BlockId latch, CountedLoop& loop) {
  constexpr size_t kMostBlocks = 6;
  for (BlockId at = latch; func[at].kind == BlockKind::kIf && loop.row.size() < kMostBlocks;
       at = func[at].preds[0].block) {
    loop.row.push_back(at);
    if (func[at].preds.size() != 1) break;
  }
  if (loop.row.empty()) return false;
  std::ranges::reverse(loop.row);
  loop.block = loop.row[0];
  return func[latch].succs[0].block == loop.block && func[loop.block].preds.size() == 2;
}

bool FindCounter(const Func& func, CountedLoop& loop) {
  Ty word = func.target->word();
  const Block& block = func[loop.row.back()];
  const Value& test = func[block.controls[0]];
  if (test.op != Sized(Family::Less, word) || !loop.Defines(block.controls[0])) return false;
  const Value& next = func[test.args[0]];
  if (next.op != Sized(Family::Add, word) || !IsIntConst(func[next.args[1]].op)) return false;
  loop.counter = next.args[0];
  loop.step = func[next.args[1]].aux;
  loop.limit = test.args[1];
  const Value& counter = func[loop.counter];
  return counter.op == Op::Phi && counter.block == loop.block &&
         counter.args[block.succs[0].index] == test.args[0] && loop.step > 0 && loop.step <= kMaxSlope;
}

std::optional<int64_t> SlopeOfArithmetic(const CountedLoop& loop, const Value& value) {
  const Func& func = *loop.func;
  auto stays = [&](ValueId arg) { return loop.SlopeOf(arg) == 0; };
  if (IsPure(value.op) && !IsDivision(value.op) && std::ranges::all_of(value.args, stays)) return 0;
  if (value.op == Op::OffPtr) return loop.SlopeOf(value.args[0]);
  if ((value.ty != func.target->word() && value.op != Op::AddPtr) || value.args.size() != 2) return {};
  std::optional<int64_t> x = loop.SlopeOf(value.args[0]);
  std::optional<int64_t> y = loop.SlopeOf(value.args[1]);
  if (!x || !y || std::abs(*x) > kMaxSlope || std::abs(*y) > kMaxSlope) return {};
  const Value& right = func[value.args[1]];
  bool is_small = IsIntConst(right.op) && right.aux >= 0 && right.aux <= kMaxSlope;
  switch (FamilyOf(value.op)) {
    case Family::AddPtr:
    case Family::Add: return *x + *y;
    case Family::Sub: return *x - *y;
    case Family::Mul: return is_small ? std::optional(*x * right.aux) : std::nullopt;
    case Family::Shl: return is_small && right.aux < 12 ? std::optional(*x * (1 << right.aux)) : std::nullopt;
    default: return {};
  }
}

bool MayBeSteady(const CountedLoop& loop, const Value& load, const Aliases& aliases) {
  if (load.op != Op::Load || loop.SlopeOf(load.args[0]) != 0 || load.Has(kMayBeAddress) ||
      loop.steady_loads.size() == kMostSteadyLoads)
    return false;
  Access read = aliases.Of(load);
  return std::ranges::none_of(loop.writes, [&](ValueId write) {
    Access written = aliases.Of((*loop.func)[write]);
    return written.root == read.root && !aliases.Disjoint(written, read);
  });
}

// A load may count on any check before it, so after one that cannot be foreseen none is steady.
void FindSlopes(CountedLoop& loop, const Aliases& aliases, bool with_loads) {
  loop.slopes = {{loop.counter, 1}};
  loop.steady_loads.clear();
  for (ValueId id : loop.body) {
    const Value& value = (*loop.func)[id];
    if (value.ty == Ty::kVoid && !loop.IsForeseeable(value)) with_loads = false;
    if (with_loads && MayBeSteady(loop, value, aliases)) {
      loop.steady_loads.push_back(id);
      loop.slopes[id] = 0;
    } else if (std::optional<int64_t> slope = SlopeOfArithmetic(loop, value)) {
      loop.slopes[id] = *slope;
    }
  }
}

}  // namespace

std::optional<CountedLoop> CountedLoop::Find(const Func& func, BlockId latch, const Aliases& aliases) {
  CountedLoop loop{.func = &func};
  if (!FindRow(func, latch, loop) || !FindCounter(func, loop)) return {};
  size_t back = func[latch].succs[0].index;
  // A load may count on a test for leaving before it.
  bool only_writes = loop.row.size() == 1;
  std::vector<ValueId> values;
  for (BlockId block : loop.row)
    values.insert(values.end(), func[block].values.begin(), func[block].values.end());
  for (ValueId id : values) {
    const Value& value = func[id];
    if (value.op == Op::Call || value.op == Op::CallIndirect || value.op == Op::Syscall) return {};
    if (value.op == Op::Phi) {
      loop.phis.push_back(id);
      loop.entering.push_back(value.args[1 - back]);
      loop.returning.push_back(value.args[back]);
      continue;
    }
    loop.body.push_back(id);
    if (value.op == Op::Store || value.op == Op::Move || value.op == Op::Zero) {
      loop.writes.push_back(id);
    } else if (value.ty == Ty::kMem) {
      only_writes = false;
    }
  }
  FindSlopes(loop, aliases, only_writes && loop.writes.size() <= kMostWritesBesideThem);
  auto has_known_reach = [&](ValueId write) {
    std::optional<int64_t> slope = loop.SlopeOf(func[write].args[0]);
    return slope >= 0 && slope <= kMaxSlope;
  };
  if (!loop.steady_loads.empty() && !std::ranges::all_of(loop.writes, has_known_reach))
    FindSlopes(loop, aliases, false);
  if (loop.SlopeOf(loop.limit) != 0) return {};
  return loop;
}

bool CountedLoop::MayEndIn(const Func& func, BlockId latch) {
  if (func[func[latch].succs[0].block].preds.size() != 2 ||
      !Is(func[func[latch].controls[0]].op, Family::Less))
    return false;
  CountedLoop loop{.func = &func};
  return FindRow(func, latch, loop);
}

bool CountedLoop::Defines(ValueId id) const { return std::ranges::count(row, (*func)[id].block) != 0; }

std::optional<int64_t> CountedLoop::SlopeOf(ValueId id) const {
  if (!Defines(id)) return 0;
  auto found = slopes.find(id);
  return found == slopes.end() ? std::nullopt : std::optional(found->second);
}

bool CountedLoop::IsMovingCheck(const Value& value) const {
  return value.op == Op::CheckBounds && value.excludes_limit() &&
         std::abs(SlopeOf(value.args[0]).value_or(0)) == 1 && SlopeOf(value.args[1]) == 0;
}

bool CountedLoop::IsForeseeable(const Value& value) const {
  if (value.op != Op::CheckBounds && value.op != Op::CheckNil && value.op != Op::Check) return false;
  return IsMovingCheck(value) || std::all_of(value.args.begin(), value.args.end() - 1,
                                             [&](ValueId arg) { return SlopeOf(arg) == 0; });
}

}  // namespace goral::opt
