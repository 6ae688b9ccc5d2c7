// What a back end is: a table of passes, and a last step that makes the code. A Machine names its own.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "backends/common/unit.h"
#include "middle/ssa/symbol.h"

namespace goral::backend {

// The runner times, dumps and verifies each, so no pass does that for itself.
struct Pass {
  std::string_view name;
  void (*run)(Unit&);
  bool only_optimizing = false;
};

struct BackEnd {
  std::span<const Pass> passes;
  // Gives the code and its frame's tables. The runner adds the function's name and places in the source.
  ssa::Symbol (*emit)(Unit&, std::string* listing);
};

}  // namespace goral::backend
