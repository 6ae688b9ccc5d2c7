// The pass that moves work out of loops.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Moves arithmetic, loads and checks that give the same in every iteration to before the loop.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Cost:     linear in values times the depth of loops.
void HoistInvariants(ssa::Func& func);

}  // namespace goral::opt
