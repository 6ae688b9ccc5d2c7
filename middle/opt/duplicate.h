// Gives an edge its own copy of the block it leads to, and restores SSA form afterwards.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

class Duplicator {
 public:
  explicit Duplicator(ssa::Func& func) : func_(func) {}

  // Redirects one predecessor of the block to a new copy, which it returns. A copy must not be copied.
  ssa::BlockId CopyFor(ssa::BlockId block, size_t pred);
  // Makes each use of a copied value see the version that reaches it, and cleans up.
  void Finish();

 private:
  struct Version {
    ssa::ValueId original;
    ssa::ValueId copy;
  };

  ssa::Func& func_;
  std::vector<Version> versions_;
};

}  // namespace goral::opt
