// The tables by which the runtime unwinds stacks, names frames and finds the collector's roots.
#pragma once

#include <span>
#include <vector>

#include "middle/ssa/symbol.h"

namespace goral::link {

// Whether BuildRuntimeTables defines this symbol.
bool IsRuntimeTable(Name symbol);

// `live` holds the program's symbols. Code must end up in memory in this order.
std::vector<ssa::Symbol> BuildRuntimeTables(const ssa::Target& target,
                                            std::span<const ssa::Symbol* const> live);

}  // namespace goral::link
