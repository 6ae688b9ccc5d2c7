#include "middle/opt/duplicate.h"

#include <optional>

#include "middle/ssa/cleanup.h"
#include "middle/ssa/variables.h"

namespace goral::opt {

using namespace ssa;

BlockId Duplicator::CopyFor(BlockId block, size_t pred) {
  Edge from = func_[block].preds[pred];
  BlockId copy = func_.SplitEdge(from.block, from.index);
  size_t first = versions_.size();
  auto use_copies = [&](Args& args) {
    for (ValueId& arg : args) {
      for (size_t index = first; index < versions_.size(); ++index) {
        if (versions_[index].original == arg) arg = versions_[index].copy;
      }
    }
  };
  for (ValueId id : func_[block].values) {
    Value value = func_[id];
    value.block = copy;
    // A phi stays one, since its input is what reaches the end of the predecessor.
    if (value.op == Op::Phi) {
      value.args = {value.args[pred]};
    } else {
      use_copies(value.args);
    }
    versions_.push_back({id, func_.values.Add(std::move(value))});
    func_[copy].values.push_back(versions_.back().copy);
  }

  func_.RemoveEdge(copy, 0);
  const Block& source = func_[block];
  Block& target = func_[copy];
  target.kind = source.kind;
  target.likely = source.likely;
  target.loc = source.loc;
  target.controls = source.controls;
  use_copies(target.controls);
  for (Edge succ : source.succs) {
    func_.AddEdge(copy, succ.block);
    for (ValueId id : func_[succ.block].values) {
      Value& phi = func_[id];
      if (phi.op == Op::Phi) phi.args.push_back(phi.args[succ.index]);
    }
  }
  return copy;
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
  auto reaching = [&](ValueId id, BlockId at) {
    return variable_of[id] ? variables.Read(at, *variable_of[id]) : id;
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
  Cleanup(func_);
}

}  // namespace goral::opt
