// What the loop passes ask about a function's loops.
#pragma once

#include "middle/ssa/cfg.h"

namespace goral::opt {

struct LoopInfo {
  ssa::LoopId id{};
  ssa::BlockId header{};
  std::vector<ssa::BlockId> blocks;  // Those in no inner loop, each after its dominators.
  bool has_inner_loop = false;
  bool has_call = false;  // One that every iteration makes.
};

// A quick test that spares most functions the analysis.
bool MayHaveLoops(const ssa::Func& func);

// Inner loops come first.
std::vector<LoopInfo> DescribeLoops(const ssa::Func& func, const ssa::Dominators& dominators,
                                    const ssa::Loops& loops);

}  // namespace goral::opt
