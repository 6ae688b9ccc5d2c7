// Decides which calls are worth inlining, and inlines them.
#pragma once

#include "middle/ipo/summary.h"

namespace goral::ipo {

// Roughly the number of instructions.
int CostOf(const ssa::Func& func);

// Fills in the summary's cost, and its body if some caller might want it.
void OfferForInlining(const ssa::Func& func, Summary& summary);

// Inlines calls, and then those that this makes static. Runs `simplify` after each change.
void InlineCalls(ssa::Func& func, SummaryLookup lookup, FunctionRef<void()> simplify);

}  // namespace goral::ipo
