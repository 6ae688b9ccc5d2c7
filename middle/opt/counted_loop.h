// What is known of a loop that counts upwards. It is one block, or a row of them that each end in a test for
// leaving:
//
//   for { ...; counter += step; if counter >= limit { break } }
#pragma once

#include <optional>
#include <unordered_map>

#include "middle/opt/alias.h"

namespace goral::opt {

struct CountedLoop {
  // Nothing results for another kind of loop, or one that calls. The first way out of `latch` is the back
  // edge.
  static std::optional<CountedLoop> Find(const ssa::Func& func, ssa::BlockId latch, const Aliases& aliases);

  // A quick test, which needs no aliases.
  static bool MayEndIn(const ssa::Func& func, ssa::BlockId latch);

  bool Defines(ssa::ValueId id) const;
  // How much the value grows when the counter grows by one, if that is a constant.
  std::optional<int64_t> SlopeOf(ssa::ValueId id) const;
  // Whether it checks an index that goes up or down with the counter against a limit that stays.
  bool IsMovingCheck(const ssa::Value& value) const;
  // Whether it is such a check, or one of values that all stay. Tests before the loop can stand in for these.
  bool IsForeseeable(const ssa::Value& value) const;

  const ssa::Func* func = nullptr;
  ssa::BlockId block{};              // The header.
  SmallVector<ssa::BlockId, 4> row;  // From the header to the latch.
  ssa::ValueId counter{};
  ssa::ValueId limit{};
  int64_t step = 0;
  ssa::Args phis;
  ssa::Args entering;              // For each phi, its first value,
  ssa::Args returning;             // and its next.
  std::vector<ssa::ValueId> body;  // All but the phis.
  std::unordered_map<ssa::ValueId, int64_t> slopes;
  // Loads from an address that stays. They have the slope 0, which is right only if no write reaches them.
  // If there are any, each write's address has a slope that is not negative.
  std::vector<ssa::ValueId> steady_loads;
  std::vector<ssa::ValueId> writes;
};

// No step, and no slope of a write beside steady loads, is larger.
inline constexpr int64_t kMaxSlope = 1 << 12;

}  // namespace goral::opt
