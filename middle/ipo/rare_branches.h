// Finds the ways out of branches that a profile shows to be rare.
//
// Assumes: nothing: it changes only the order of blocks.
#pragma once

#include "middle/ipo/profile.h"

namespace goral::ipo {

// Sets Block::likely, which the layout of blocks and the register allocator follow.
//
// Requires: cleaned-up generic SSA.
// Cost:     linear in values.
void MarkRareBranches(ssa::Func& func, const Profile& profile);

}  // namespace goral::ipo
