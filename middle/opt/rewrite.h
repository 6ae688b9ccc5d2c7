// The pass that applies rules/generic/generic.rules.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Folds constants and applies the other machine-independent rewrites.
//
// Requires: generic SSA.
// Ensures:  no copies and no unreachable blocks are left.
// Assumes:  each rule's meaning, which the prover checks, and that a bool is 0 or 1. A sum of a pointer and
//           an offset needs no check for nil: the access itself faults.
// Cost:     linear in values.
void ApplyGenericRules(ssa::Func& func);

// Likewise, and leaves the function cleaned up.
void Simplify(ssa::Func& func);
// The same, for a function that is cleaned up already.
void SimplifyClean(ssa::Func& func);

}  // namespace goral::opt
