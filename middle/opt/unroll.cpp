#include "middle/opt/unroll.h"

#include <algorithm>

#include "middle/opt/cse.h"
#include "middle/opt/fast_loop.h"
#include "middle/opt/rewrite.h"
#include "middle/opt/searches.h"
#include "middle/opt/vectorize.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr ptrdiff_t kMaxUnrolledFourTimes = 14;
constexpr ptrdiff_t kMaxUnrolledTwice = 40;

// Each copy after the first reaches its elements by constant offsets from the first's.
void Unroll(Func& func, const CountedLoop& loop, const Aliases& aliases, int factor) {
  FastLoop fast(func, loop, aliases);
  fast.Guard(loop.step * factor);
  FastLoop::Renaming names = fast.Begin();
  FastLoop::Renaming first;
  for (int copy = 0; copy < factor; ++copy) {
    for (ValueId id : loop.body) {
      std::optional<int64_t> slope = loop.SlopeOf(id);
      if (slope == 0 || loop.IsForeseeable(func[id])) continue;
      if (copy > 0 && func[id].op == Op::AddPtr && slope) {
        names[id] = fast.Emit(Op::OffPtr, Ty::kPtr, {first.at(id)}, *slope * loop.step * copy);
      } else {
        fast.Copy(id, names);
      }
    }
    if (copy == 0) first = names;
    fast.Advance(names);
  }
  fast.End(names);
  fast.Leave(names);
}

bool Improve(Func& func, BlockId block, const Aliases& aliases) {
  std::optional<CountedLoop> loop = CountedLoop::Find(func, block, aliases);
  if (!loop) return false;
  if (loop->row.size() > 1) return VectorizeSearch(func, *loop, aliases);
  ptrdiff_t size = std::ranges::count_if(
      loop->body, [&](ValueId id) { return !loop->SlopeOf(id) && !loop->IsForeseeable(func[id]); });
  if (size > kMaxUnrolledTwice) return false;
  if (!Vectorize(func, *loop, aliases)) Unroll(func, *loop, aliases, size <= kMaxUnrolledFourTimes ? 4 : 2);
  return true;
}

}  // namespace

void UnrollLoops(Func& func) {
  if (func.flags.runs_once || func.flags.in_runtime) return;
  std::optional<Aliases> aliases;
  bool changed = false;
  for (size_t index = 0, count = func.layout.size(); index < count; ++index) {
    BlockId id = func.layout[index];
    const Block& block = func[id];
    if (block.kind != BlockKind::kIf || !CountedLoop::MayEndIn(func, id)) continue;
    if (!aliases) aliases.emplace(func);
    changed |= Improve(func, id, *aliases);
  }
  if (!changed) return;
  Simplify(func);
  MergeEqualValues(func);
}

}  // namespace goral::opt
