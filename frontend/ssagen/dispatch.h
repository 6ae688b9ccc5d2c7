// Jumps to one of many blocks by the value of an integer.
//
// Assumes: nothing beyond the Go spec.
#pragma once

#include "middle/ssa/builder.h"

namespace goral::ssagen {

struct IntegerCase {
  int64_t value;  // Extended as its type's signedness says.
  ssa::BlockId target;
};

// Ends the current block with a search, using tables where the cases are dense. Of equal cases the first
// wins.
void Dispatch(ssa::Builder& builder, ssa::ValueId value, bool is_signed, std::vector<IntegerCase> cases,
              ssa::BlockId otherwise);

}  // namespace goral::ssagen
