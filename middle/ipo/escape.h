// Finds the allocations that must outlive their frame or their loop's iteration.
#pragma once

#include "middle/ipo/summary.h"

namespace goral::ipo {

struct Escapes {
  std::vector<Leak> leaks;
  std::vector<ssa::ValueId> on_heap;  // Alloc and AllocArray values, ascending.
};

// Requires: cleaned-up generic SSA.
// Cost:     linear in values, for the heap, each pointer result and each loop that allocates.
Escapes FindEscapes(const ssa::Func& func, SummaryLookup lookup);

}  // namespace goral::ipo
