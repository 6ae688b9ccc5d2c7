#include "middle/ipo/devirtualize.h"

#include <map>

#include "middle/ipo/summary.h"
#include "middle/ssa/cfg.h"

namespace goral::ipo {

using ssa::Op;
using ssa::ValueId;

std::vector<ValueId> Devirtualize(ssa::Func& func) {
  std::map<std::pair<ValueId, int64_t>, ValueId> stored;
  std::vector<ValueId> calls;
  for (ssa::BlockId block : ssa::ReversePostorder(func)) {
    for (ValueId id : func[block].values) {
      ssa::Value& value = func[id];
      if (value.op == Op::Store) {
        auto [base, offset] = SplitAddress(func, value.args[0]);
        if (IsAllocated(func, base, ssa::kClosure | ssa::kBox))
          stored.try_emplace({base, offset}, value.args[1]);
      } else if (value.op == Op::Load) {
        auto [base, offset] = SplitAddress(func, value.args[0]);
        if (auto known = stored.find({base, offset}); known != stored.end()) {
          if (func[known->second].ty == value.ty) func.ReplaceWith(id, known->second);
        } else if (offset == 0 && value.ty == ssa::Ty::kPtr) {
          Name function = FunctionOfFuncValue(func[base]);
          if (!function.empty()) value = {Op::Addr, value.ty, 0, block, value.loc, function.id()};
        }
      } else if (value.op == Op::CallIndirect &&
                 func.signatures[value.signature()].convention == ssa::Convention::kGo) {
        const ssa::Value& code = func[func.SkipCopies(value.args[0])];
        if (code.op != Op::Addr || code.aux != 0) continue;
        value.op = Op::Call;
        value.sym = code.sym;
        value.args = ssa::Args(std::span(value.args).subspan(1));
        calls.push_back(id);
      }
    }
  }
  return calls;
}

}  // namespace goral::ipo
