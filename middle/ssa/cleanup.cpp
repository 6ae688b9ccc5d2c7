#include "middle/ssa/cleanup.h"

#include <algorithm>
#include <memory>

namespace goral::ssa {
namespace {

// Follows copies, and shortens the chain for the next caller.
ValueId Resolve(Func& func, ValueId id) {
  ValueId source = func.SkipCopies(id);
  while (id != source) id = std::exchange(func[id].args[0], source);
  return source;
}

// The one value besides itself that the phi merges, if there is just one.
ValueId OnlyInput(Func& func, ValueId phi) {
  ValueId only = ValueId::kNone;
  for (ValueId& arg : func[phi].args) {
    arg = Resolve(func, arg);
    if (arg == phi || arg == only) continue;
    if (only != ValueId::kNone) return ValueId::kNone;
    only = arg;
  }
  return only;
}

// Leaves in the list those that stay.
void ReplaceNeedlessPhis(Func& func, std::vector<ValueId>& phis) {
  auto replace = [&](ValueId phi) {
    ValueId only = OnlyInput(func, phi);
    if (only != ValueId::kNone) func.ReplaceWith(phi, only);
    return only != ValueId::kNone;
  };
  // Alternating the direction lets long chains of phis collapse in few rounds.
  while (std::erase_if(phis, replace) > 0) std::ranges::reverse(phis);
}

bool IsRoot(const Value& value) {
  int has_effect = int{value.ty == Ty::kMem} | int{value.ty == Ty::kVoid};
  return (has_effect & int{value.op != Op::Phi} & int{value.op != Op::Copy} & int{value.op != Op::Invalid}) !=
         0;
}

bool HasPhis(const Func& func, BlockId block) {
  return !func[block].values.empty() && func[func[block].values[0]].op == Op::Phi;
}

// Lets the only predecessor of an empty plain block jump to its successor.
bool SkipBlock(Func& func, BlockId id) {
  Block& block = func[id];
  if (block.kind != BlockKind::kPlain || !block.values.empty() || block.preds.size() != 1) return false;
  Edge from = block.preds[0];
  Edge to = block.succs[0];
  if (func[from.block].kind == BlockKind::kRecover) return false;
  func[from.block].succs[from.index] = to;
  func[to.block].preds[to.index] = from;
  block.preds.clear();
  block.succs.clear();
  return true;
}

// Whether both ways out of a branch lead to the same block with the same phi arguments.
bool IsNeedlessBranch(const Func& func, const Block& block) {
  if (block.kind != BlockKind::kIf || block.succs[0].block != block.succs[1].block) return false;
  return std::ranges::all_of(func[block.succs[0].block].values, [&](ValueId id) {
    const Value& phi = func[id];
    return phi.op != Op::Phi || phi.args[block.succs[0].index] == phi.args[block.succs[1].index];
  });
}

}  // namespace

void RemoveUnreachableBlocks(Func& func) {
  IdSet<BlockId> reached(func.blocks.size());
  std::vector<BlockId> work;
  work.reserve(func.layout.size());
  work.push_back(BlockId::kEntry);
  reached.Insert(BlockId::kEntry);
  for (size_t next = 0; next < work.size(); ++next) {
    for (Edge succ : func[work[next]].succs) {
      if (reached.Insert(succ.block)) work.push_back(succ.block);
    }
  }
  if (work.size() == func.layout.size()) return;
  for (BlockId block : func.layout) {
    if (!reached.Contains(block)) func[block].values.clear();
  }
  std::erase_if(func.layout, [&](BlockId block) {
    if (reached.Contains(block)) return false;
    while (!func[block].succs.empty()) func.RemoveEdge(block, func[block].succs.size() - 1);
    return true;
  });
}

void RemoveCopies(Func& func) {
  std::vector<ValueId> phis;
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      if (func[id].op == Op::Phi) phis.push_back(id);
    }
  }
  ReplaceNeedlessPhis(func, phis);
  auto skip_copies = [&](Args& args) {
    for (ValueId& arg : args) {
      if (func[arg].op == Op::Copy) arg = Resolve(func, arg);
    }
  };
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) skip_copies(func[id].args);
    skip_copies(func[block].controls);
  }
}

