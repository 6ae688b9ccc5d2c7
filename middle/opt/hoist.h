// The pass that moves work out of loops.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Moves arithmetic, loads and checks that give the same in every iteration to before the loop.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Assumes:  what alias.h does. A load that the source might not reach moves only if it cannot fault: it lies
//           in a slot or a variable, or within the bytes that an earlier CheckNil vouches for.
// Cost:     linear in values times the depth of loops.
void HoistInvariants(ssa::Func& func);

}  // namespace goral::opt
