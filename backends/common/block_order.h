// Orders the blocks, and guesses how often each runs.
#pragma once

#include "middle/ssa/cfg.h"

namespace goral::backend {

class BlockOrder {
 public:
  struct BlockInfo {
    uint32_t rank = 0;  // In blocks().
    // The block's head, each value and its ending have consecutive positions from `start` to `end`.
    uint32_t start = 0;
    uint32_t end = 0;
    ssa::LoopId loop{};  // The innermost around it.
    bool cold = false;
    bool aside = false;  // It is not cold, but most iterations of a loop pass it by.
    bool soon_calls = false;
    float frequency = 0;  // The entry's is 1.
  };
  struct LoopInfo {
    ssa::BlockId header{};
    ssa::LoopId parent{};
    uint32_t first_rank = 0;
    uint32_t last_rank = 0;
    uint32_t start = 0;
    uint32_t end = 0;
    bool innermost = true;
  };

  explicit BlockOrder(const ssa::Func& func);

  // Each comes before its successors but for back edges, and the blocks of a loop are adjacent.
  const std::vector<ssa::BlockId>& blocks() const { return blocks_; }
  const BlockInfo& operator[](ssa::BlockId block) const { return infos_[block]; }
  const LoopInfo& operator[](ssa::LoopId loop) const { return loops_[loop]; }
  // Including LoopId::kNone.
  size_t loop_count() const { return loops_.size(); }

  bool IsHeader(ssa::BlockId block) const {
    return infos_[block].loop != ssa::LoopId::kNone && loops_[infos_[block].loop].header == block;
  }
  bool IsBackEdge(ssa::BlockId from, ssa::BlockId to) const { return infos_[to].rank <= infos_[from].rank; }
  bool LeavesLoop(ssa::BlockId from, ssa::BlockId to) const;
  bool IsColdEdge(ssa::BlockId from, size_t succ) const;
  float EdgeFrequency(ssa::BlockId from, size_t succ) const;

  // The order of the code: blocks that lie aside and then cold ones come last, and a loop's test follows its
  // body.
  std::vector<ssa::BlockId> ForEmission() const;

 private:
  bool Traverse();
  void GroupLoops();
  void Number();
  bool LeadsAside(ssa::BlockId from, size_t succ) const;
  void Estimate();
  int PartOf(ssa::BlockId block) const { return infos_[block].cold ? 2 : infos_[block].aside ? 1 : 0; }

  const ssa::Func& func_;
  std::vector<ssa::BlockId> blocks_;
  Store<ssa::BlockId, BlockInfo> infos_;
  Store<ssa::LoopId, LoopInfo> loops_;
};

}  // namespace goral::backend