// It runs some twenty times for each function, and branches that depend on the values would take most of its
// time.
void RemoveDeadValues(Func& func) {
  // Use counts would miss a cycle of phis that only feed each other, so mark from the roots.
  enum Mark : uint8_t { kDead, kLive, kLivePhi };
  Store<ValueId, Mark> marks(func.values.size());
  marks[ValueId::kNone] = kLive;
  auto work = std::make_unique_for_overwrite<ValueId[]>(func.values.size() + 1);
  size_t marked = 0;
  std::vector<ValueId> phis;
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      const Value& value = func[id];
      if (value.op == Op::Phi) phis.push_back(id);
      bool is_root = IsRoot(value);
      marks[id] = static_cast<Mark>(is_root);
      work[marked] = id;
      marked += static_cast<size_t>(is_root);
    }
  }
  ReplaceNeedlessPhis(func, phis);
  const Value* values = &func[ValueId::kNone];
  auto mark = [&](Args& args) {
    constexpr uint32_t kUsual = 3;  // There is room for so many, and those that are absent count as kNone.
    ValueId* all = args.data();
    auto size = static_cast<uint32_t>(args.size());
    auto mark_one = [&](uint32_t at) {
      auto arg = static_cast<ValueId>(Index(all[at]) & -static_cast<uint32_t>(at < size));
      if (values[Index(arg)].op == Op::Copy) [[unlikely]]
        arg = all[at] = Resolve(func, arg);
      work[marked] = arg;
      marked += kLive - std::exchange(marks[arg], kLive);
    };
#pragma GCC unroll 3
    for (uint32_t at = 0; at < kUsual; ++at) mark_one(at);
    for (uint32_t at = kUsual; at < size; ++at) mark_one(at);
  };
  for (BlockId block : func.layout) mark(func[block].controls);
  for (size_t next = 0; next < marked; ++next) mark(func[work[next]].args);
  for (ValueId phi : phis) marks[phi] = marks[phi] == kDead ? kDead : kLivePhi;
  for (BlockId block : func.layout) {
    std::vector<ValueId>& list = func[block].values;
    size_t kept = 0;
    size_t kept_phis = 0;
    for (ValueId id : list) {
      list[kept] = id;
      if (marks[id] == kLivePhi && kept_phis++ != kept)
        std::rotate(&list[kept_phis - 1], &list[kept], &list[kept] + 1);
      kept += marks[id] != kDead ? 1 : 0;
    }
    list.resize(kept);
  }
}

void MergeBlocks(Func& func) {
  IdSet<BlockId> gone(func.blocks.size());
  for (BlockId id : func.layout) {
    if (SkipBlock(func, id)) gone.Insert(id);
  }
  for (BlockId id : func.layout) {
    if (gone.Contains(id)) continue;
    Block& block = func[id];
    while (true) {
      if (IsNeedlessBranch(func, block)) func.KeepOnlySuccessor(id, 0);
      if (block.kind != BlockKind::kPlain) break;
      BlockId next = block.succs[0].block;
      if (next == id || func[next].preds.size() != 1 || HasPhis(func, next)) break;
      for (ValueId value : func[next].values) func[value].block = id;
      block.values.insert(block.values.end(), func[next].values.begin(), func[next].values.end());
      func[next].values.clear();
      func[next].preds.clear();
      func.MoveEnding(next, id);
      gone.Insert(next);
    }
  }
  std::erase_if(func.layout, [&](BlockId id) { return gone.Contains(id); });
}

void Cleanup(Func& func) {
  RemoveUnreachableBlocks(func);
  RemoveDeadValues(func);
  MergeBlocks(func);
}

Store<ValueId, uint32_t> CountUses(const Func& func) {
  Store<ValueId, uint32_t> uses(func.values.size());
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      for (ValueId arg : func[id].args) ++uses[arg];
    }
    for (ValueId control : func[block].controls) ++uses[control];
  }
  return uses;
}

}  // namespace goral::ssa
