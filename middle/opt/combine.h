// Merges narrow accesses to adjacent bytes into wide ones, for targets on which those need no alignment.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Finds integers that are put together from bytes, or taken apart into them, in either order, as
// encoding/binary does. Stores of constants merge too.
//
// Requires: generic SSA without copies or dead values.
// Ensures:  the same.
// Assumes:  memory is no device, which could tell one wide access from several narrow ones. If a fault that
//           debug.SetPanicOnFault catches hits a merged store, none of its bytes are written.
// Cost:     linear in values.
void CombineAccesses(ssa::Func& func);

}  // namespace goral::opt
