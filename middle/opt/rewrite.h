// The pass that applies rules/generic/generic.rules.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

// Folds constants and applies the other machine-independent rewrites.
//
// Requires: generic SSA.
// Ensures:  no copies and no unreachable blocks are left.
// Cost:     linear in values.
void ApplyGenericRules(ssa::Func& func);

// Likewise, and leaves the function cleaned up.
void Simplify(ssa::Func& func);

}  // namespace goral::opt
