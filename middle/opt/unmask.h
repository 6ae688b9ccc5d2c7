// The pointer of s[i:] is s + (i & mask), where the mask is 0 if nothing is left, so that it never passes the
// array. Where an element is accessed something is left, and the access can do without the mask.
//
// Assumes: what Prove does.
#pragma once

#include <span>

#include "middle/opt/facts.h"

namespace goral::opt {

// Whether the address of a Load or Store has such a mask, which the facts at the access show to be all ones.
bool HasNeedlessMask(const ssa::Func& func, const Facts& facts, ssa::ValueId access);

// Gives those accesses, which come block by block and in order, addresses without it. Each is computed just
// before its first access in a block, since any earlier it might point past the array. Leaves dead values.
void Unmask(ssa::Func& func, std::span<const ssa::ValueId> accesses);

}  // namespace goral::opt
