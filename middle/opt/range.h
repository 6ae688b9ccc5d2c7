// The set of values that an integer may have, as a signed and an unsigned interval.
#pragma once

#include <cstdint>

#include "middle/ssa/func.h"

namespace goral::opt {

// Its members have no initializers, so that it can be kept in a SmallVector.
struct Range {
  int64_t min, max;
  uint64_t umin, umax;

  static Range All(ssa::Ty ty);
  static Range Signed(ssa::Ty ty, int64_t min, int64_t max);
  static Range Unsigned(ssa::Ty ty, uint64_t umin, uint64_t umax);
  static Range Exactly(ssa::Ty ty, int64_t value) { return Signed(ty, value, value); }

  bool IsConstant() const { return min == max; }
  bool IsEmpty() const { return min > max || umin > umax; }
  bool operator==(const Range&) const = default;
};

Range Intersect(ssa::Ty ty, const Range& a, const Range& b);
Range Unite(const Range& a, const Range& b);

// Whether RangeOfResult can say anything about the op.
bool HasRangeRule(ssa::Op op);
// What an op with result type `ty` gives for operands in x and y. A unary op ignores y.
Range RangeOfResult(ssa::Op op, ssa::Ty ty, const Range& x, const Range& y);

}  // namespace goral::opt
