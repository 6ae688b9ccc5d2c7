// Builds a second version of a counted loop, which runs first, and the tests that say how far it may go.
//
// Use it as: Guard, any further Require, Begin, the values of the body, End.
#pragma once

#include "middle/opt/counted_loop.h"
#include "support/function_ref.h"

namespace goral::opt {

inline constexpr int64_t kVectorBytes = 16;

class FastLoop {
 public:
  using ValueId = ssa::ValueId;
  // What stands for each value of the original.
  using Renaming = std::unordered_map<ValueId, ValueId>;

  FastLoop(ssa::Func& func, const CountedLoop& loop, const Aliases& aliases);

  // Emits the tests under which the new loop needs none of the foreseeable checks, and may take the steady
  // loads for constants. In each of its rounds the counter grows by `span`.
  void Guard(int64_t span);
  // Unless the condition holds, the original does all the work.
  void Require(ValueId condition);
  // A value that has a slope, as it is in the first iteration. Before Begin, it is emitted if need be.
  ValueId AtStart(ValueId id);
  ValueId AddressAtStart(ValueId pointer);

  // Starts the new loop. The result names all values of slope 0, and a new phi for each of the original's.
  // Those enter with what `entering` gives, or else with the original's first values.
  Renaming Begin(const Renaming& entering = {});
  // Gives each phi of the original the name of its next value.
  void Advance(Renaming& names) const;
  // One of two values, by a branch, so that neither waits for the condition.
  ValueId Choose(ValueId condition, ValueId rarely, ValueId usually);
  // A way out in the middle of the new loop. `names` may emit what only that way needs.
  void LeaveIf(ValueId condition, FunctionRef<Renaming()> names);
  // Ends the new loop, whose phis take what `names` has for them. What is emitted next comes after it.
  void End(const Renaming& names);
  // Has the original go on from these values of its phis.
  void Leave(const Renaming& names);

  ValueId Emit(ssa::Op op, ssa::Ty ty, const ssa::Args& args, int64_t aux = 0);
  ValueId Constant(ssa::Ty ty, int64_t value);
  ValueId Word(int64_t value) { return Constant(word_, value); }
  ValueId Binary(ssa::Family family, ValueId x, ValueId y);
  ValueId Compare(ssa::Family family, ValueId x, ValueId y);
  ValueId Splat(ValueId scalar);  // A vector with it in each lane.
  ValueId Copy(ValueId id, Renaming& names);
  static ValueId Renamed(ValueId id, const Renaming& names);

 private:
  void RequireRounds(int64_t span);
  void RequirePassing(const ssa::Value& check);
  void RequireSteadyLoads(ValueId room);
  ValueId Least(ValueId x, ValueId y);
  void Branch(ValueId condition, ssa::BlockId if_true, ssa::BlockId if_false);

  ssa::Func& func_;
  const CountedLoop& loop_;
  const Aliases& aliases_;
  ssa::Ty word_;
  ssa::BlockId at_{};
  ssa::BlockId head_{};  // Of the new loop.
  Renaming start_;
  ValueId memory_{};  // Before the loop, if that changes it.
  ValueId stop_{};    // The new loop runs while the counter is below this.
};

}  // namespace goral::opt
