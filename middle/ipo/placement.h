// Acts on what escape analysis found.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ipo {

// Makes each allocation a slot or, if it is in `on_heap` (ascending), a call to the runtime, and removes what
// was only there for escape analysis. The function then needs a Cleanup.
void PlaceAllocations(ssa::Func& func, std::span<const ssa::ValueId> on_heap);

}  // namespace goral::ipo
