// Analyses of the control-flow graph. Each is a snapshot: changing an edge makes it stale.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ssa {

// The reachable blocks, each before its successors but for back edges.
std::vector<BlockId> ReversePostorder(const Func& func);

class Dominators {
 public:
  explicit Dominators(const Func& func);

  // kNone for the entry.
  BlockId Parent(BlockId block) const { return nodes_[block].parent; }
  int Depth(BlockId block) const { return nodes_[block].depth; }
  // A block dominates itself.
  bool Dominates(BlockId a, BlockId b) const {
    return nodes_[a].first <= nodes_[b].first && nodes_[b].first < nodes_[a].first + nodes_[a].size;
  }
  // The reachable blocks, each followed at once by all that it dominates. It is a topological order too.
  const std::vector<BlockId>& preorder() const { return preorder_; }
  const std::vector<BlockId>& reverse_postorder() const { return order_; }

 private:
  struct Node {
    BlockId parent = BlockId::kNone;
    uint32_t first = 0;  // Its place in preorder_.
    uint32_t size = 1;   // Of its subtree.
    int depth = 0;
  };
  void FindParents(const Func& func);

  std::vector<BlockId> order_;
  std::vector<BlockId> preorder_;
  Store<BlockId, Node> nodes_;
};

enum class LoopId : uint32_t { kNone = 0 };

// The natural loops. A cycle that can be entered at two places is not one; see irreducible().
class Loops {
 public:
  struct Loop {
    BlockId header = BlockId::kNone;
    LoopId parent = LoopId::kNone;
    int depth = 0;  // 1 for an outermost loop.
  };

  Loops(const Func& func, const Dominators& dominators);

  // The innermost loop around the block.
  LoopId Of(BlockId block) const { return innermost_[block]; }
  int Depth(BlockId block) const { return loops_[Of(block)].depth; }
  bool Contains(LoopId loop, BlockId block) const;
  const Loop& operator[](LoopId loop) const { return loops_[loop]; }
  // Loops are numbered from 1 to count(), inner ones before those around them.
  size_t count() const { return loops_.size() - 1; }
  bool irreducible() const { return irreducible_; }

 private:
  void Collect(const Func& func, LoopId loop, std::vector<BlockId>& work);

  Store<LoopId, Loop> loops_;
  Store<BlockId, LoopId> innermost_;
  bool irreducible_ = false;
};

}  // namespace goral::ssa
