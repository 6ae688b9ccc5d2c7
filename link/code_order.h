// A loop that crosses a page needs a second entry of the TLB, and QEMU looks up each jump across it anew,
// which can make the loop three times as slow.
#pragma once

#include <vector>

#include "link/formats/writer.h"
#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"

namespace goral::link {

// Lets later functions go before one whose loops would otherwise cross a page. It adds no padding.
void KeepLoopsWithinPages(const ssa::Target& target, std::vector<const ssa::Symbol*>& symbols);

}  // namespace goral::link
