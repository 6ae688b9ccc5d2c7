#include "middle/ssa/bypass.h"

#include <algorithm>

namespace goral::ssa {

Bypass::Bypass(Func& func, ValueId call)
    : func_(func),
      id_(call),
      call_(func[call]),
      current_(call_.block),
      calling_(func.NewBlock()),
      after_(func.NewBlock()) {
  func.MoveEnding(current_, after_);
  std::vector<ValueId>& values = func[current_].values;
  auto at = std::ranges::find(values, call);
  func[after_].values.assign(at, values.end());
  values.erase(at, values.end());
  for (ValueId id : func[after_].values) func[id].block = after_;
}

ValueId Bypass::Add(Op op, Ty ty, const Args& args, int64_t aux, uint32_t sym) {
  return func_[current_].values.emplace_back(func_.NewValue(current_, op, ty, args, call_.loc, aux, sym));
}

void Bypass::Branch(ValueId condition) {
  BlockId test = std::exchange(current_, func_.NewBlock());
  func_[test].kind = BlockKind::kIf;
  func_[test].loc = func_[current_].loc = func_[calling_].loc = call_.loc;
  func_[test].controls = {condition};
  for (BlockId way : {current_, calling_}) {
    func_.AddEdge(test, way);
    func_.AddEdge(way, after_);
  }
}

// The call and its results become the phis, so their users stay as they are.
ValueId Bypass::Join(const Args& results, ValueId memory) {
  current_ = calling_;
  ValueId call = Add(call_.op, call_.ty, call_.args, call_.aux, call_.sym);
  for (ValueId id : func_[after_].values) {
    const Value old = func_[id];
    if (id != id_ && old.op != Op::Result) break;
    Args inputs = id == id_ ? Args{memory, call}
                            : Args{results[old.aux], Add(old.op, old.ty, {call}, old.aux, old.sym)};
    func_[id] = {.op = Op::Phi, .ty = old.ty, .block = after_, .loc = call_.loc, .args = inputs};
  }
  return call;
}

}  // namespace goral::ssa
