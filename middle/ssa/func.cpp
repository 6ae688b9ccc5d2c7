#include "middle/ssa/func.h"

namespace goral::ssa {

Func::Func(const Target& target) : target(&target) {
  values.Add({});
  inlined.Add({});
  locs.Add({});
}

BlockId Func::NewBlock() {
  BlockId id = blocks.Add({});
  layout.push_back(id);
  return id;
}

ValueId Func::NewValue(BlockId block, Op op, Ty ty, std::span<const ValueId> args, LocId loc, int64_t aux,
                       uint32_t sym) {
  return values.Add({op, ty, 0, block, loc, sym, aux, Args(args)});
}

void Func::ReplaceWith(ValueId id, ValueId other) {
  Value& value = values[id];
  value.op = Op::Copy;
  value.aux = 0;
  value.sym = 0;
  value.args.clear();
  value.args.push_back(other);
}

void Func::AddEdge(BlockId from, BlockId to) {
  auto succ = static_cast<uint32_t>(blocks[from].succs.size());
  auto pred = static_cast<uint32_t>(blocks[to].preds.size());
  blocks[from].succs.push_back({to, pred});
  blocks[to].preds.push_back({from, succ});
}

void Func::RemoveEdge(BlockId from, size_t succ) {
  Edge edge = blocks[from].succs[succ];
  Block& to = blocks[edge.block];
  Edge moved = to.preds[edge.index] = to.preds.back();
  blocks[moved.block].succs[moved.index].index = edge.index;
  to.preds.pop_back();
  // A phi that a pass has replaced may lie between the others until the next cleanup.
  for (ValueId id : to.values) {
    Value& phi = values[id];
    if (phi.op != Op::Phi) continue;
    phi.args[edge.index] = phi.args.back();
    phi.args.pop_back();
  }
  auto& succs = blocks[from].succs;
  if (succ + 1 < succs.size()) {
    succs[succ] = succs.back();
    blocks[succs[succ].block].preds[succs[succ].index].index = static_cast<uint32_t>(succ);
  }
  succs.pop_back();
}

void Func::KeepOnlySuccessor(BlockId block, size_t succ) {
  for (size_t index = blocks[block].succs.size(); index-- > 0;) {
    if (index != succ) RemoveEdge(block, index);
  }
  blocks[block].kind = BlockKind::kPlain;
  blocks[block].controls.clear();
  blocks[block].likely = 0;
  blocks[block].aux = 0;
}

void Func::SwapSuccessors(BlockId block) {
  auto& succs = blocks[block].succs;
  std::swap(succs[0], succs[1]);
  for (uint32_t index : {0, 1}) blocks[succs[index].block].preds[succs[index].index].index = index;
  blocks[block].likely = static_cast<int8_t>(-blocks[block].likely);
  blocks[block].leaning = static_cast<int8_t>(-blocks[block].leaning);
}

BlockId Func::SplitEdge(BlockId from, size_t succ) {
  BlockId middle = NewBlock();
  Edge edge = blocks[from].succs[succ];
  blocks[middle].loc = blocks[from].loc;
  blocks[middle].preds.push_back({from, static_cast<uint32_t>(succ)});
  blocks[middle].succs.push_back(edge);
  blocks[from].succs[succ] = {middle, 0};
  blocks[edge.block].preds[edge.index] = {middle, 0};
  return middle;
}

void Func::MoveEnding(BlockId from, BlockId to) {
  Block& source = blocks[from];
  Block& heir = blocks[to];
  heir.kind = std::exchange(source.kind, BlockKind::kPlain);
  heir.likely = std::exchange(source.likely, 0);
  heir.aux = std::exchange(source.aux, 0);
  heir.loc = source.loc;
  heir.controls = std::move(source.controls);
  heir.succs = std::move(source.succs);
  for (Edge edge : heir.succs) blocks[edge.block].preds[edge.index].block = to;
}

}  // namespace goral::ssa
