#include "middle/ipo/devirtualize.h"

#include <algorithm>
#include <map>

#include "middle/ipo/summary.h"
#include "middle/ssa/cfg.h"

namespace goral::ipo {

using ssa::Op;
using ssa::ValueId;

namespace {

Name MethodAt(const ssa::Func& func, const ssa::Value& base, int64_t offset) {
  if (base.op != Op::Addr) return {};
  for (const ssa::KnownMethod& method : func.known_methods) {
    if (method.itab == base.symbol() && method.offset == base.aux + offset) return method.function;
  }
  return {};
}

bool IsItab(const ssa::Value& value) {
  return value.op == Op::Addr && value.symbol().text().starts_with(ssa::kItabPrefix);
}

}  // namespace

std::vector<Name> FindUsefulItabs(const ssa::Func& func) {
  // A larger constructor is not inlined, and its methods would be translated for nothing.
  constexpr size_t kMostConstructorBlocks = 3;
  std::vector<Name> itabs;
  auto note = [&](const ssa::Value& value) {
    if (IsItab(value) && std::ranges::find(itabs, value.symbol()) == itabs.end())
      itabs.push_back(value.symbol());
  };
  for (ssa::BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      if (func[id].op != Op::CallIndirect) continue;
      const ssa::Value& code = func[func[id].args[0]];
      if (code.op == Op::Load) note(func[SplitAddress(func, code.args[0]).base]);
    }
    if (func[block].kind != ssa::BlockKind::kReturn || func.layout.size() > kMostConstructorBlocks) continue;
    for (ValueId result : func[block].controls) note(func[result]);
  }
  return itabs;
}

std::vector<ValueId> Devirtualize(ssa::Func& func) {
  std::map<std::pair<ValueId, int64_t>, ValueId> stored;
  std::vector<ValueId> calls;
  for (ssa::BlockId block : ssa::ReversePostorder(func)) {
    for (ValueId id : func[block].values) {
      ssa::Value& value = func[id];
      if (value.op == Op::Store) {
        auto [base, offset] = SplitAddress(func, value.args[0]);
        if (IsAllocated(func, base, ssa::kClosure)) stored.try_emplace({base, offset}, value.args[1]);
      } else if (value.op == Op::Load) {
        auto [base, offset] = SplitAddress(func, value.args[0]);
        if (auto known = stored.find({base, offset}); known != stored.end()) {
          if (func[known->second].ty == value.ty) func.ReplaceWith(id, known->second);
        } else if (value.ty == ssa::Ty::kPtr) {
          Name function = MethodAt(func, func[base], offset);
          if (function.empty() && offset == 0) function = FunctionOfFuncValue(func[base]);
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
