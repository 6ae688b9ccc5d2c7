// Confirms what stack maps say of slots, for GORAL_VERIFY. It returns the first fault, or nothing.
#pragma once

#include <string>

#include "backends/common/frame.h"

namespace goral::backend {

// Goes back from each use of a slot with pointers to where its life starts. Each stack map on the way must
// list the slot, and if that is the function's entry, the prologue must clear it.
std::string FindSlotFault(const Unit& unit, const Frame& frame, const ssa::FrameInfo& info);

}  // namespace goral::backend
