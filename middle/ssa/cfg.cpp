#include "middle/ssa/cfg.h"

#include <algorithm>

namespace goral::ssa {
namespace {

constexpr uint32_t kUnreached = UINT32_MAX;

Store<BlockId, uint32_t> Ranks(const Func& func, const std::vector<BlockId>& order) {
  Store<BlockId, uint32_t> ranks(func.blocks.size(), kUnreached);
  for (uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace

std::vector<BlockId> ReversePostorder(const Func& func) {
  std::vector<BlockId> order;
  order.reserve(func.layout.size());
  IdSet<BlockId> seen(func.blocks.size());
  // Each entry counts the successors left. Visiting the last first puts the first first in the result.
  SmallVector<Edge, 64> stack;
  auto enter = [&](BlockId block) {
    if (seen.Insert(block)) stack.push_back({block, static_cast<uint32_t>(func[block].succs.size())});
  };
  enter(BlockId::kEntry);
  while (!stack.empty()) {
    Edge& top = stack.back();
    if (top.index > 0) {
      enter(func[top.block].succs[--top.index].block);
    } else {
      order.push_back(top.block);
      stack.pop_back();
    }
  }
  std::ranges::reverse(order);
  return order;
}

Dominators::Dominators(const Func& func) : order_(ReversePostorder(func)), nodes_(func.blocks.size()) {
  FindParents(func);
  for (size_t rank = order_.size(); rank-- > 1;)
    nodes_[Parent(order_[rank])].size += nodes_[order_[rank]].size;
  preorder_.resize(order_.size(), BlockId::kEntry);
  Store<BlockId, uint32_t> taken(func.blocks.size(), 1);
  for (BlockId block : std::span(order_).subspan(1)) {
    Node& node = nodes_[block];
    node.first = nodes_[node.parent].first + taken[node.parent];
    node.depth = nodes_[node.parent].depth + 1;
    taken[node.parent] += node.size;
    preorder_[node.first] = block;
  }
}

// The iterative method of Cooper, Harvey and Kennedy, on ranks in reverse postorder.
void Dominators::FindParents(const Func& func) {
  Store<BlockId, uint32_t> ranks = Ranks(func, order_);
  std::vector<uint32_t> parents(order_.size(), kUnreached);
  parents[0] = 0;
  // What the walks for one block have passed lies below their meeting point, so no later one goes that way
  // again.
  std::vector<uint32_t> passed(order_.size());
  uint32_t turn = 0;
  auto meet = [&](uint32_t known, uint32_t from) {
    while (known != from) {
      uint32_t& later = from < known ? known : from;
      if (std::exchange(passed[later], turn) == turn && &later == &from) break;
      later = parents[later];
    }
    return known;
  };
  for (bool again = true; again;) {
    bool changed = false;
    bool has_back_edge = false;
    for (uint32_t rank = 1; rank < order_.size(); ++rank) {
      uint32_t parent = kUnreached;
      ++turn;
      for (Edge pred : func[order_[rank]].preds) {
        uint32_t from = ranks[pred.block];
        if (from == kUnreached) continue;
        has_back_edge |= from >= rank;
        if (parents[from] != kUnreached) parent = parent == kUnreached ? from : meet(parent, from);
      }
      changed |= std::exchange(parents[rank], parent) != parent;
    }
    again = changed && has_back_edge;
  }
  for (uint32_t rank = 1; rank < order_.size(); ++rank) nodes_[order_[rank]].parent = order_[parents[rank]];
}

Loops::Loops(const Func& func, const Dominators& dominators)
    : loops_(1), innermost_(func.blocks.size(), LoopId::kNone) {
  const std::vector<BlockId>& order = dominators.reverse_postorder();
  Store<BlockId, uint32_t> ranks = Ranks(func, order);
  std::vector<BlockId> work;
  for (size_t rank = order.size(); rank-- > 0;) {
    BlockId header = order[rank];
    for (Edge pred : func[header].preds) {
      if (ranks[pred.block] == kUnreached || ranks[pred.block] < rank) continue;
      if (dominators.Dominates(header, pred.block)) {
        work.push_back(pred.block);
      } else {
        irreducible_ = true;
      }
    }
    if (work.empty()) continue;
    innermost_[header] = loops_.Add({header});
    Collect(func, innermost_[header], work);
  }
  for (size_t index = count(); index > 0; --index) {
    Loop& loop = loops_[static_cast<LoopId>(index)];
    loop.depth = loops_[loop.parent].depth + 1;
  }
}

// Walks back from the sources of the back edges to the header, stepping over inner loops whole.
void Loops::Collect(const Func& func, LoopId loop, std::vector<BlockId>& work) {
  while (!work.empty()) {
    BlockId block = work.back();
    work.pop_back();
    LoopId inner = innermost_[block];
    if (inner == LoopId::kNone) {
      innermost_[block] = loop;
    } else {
      while (loops_[inner].parent != LoopId::kNone) inner = loops_[inner].parent;
      if (inner == loop) continue;
      loops_[inner].parent = loop;
      block = loops_[inner].header;
    }
    for (Edge pred : func[block].preds) work.push_back(pred.block);
  }
}

bool Loops::Contains(LoopId loop, BlockId block) const {
  LoopId around = Of(block);
  while (loops_[around].depth > loops_[loop].depth) around = loops_[around].parent;
  return around == loop;
}

}  // namespace goral::ssa
