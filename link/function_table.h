// The one table that names code and unwinds its frames, for the runtime and for tools built on debug/gosym.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "middle/ssa/symbol.h"

namespace goral::link {

bool IsPartOfFunctionTable(std::string_view symbol);

// Code must end up in memory in the order of `live`, and so must the parts that this returns. With
// `list_inlined`, a function that is only ever inlined is listed too, without code, so that a scanner of
// vulnerabilities sees it.
std::vector<ssa::Symbol> BuildFunctionTable(const ssa::Target& target,
                                            std::span<const ssa::Symbol* const> live, bool list_inlined);

}  // namespace goral::link
