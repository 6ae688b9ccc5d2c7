// Acts on what escape analysis found.
//
// Assumes: what escape analysis found. Nothing writes to the box of an integer below 256, which is shared.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ipo {

// Makes each allocation a slot or, if it is in `on_heap` (ascending), a call to the runtime, and removes what
// was only there for escape analysis. The frame keeps a pointer to each object in `held`. The function then
// needs a Cleanup.
void PlaceAllocations(ssa::Func& func, std::span<const ssa::ValueId> on_heap,
                      std::span<const ssa::ValueId> held = {});

}  // namespace goral::ipo
