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
// Assumes:  0 <= len <= cap in every slice and string, also one made through package unsafe. A bool is 0 or
//           1. No loop runs 2^56 times, so a 64-bit counter that starts small and takes small steps does not
//           wrap.
// Cost:     linear in values.
void Prove(ssa::Func& func);

// For a function that Prove, which uses them up, does not see.
void RemovePremises(ssa::Func& func);

}  // namespace goral::opt
