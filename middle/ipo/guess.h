// Guarded devirtualization: an indirect call first tests for the callee that a profile has seen there.
//
// Assumes: nothing of the profile, which only chooses what to test for.
#pragma once

#include "middle/ipo/profile.h"
#include "middle/ipo/summary.h"

namespace goral::ipo {

struct Guess {
  ssa::ValueId call;
  Name function;
};

// `resolve` gives the symbol behind a name in the profile, or the empty name. The guesses for one call come
// in a row, the likeliest first.
std::vector<Guess> GuessCallees(const ssa::Func& func, const Profile& profile,
                                FunctionRef<Name(Name function, bool is_method)> resolve);

// Puts a direct call of the function beside an indirect call, for when the two have the same code. Returns
// what is then the indirect call. The function needs a Cleanup.
ssa::ValueId GuardCall(ssa::Func& func, ssa::ValueId call, Name function);

}  // namespace goral::ipo
