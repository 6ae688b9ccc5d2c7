// Guarded devirtualization without a profile: a call through an interface, in a loop, first tests for the
// methods that Func::likely_methods names.
//
// Assumes: nothing of those, which only choose what to test for.
#pragma once

#include "middle/ssa/func.h"
#include "support/function_ref.h"

namespace goral::ipo {

// Drops those that `is_small` refuses, or whose calls cannot come to lie in a loop, so that they are not
// translated for nothing.
void KeepLikelyMethods(ssa::Func& func, FunctionRef<bool(Name)> is_small);

// `suits` says whether a method can be inlined at a call of this signature. Returns the direct calls.
std::vector<ssa::ValueId> GuardLikelyCalls(ssa::Func& func,
                                           FunctionRef<bool(Name, const ssa::Signature&)> suits);

}  // namespace goral::ipo
