// Gives an edge its own copy of the blocks it leads to, and restores SSA form afterwards.
#pragma once

#include "middle/ssa/func.h"

namespace goral::opt {

class Duplicator {
 public:
  explicit Duplicator(ssa::Func& func) : func_(func) {}

  // Redirects one predecessor of the region's first block to a new copy of the region, and returns the copy
  // of that block. The region has no other entry. Its edges back to the first block lead to the original.
  // A copy must not be copied.
  ssa::BlockId CopyFor(std::span<const ssa::BlockId> region, size_t pred);
  ssa::BlockId CopyFor(ssa::BlockId block, size_t pred) { return CopyFor({&block, 1}, pred); }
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
