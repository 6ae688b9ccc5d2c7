// The pass that removes checks and branches whose outcome is certain.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Learns ranges and orders of integers, and which pointers are not nil, from branches, checks and loop
// variables. Removes the checks that cannot fail, folds what is constant, and makes signed division unsigned
// where it can.
//
// Requires: cleaned-up generic SSA.
// Ensures:  the function is cleaned up.
// Cost:     linear in values.
void Prove(ssa::Func& func);

// For a function that Prove, which uses them up, does not see.
void RemovePremises(ssa::Func& func);

}  // namespace goral::opt
