// The pass that runs deferred calls without the runtime's help.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Where the same few defer statements have run on every path to a return, replaces runtime.deferreturn by
// their calls. Elsewhere, skips it if none has run. The records stay, for panics.
//
// Requires: cleaned-up generic SSA, with allocations placed.
// Ensures:  the function is cleaned up.
// Assumes:  a defer statement that can run twice calls deferproc, and nothing changes a closure's first word.
// Cost:     linear in values.
void ExpandDeferredCalls(ssa::Func& func);

}  // namespace goral::opt
