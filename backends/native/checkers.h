// Confirms the back end's work, for GORAL_VERIFY. Each function returns the first fault, or nothing.
#pragma once

#include <string>

#include "backends/native/frame.h"
#include "backends/native/liveness.h"

namespace goral::backend {

// Runs the code over the names of values. Each instruction must find its operands in registers that it
// allows. At a safe point the registers are lost, and so is each pointer that the stack map leaves out; each
// word that the map lists must hold a pointer.
std::string FindAllocationFault(const Unit& unit, const BlockOrder& order, const Liveness& liveness,
                                const Code& code, const Frame& frame, const ssa::FrameInfo& info);

// Goes back from each use of a slot with pointers to where its life starts. Each stack map on the way must
// list the slot, and if that is the function's entry, the prologue must clear it.
std::string FindSlotFault(const Unit& unit, const Frame& frame, const ssa::FrameInfo& info);

}  // namespace goral::backend
