// What is known of integers and pointers at one place in a walk of the dominator tree.
#pragma once

#include <optional>

#include "middle/opt/range.h"

namespace goral::opt {

// A pointer counts as an integer of which only being zero or not is known.
class Facts {
 public:
  explicit Facts(const ssa::Func& func);

  // What is learned after Mark is forgotten by Restore.
  size_t Mark() const { return history_.size(); }
  void Restore(size_t mark);

  // Gives a value the range that it has wherever it is used.
  void Define(ssa::ValueId id, const Range& range);
  // Its range here, refined by looking this many definitions deep.
  Range RangeOf(ssa::ValueId id, int depth = 1) const;

  void Narrow(ssa::ValueId id, const Range& range);
  void Assume(ssa::ValueId condition, bool holds);
  // a + gap <= b, as signed or unsigned numbers that do not wrap.
  void AssumeOrder(ssa::ValueId a, ssa::ValueId b, int64_t gap);
  void AssumeUnsignedOrder(ssa::ValueId a, ssa::ValueId b, int64_t gap);

  bool ProvesOrder(ssa::ValueId a, ssa::ValueId b, int64_t gap) const;
  bool ProvesUnsignedOrder(ssa::ValueId a, ssa::ValueId b, int64_t gap) const;
  // For x and y that are not negative: a value z, if one is known, with y <= z - x or x <= z - y.
  std::optional<ssa::ValueId> LimitOfSum(ssa::ValueId x, ssa::ValueId y) const;
  std::optional<bool> Decide(ssa::ValueId condition) const;

 private:
  // The value that lists it, plus gap, is at most `above`.
  struct Bound {
    ssa::ValueId above;
    uint32_t next;
    int64_t gap;
    bool is_unsigned;
  };
  struct Known {
    Range range;
    uint32_t bounds = 0;  // The first of a list in bounds_.
    bool has_range = false;
  };
  struct Change {
    ssa::ValueId id;
    Known before;
  };
  // A value as another plus a constant, where that sum does not wrap.
  struct Sum {
    ssa::ValueId base;
    int64_t offset;
  };

  ssa::Ty TyOf(ssa::ValueId id) const { return func_[id].ty == ssa::Ty::kPtr ? word_ : func_[id].ty; }
  ssa::ValueId Operand(ssa::ValueId id, size_t index) const {
    return func_.SkipCopies(func_[id].args[index]);
  }
  Sum AsSum(ssa::ValueId id) const;
  void AddBound(ssa::ValueId id, ssa::ValueId above, int64_t gap, bool is_unsigned);
  void RaiseThoseAbove(ssa::ValueId id);
  void AssumeEqual(ssa::ValueId a, ssa::ValueId b);
  void AssumeDifferent(ssa::ValueId a, ssa::ValueId b);
  bool Search(ssa::ValueId a, ssa::ValueId b, int64_t gap, int depth) const;
  bool SearchBelow(ssa::ValueId a, ssa::ValueId b, int64_t gap, int depth) const;
  bool SearchInSum(ssa::ValueId a, ssa::ValueId b, int64_t gap, int depth) const;
  std::optional<bool> DecideEqual(ssa::ValueId a, ssa::ValueId b) const;

  const ssa::Func& func_;
  ssa::Ty word_;
  Store<ssa::ValueId, Known> known_;
  std::vector<Bound> bounds_;
  std::vector<Change> history_;
  mutable int steps_ = 0;  // Left for the search at hand.
};

}  // namespace goral::opt
