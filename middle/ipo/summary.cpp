#include "middle/ipo/summary.h"

#include <algorithm>

namespace goral::ipo {

using ssa::Op;

bool Summary::Matches(const ssa::Signature& call) const {
  std::span<const ssa::Part> passed = call.params;
  if (passed.size() == signature.params.size() + 1 && passed.back().place == ssa::Part::Place::kClosure) {
    passed = passed.first(signature.params.size());
  }
  return std::ranges::equal(passed, signature.params) && call.results == signature.results &&
         call.convention == signature.convention;
}

Name FunctionOfFuncValue(const ssa::Value& value) {
  if (value.op != Op::Addr || value.aux != 0) return {};
  std::string_view text = value.symbol().text();
  return text.starts_with(ssa::kFuncValuePrefix) ? Name(text.substr(ssa::kFuncValuePrefix.size())) : Name();
}

bool IsAllocated(const ssa::Func& func, ssa::ValueId address, int flags) {
  if (func[address].op != Op::Result) return false;
  const ssa::Value& source = func[func[address].args[0]];
  return source.op == Op::Alloc && (source.aux & flags) != 0;
}

std::vector<Name> FindCallees(const ssa::Func& func, Callees which) {
  std::vector<Name> callees;
  for (ssa::BlockId block : func.layout) {
    for (ssa::ValueId id : func[block].values) {
      const ssa::Value& value = func[id];
      if (value.op == Op::Call && !func.signatures[value.signature()].borrows) {
        if (which == Callees::kAll) callees.push_back(value.symbol());
      } else if (value.op == Op::Store && IsAllocated(func, value.args[0], ssa::kClosure)) {
        callees.push_back(func[value.args[1]].symbol());
      } else if (Name function = FunctionOfFuncValue(value); !function.empty()) {
        callees.push_back(function);
      }
    }
  }
  for (const ssa::KnownMethod& method : func.known_methods) callees.push_back(method.function);
  for (const ssa::LikelyMethod& method : func.likely_methods) callees.push_back(method.function);
  SortUniquely(callees);
  return callees;
}

void SortUniquely(std::vector<Name>& names) {
  std::ranges::sort(names, ByIdOfName);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace goral::ipo
