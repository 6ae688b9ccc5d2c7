// Which values are surely in which places, whatever path led here. The checkers of both back ends follow this
// through a function, to confirm that each instruction finds its operands where the allocator says.
#pragma once

#include "backends/common/block_order.h"
#include "backends/common/unit.h"
#include "support/function_ref.h"

namespace goral::backend {

// A register, a word of the frame or a local, in the checker's own numbering.
using Home = uint32_t;

// A place may hold several values at once: a phi's argument and the phi.
class Holdings {
 public:
  bool Has(Home place, ssa::ValueId value) const;
  bool HasAny(FunctionRef<bool(Home, ssa::ValueId)> matches) const;
  // Both replace what the place held.
  void Put(Home place, ssa::ValueId value);
  void Copy(Home to, Home from);
  void Lose(Home place);
  void LoseIf(FunctionRef<bool(Home, ssa::ValueId)> is_lost);

  // Makes the phis at the end of the edge be wherever their arguments are. `name` says under which id a value
  // is held.
  void PassToPhis(const ssa::Func& func, ssa::Edge edge, FunctionRef<ssa::ValueId(ssa::ValueId)> name);
  // Keeps only what the other has too. Returns whether that changed anything.
  bool Meet(const Holdings& other);

 private:
  using Fact = std::pair<Home, ssa::ValueId>;
  std::vector<Fact> facts_;  // Ascending.
};

// Takes `entry` through the blocks and along their edges until nothing changes. Facts only ever get lost, so
// whatever the two functions miss on one of their visits is missing in the end.
void FollowHoldings(const ssa::Func& func, const BlockOrder& order, Holdings entry,
                    FunctionRef<void(ssa::BlockId, Holdings&)> through_block,
                    FunctionRef<void(ssa::BlockId, size_t succ, Holdings&)> along_edge);

// Whether a rule has made a number of a pointer, as a step in comparing or adding. A move of the stack would
// leave that number stale.
bool IsHiddenAddress(const Unit& unit, ssa::ValueId id);

}  // namespace goral::backend
