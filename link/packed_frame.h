// A function's share of the function table and of DWARF, encoded as far as can be done without the rest of
// the program. That is done once, on the thread that made the code, and the cache keeps the result.
#pragma once

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"

namespace goral::link {

// Replaces the symbol's `frame`, if it has one, with a `packed_frame`.
void PackFrame(ssa::Symbol& symbol, const ssa::Target& target, bool with_debug_info);

}  // namespace goral::link
