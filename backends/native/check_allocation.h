// Confirms the register allocator's work, for GORAL_VERIFY. It returns the first fault, or nothing.
#pragma once

#include <string>

#include "backends/common/frame.h"
#include "backends/common/liveness.h"
#include "backends/native/code.h"

namespace goral::backend {

// Runs the code over the names of values. Each instruction must find its operands in registers that it
// allows. At a safe point the registers are lost, and so is each pointer that the stack map leaves out; each
// word that the map lists must hold a pointer.
std::string FindAllocationFault(const Unit& unit, const BlockOrder& order, const Liveness& liveness,
                                const Code& code, const Frame& frame, const ssa::FrameInfo& info);

}  // namespace goral::backend
