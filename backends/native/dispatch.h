// A loop around a switch, as in an interpreter, runs faster if each case ends with its own copy of the few
// instructions that choose the next: that saves a jump, and the processor predicts each copy apart.
#pragma once

#include "backends/common/block_order.h"
#include "backends/native/code.h"

namespace goral::backend {

// The blocks, ending with the switch, whose code should be repeated after `from`. Mostly there are none.
SmallVector<ssa::BlockId, 8> RouteToNextCase(const ssa::Func& func, const BlockOrder& order, const Code& code,
                                             ssa::BlockId from);

}  // namespace goral::backend
