// Recognizes loop variables that move in one direction.
#pragma once

#include "middle/opt/facts.h"
#include "middle/ssa/cfg.h"

namespace goral::opt {

// Records the range of a phi in a loop's header, and its order with its first value, if it never turns or
// wraps.
void BoundLoopVariable(const ssa::Func& func, const ssa::Dominators& dominators, ssa::ValueId phi,
                       Facts& facts);

}  // namespace goral::opt
