// Records which rules rewrite which values.
#pragma once

#include <vector>

#include "middle/ssa/func.h"

namespace goral::opt {

// While it lives, the rewriters of this thread report to it.
class RuleTrace {
 public:
  struct Use {
    ssa::ValueId value;  // What the rule changed or made, or kNone for the ending of the block.
    ssa::BlockId block;
    const char* rule;  // FILE:LINE
  };

  explicit RuleTrace(Name function);
  ~RuleTrace();
  RuleTrace(const RuleTrace&) = delete;
  RuleTrace& operator=(const RuleTrace&) = delete;

  const Name function;  // Rules that fire in others are left out.
  std::vector<Use> uses;
};

}  // namespace goral::opt
