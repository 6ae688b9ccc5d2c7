#include "middle/ipo/likely_methods.h"

#include <algorithm>

#include "middle/ipo/inline.h"
#include "middle/ssa/cfg.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/runtime.h"

namespace goral::ipo {

using namespace ssa;  // NOLINT(google-build-using-namespace)

namespace {

std::vector<ValueId> FindGuessableCalls(const Func& func, bool only_in_loops) {
  std::vector<ValueId> calls;
  for (BlockId block : func.layout) {
    std::ranges::copy_if(func[block].values, std::back_inserter(calls), [&](ValueId id) {
      return func[id].op == Op::CallIndirect &&
             std::ranges::count(func.likely_methods, func[id].symbol(), &LikelyMethod::key) != 0 &&
             !IsUnlikely(func, block);
    });
  }
  if (calls.empty() || !only_in_loops) return calls;
  Loops loops(func, Dominators(func));
  std::erase_if(calls, [&](ValueId id) { return loops.Depth(func[id].block) == 0; });
  return calls;
}

bool IsHelper(Name function) {
  for (size_t index = 0; index < Index(Helper::kCount); ++index) {
    if (SymbolOf(static_cast<Helper>(index)) == function) return true;
  }
  return false;
}

}  // namespace

void KeepLikelyMethods(Func& func, FunctionRef<bool(Name)> is_small) {
  if (func.likely_methods.empty()) return;
  std::vector<Name> keys;
  for (ValueId call : FindGuessableCalls(func, CostOf(func) > kLoopBudget))
    keys.push_back(func[call].symbol());
  std::erase_if(func.likely_methods, [&](LikelyMethod method) {
    return std::ranges::count(keys, method.key) == 0 || !is_small(method.function);
  });
}

bool StandsAlone(const Func& func) {
  auto is_plain = [&](ValueId id) {
    const Value& value = func[id];
    if (value.op == Op::Addr) return value.symbol().text().starts_with(kBytesPrefix);
    if (value.op != Op::Call) return value.op != Op::Alloc && value.op != Op::CallIndirect;
    return func.signatures[value.signature()].borrows && IsHelper(value.symbol());
  };
  return std::ranges::all_of(
      func.layout, [&](BlockId block) { return std::ranges::all_of(func[block].values, is_plain); });
}

std::vector<ValueId> GuardLikelyCalls(Func& func, FunctionRef<bool(Name, const Signature&)> suits) {
  if (func.likely_methods.empty() || func.flags.runs_once) return {};
  size_t old_values = func.values.size();
  std::vector<Name> guarded;
  for (ValueId call : FindGuessableCalls(func, true)) {
    guarded.push_back(func[call].symbol());
    for (auto [key, function] : func.likely_methods) {
      if (key == guarded.back() && suits(function, func.signatures[func[call].signature()]))
        call = GuardCall(func, call, function);
    }
  }
  // A caller that inlines this function must not test for them again.
  std::erase_if(func.likely_methods,
                [&](LikelyMethod method) { return std::ranges::count(guarded, method.key) != 0; });
  std::vector<ValueId> direct;
  for (auto id = static_cast<uint32_t>(old_values); id < func.values.size(); ++id) {
    if (func[ValueId{id}].op == Op::Call) direct.push_back(ValueId{id});
  }
  if (!direct.empty()) Cleanup(func);
  return direct;
}

}  // namespace goral::ipo
