// How the front end tells the prove pass what it knows of lengths. See also kLoadsLength.
#pragma once

#include <cstdint>

#include "middle/ssa/func.h"

namespace goral::ssa {

// The sym of an Arg or Result that is the length or capacity of a slice or string.
inline constexpr uint32_t kIsLength = 1;

// The aux of a CheckBounds that checks nothing, but states that a slice's length is at most its capacity. It
// is gone before the back end.
inline constexpr int kLengthWithinCapacity = 15;

inline bool IsPremise(const Value& value) {
  return value.op == Op::CheckBounds && value.aux == kLengthWithinCapacity;
}

}  // namespace goral::ssa
