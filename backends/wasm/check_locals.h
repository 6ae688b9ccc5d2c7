// The checker of the assignment of locals, for GORAL_VERIFY.
#pragma once

#include "backends/common/frame.h"
#include "backends/wasm/locals.h"

namespace goral::backend::wasm {

// Runs the function over the names of values. Each must be in its local when it is used, although a safe
// point keeps only the locals that it saves. A stack map must list the saved pointers, and nothing else.
// `save_slots` has the spill slot of each local. Returns the first fault, or nothing.
std::string FindLocalFault(const Unit& unit, const BlockOrder& order, const Locals& locals,
                           std::span<const uint32_t> save_slots, const Frame& frame,
                           const ssa::FrameInfo& info);

}  // namespace goral::backend::wasm
