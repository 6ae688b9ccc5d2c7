// Guarded devirtualization without a profile: a call through an interface, in a loop, first tests for the
// methods that Func::likely_methods names.
//
// Assumes: nothing of what the interface holds. The program may never use the type, so only a method that
// stands alone is tested for.
#pragma once

#include "middle/ssa/func.h"
#include "support/function_ref.h"

namespace goral::ipo {

// Drops those that `is_small` refuses, or whose calls cannot come to lie in a loop, so that they are not
// translated for nothing.
void KeepLikelyMethods(ssa::Func& func, FunctionRef<bool(Name)> is_small);

// Whether it needs no symbol but strings and the runtime's helpers, which every program can have. Any other
// may lead to one that has no definition, or to an import that the host lacks.
bool StandsAlone(const ssa::Func& func);

// `suits` says whether a method can be inlined at a call of this signature. Returns the direct calls.
std::vector<ssa::ValueId> GuardLikelyCalls(ssa::Func& func,
                                           FunctionRef<bool(Name, const ssa::Signature&)> suits);

}  // namespace goral::ipo
