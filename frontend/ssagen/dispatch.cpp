#include "frontend/ssagen/dispatch.h"

#include <algorithm>

namespace goral::ssagen {
namespace {

using ssa::BlockId;
using ssa::Family;
using ssa::ValueId;

constexpr size_t kMostTestsInARow = 3;
constexpr uint64_t kMostTableEntriesPerRun = 6;

// Consecutive values with one target.
struct Run {
  uint64_t low;
  uint64_t high;
  BlockId target;
};

struct Search {
  ssa::Builder& builder;
  ValueId value;
  bool is_signed;
  BlockId otherwise;

  ValueId Const(uint64_t bits) const {
    return builder.Const(builder.TyOf(value), static_cast<int64_t>(bits));
  }
  ValueId From(uint64_t low) const { return builder.Binary(Family::Sub, value, Const(low)); }

  void Table(std::span<const Run> runs) const {
    uint64_t low = runs.front().low;
    uint64_t last = runs.back().high - low;
    ValueId index = From(low);
    builder.ContinueIf(builder.Compare(Family::LeqU, index, Const(last)), otherwise);
    std::vector<BlockId> targets(last + 1, otherwise);
    for (const Run& run : runs) std::fill_n(&targets[run.low - low], run.high - run.low + 1, run.target);
    index = builder.Resize(index, builder.word(), false);
    builder.End(ssa::BlockKind::kSwitch, {&index, 1}, targets);
  }

  void Among(std::span<const Run> runs) const {
    if (runs.size() <= kMostTestsInARow) {
      for (const Run& run : runs) {
        ValueId matches = run.low == run.high
                              ? builder.Equal(value, Const(run.low))
                              : builder.Compare(Family::LeqU, From(run.low), Const(run.high - run.low));
        BlockId next = builder.NewBlock();
        builder.Branch(matches, run.target, next);
        builder.Start(next);
      }
      return builder.Jump(otherwise);
    }
    if (std::ssize(runs) >= builder.func().target->fewest_table_cases &&
        runs.back().high - runs.front().low < kMostTableEntriesPerRun * runs.size()) {
      return Table(runs);
    }
    size_t middle = runs.size() / 2;
    BlockId upper = builder.NewBlock();
    builder.ContinueIf(
        builder.Compare(is_signed ? Family::Less : Family::LessU, value, Const(runs[middle].low)), upper);
    Among(runs.first(middle));
    builder.Start(upper);
    Among(runs.subspan(middle));
  }
};

}  // namespace

void Dispatch(ssa::Builder& builder, ValueId value, bool is_signed, std::vector<IntegerCase> cases,
              BlockId otherwise) {
  std::ranges::stable_sort(cases, {},
                           [&](IntegerCase item) { return is_signed ? item.value : item.value ^ INT64_MIN; });
  std::vector<Run> runs;
  for (IntegerCase item : cases) {
    auto bits = static_cast<uint64_t>(item.value);
    if (!runs.empty() && runs.back().high == bits) continue;
    if (!runs.empty() && runs.back().high + 1 == bits && runs.back().target == item.target) {
      runs.back().high = bits;
    } else {
      runs.push_back({bits, bits, item.target});
    }
  }
  Search{builder, value, is_signed, otherwise}.Among(runs);
}

}  // namespace goral::ssagen
