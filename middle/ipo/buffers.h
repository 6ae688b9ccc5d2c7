// Small buffers in the frame, for the arrays of `make` and `append` that do not escape but may be of any
// size.
//
// Assumes: no program needs a particular capacity from append, or the heap for an array that does not escape.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ipo {

// How many elements of this layout a buffer holds, which may be none.
int64_t BufferLength(const ssa::Func& func, ssa::LayoutId element);

// Whether the value is the call with which an `append` of a few elements grows a slice that may have started
// empty in this function.
bool IsFirstGrowth(const ssa::Func& func, const ssa::Value& value);

// Each makes the call unnecessary where a buffer suffices. The function then needs a Cleanup.
void BufferArray(ssa::Func& func, ssa::ValueId newarray, ssa::LayoutId element);
// The buffer serves once for each run of the function, so its address may outlive a loop's iteration.
void BufferGrowth(ssa::Func& func, ssa::ValueId growslice);

}  // namespace goral::ipo
