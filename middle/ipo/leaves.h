// Finds the leaves: the functions that may get by without a safe point. Their code is made before that of
// their callers, which then keep values in the registers that a leaf does not touch. The back end has the
// last word.
//
// Assumes: a frame is never resumed at a call that has panicked.
#pragma once

#include "middle/ipo/summary.h"

namespace goral::ipo {

struct Leaves {
  std::vector<Name> callees;  // Those with a height, by ascending id.
  // Of the function itself: one more than its highest callee's, or 0 if it is no leaf.
  uint8_t height = 0;
};

// `helpers` are the runtime's leaves that the compiler calls without asking for their summaries.
Leaves FindLeaves(const ssa::Func& func, bool allocates, std::span<const Name> helpers, SummaryLookup lookup);

}  // namespace goral::ipo
