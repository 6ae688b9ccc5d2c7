#include "middle/opt/duplicate.h"

#include <algorithm>
#include <optional>

#include "middle/ssa/cleanup.h"
#include "middle/ssa/variables.h"

namespace goral::opt {

using namespace ssa;

// The copies name the original values until Finish.
BlockId Duplicator::CopyFor(std::span<const BlockId> region, size_t pred) {
  Edge from = func_[region[0]].preds[pred];
  SmallVector<BlockId, 8> copies{func_.SplitEdge(from.block, from.index)};
  while (copies.size() < region.size()) copies.push_back(func_.NewBlock());
  for (size_t index = 0; index < region.size(); ++index) {
    for (ValueId id : func_[region[index]].values) {
      Value value = func_[id];
      value.block = copies[index];
      // A phi of the first block stays one, since its input is what reaches the end of the predecessor.
      if (value.op == Op::Phi) value.args = index == 0 ? Args{value.args[pred]} : Args{};
      versions_.push_back({id, func_.values.Add(std::move(value))});
      func_[copies[index]].values.push_back(versions_.back().copy);
    }
  }

  func_.RemoveEdge(copies[0], 0);
  for (size_t index = 0; index < region.size(); ++index) {
    const Block& source = func_[region[index]];
    Block& copy = func_[copies[index]];
    copy.kind = source.kind;
    copy.likely = source.likely;
    copy.loc = source.loc;
    copy.controls = source.controls;
    for (Edge succ : source.succs) {
      auto inner = std::find(region.begin() + 1, region.end(), succ.block);
      BlockId to = inner == region.end() ? succ.block : copies[inner - region.begin()];
      func_.AddEdge(copies[index], to);
      for (size_t at = 0; at < func_[to].values.size(); ++at) {
        const Value& phi = func_[func_[succ.block].values[at]];
        if (phi.op == Op::Phi) func_[func_[to].values[at]].args.push_back(ValueId{phi.args[succ.index]});
      }
    }
  }
  return copies[0];
}

void Duplicator::Finish() {
  if (versions_.empty()) return;
  RemoveUnreachableBlocks(func_);
  Variables variables(func_);
  Store<ValueId, std::optional<VariableId>> variable_of(func_.values.size());
  for (auto [original, copy] : versions_) {
    std::optional<VariableId>& variable = variable_of[original];
    if (!variable) {
      variable = variables.Add(func_[original].ty);
      variables.Assign(func_[original].block, *variable, original);
    }
    variables.Assign(func_[copy].block, *variable, copy);
  }
  for (BlockId block : func_.layout) variables.Seal(block);
  // Reading adds values, so no reference to one is held across it.
  std::vector<ValueId> constants;
  auto reaching = [&](ValueId id, BlockId at) {
    if (!variable_of[id]) return id;
    if (!IsConst(func_[id].op) || func_[id].block == at) return variables.Read(at, *variable_of[id]);
    // A phi of its versions would hide that it is a constant.
    return constants.emplace_back(
        func_.NewValue(at, func_[id].op, func_[id].ty, {}, func_[at].loc, func_[id].aux));
  };
  for (BlockId block : func_.layout) {
    for (ValueId id : func_[block].values) {
      for (size_t index = 0; index < func_[id].args.size(); ++index) {
        BlockId at = func_[id].op == Op::Phi ? func_[block].preds[index].block : block;
        ValueId version = reaching(func_[id].args[index], at);
        func_[id].args[index] = version;
      }
    }
    for (ValueId& control : func_[block].controls) control = reaching(control, block);
  }
  variables.Finish();
  for (ValueId id : constants) {
    std::vector<ValueId>& values = func_[func_[id].block].values;
    values.insert(std::ranges::find_if(values, [&](ValueId other) { return func_[other].op != Op::Phi; }),
                  id);
  }
  FollowVersions(
      func_, [&](ValueId id) { return Index(id) < variable_of.size() && variable_of[id]; },
      [&](ValueId id, BlockId at) { return variables.Peek(at, *variable_of[id]); });
  Cleanup(func_);
}

}  // namespace goral::opt
