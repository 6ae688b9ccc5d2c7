// Tells the callers of a leaf which registers they may keep across the call.
#pragma once

#include "backends/common/frame.h"
#include "backends/native/code.h"

namespace goral::backend {

// It is known if each call on a way that returns has a known one, and there is no stack check. It holds only
// for a function that middle/ipo/leaves.h takes for a leaf.
ssa::Footprint FindFootprint(const Unit& unit, const Code& code, const Frame& frame);

}  // namespace goral::backend
