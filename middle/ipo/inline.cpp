#include "middle/ipo/inline.h"

#include <algorithm>
#include <optional>

#include "middle/ipo/devirtualize.h"
#include "middle/ipo/splice.h"
#include "middle/ssa/cfg.h"
#include "middle/ssa/cleanup.h"

namespace goral::ipo {
namespace {

using namespace ssa;  // NOLINT(google-build-using-namespace)

// Budgets: the highest cost of a callee, by the kind of call site.
constexpr int kColdBudget = 8;  // No larger than the call.
constexpr int kPlainBudget = 36;
constexpr int kLoopBudget = 90;
constexpr int kFuncArgumentBudget = 160;  // The callee calls a func value that the site knows.
constexpr int kClosureBudget = 400;       // The only call of a function literal.

// Past this many values, a caller takes only what costs nothing.
constexpr size_t kLargeCaller = 20000;
constexpr int kMaxRounds = 5;

int CostOf(const Func& func, const Value& value) {
  if (value.op >= Op::Const8 && value.op <= Op::ConstNil) return 0;
  switch (value.op) {
    case Op::Phi:
    case Op::InitMem:
    case Op::Arg:
    case Op::Result:
    case Op::OffPtr:
    case Op::AddPtr:
    case Op::SlotAddr:
    case Op::CheckNil:
    case Op::Escape:
    case Op::KeepAlive:
    case Op::PtrToInt:
    case Op::IntToPtr:
    case Op::GetG:
    case Op::Not: return 0;
    case Op::VarDef: return static_cast<int>(LayoutOf(func.slots[value.slot()].layout).size / 64);
    case Op::Alloc:
      return 3 + static_cast<int>(std::min(LayoutOf(value.layout()).size, kMaxStackObject) / 256);
    case Op::Move:
    case Op::Zero:
    case Op::Check:
    case Op::CheckBounds: return 2;
    case Op::AllocArray:
    case Op::Call:
    case Op::CallIndirect: return 4 + static_cast<int>(value.args.size());
    default: return 1;
  }
}

bool IsKnownFunc(const Func& func, ValueId id) {
  return IsAllocated(func, id, kClosure) || !FunctionOfFuncValue(func[id]).empty();
}

class Planner {
 public:
  Planner(const Func& func, SummaryLookup lookup) : func_(func), lookup_(lookup), size_(func.values.size()) {}

  std::unordered_map<ValueId, const Func*> Choose(std::span<const ValueId> calls) {
    std::unordered_map<Name, int> closure_calls;
    for (ValueId id : calls) {
      if (CallsClosure(func_[id])) ++closure_calls[func_[id].symbol()];
    }
    std::unordered_map<ValueId, const Func*> chosen;
    for (ValueId id : calls) {
      const Value& call = func_[id];
      const Signature& signature = func_.signatures[call.signature()];
      const Summary* callee = signature.borrows ? nullptr : lookup_(call.symbol());
      if (callee == nullptr || callee->body == nullptr || !callee->Matches(signature)) continue;
      bool is_only_call = CallsClosure(call) && closure_calls[call.symbol()] == 1;
      if (!IsWorthIt(call, *callee, is_only_call)) continue;
      chosen[id] = callee->body;
      size_ += callee->cost;
    }
    return chosen;
  }

 private:
  bool CallsClosure(const Value& call) const {
    const std::vector<Part>& params = func_.signatures[call.signature()].params;
    return !params.empty() && params.back().place == Part::Place::kClosure;
  }

  bool IsWorthIt(const Value& call, const Summary& callee, bool is_only_call) {
    int cost = callee.cost - static_cast<int>(call.args.size());
    if (cost <= kColdBudget) return true;
    if (size_ > kLargeCaller || func_[call.block].kind == BlockKind::kExit) return false;
    if (is_only_call) return cost <= kClosureBudget;
    if (callee.takes_func &&
        std::ranges::any_of(call.args, [&](ValueId arg) { return IsKnownFunc(func_, arg); })) {
      return cost <= kFuncArgumentBudget;
    }
    if (cost <= kPlainBudget && !func_.flags.runs_once) return true;
    if (cost > kLoopBudget) return false;
    if (!loops_) loops_.emplace(func_, Dominators(func_));
    return loops_->Depth(call.block) > 0;
  }

  const Func& func_;
  SummaryLookup lookup_;
  size_t size_;
  std::optional<Loops> loops_;
};

std::vector<ValueId> FindOps(const Func& func, Op op) {
  std::vector<ValueId> found;
  for (BlockId block : func.layout) {
    std::ranges::copy_if(func[block].values, std::back_inserter(found),
                         [&](ValueId id) { return func[id].op == op; });
  }
  return found;
}

}  // namespace

int CostOf(const Func& func) {
  int cost = 0;
  for (BlockId block : func.layout) {
    cost += static_cast<int>(func[block].succs.size() / 2);
    for (ValueId id : func[block].values) cost += CostOf(func, func[id]);
  }
  return cost;
}

void OfferForInlining(const Func& func, Summary& summary) {
  if (func.flags.noinline || func.flags.runs_once || func[BlockId::kEntry].kind == BlockKind::kRecover)
    return;
  summary.cost = CostOf(func);
  for (ValueId call : FindOps(func, Op::CallIndirect)) {
    const Value& code = func[func[call].args[0]];
    summary.takes_func |= code.op == Op::Load && func[call].symbol().empty();
  }
  summary.takes_func |= std::ranges::any_of(FindOps(func, Op::Alloc),
                                            [&](ValueId id) { return (func[id].aux & kClosure) != 0; });
  bool is_literal =
      !func.signature.params.empty() && func.signature.params.back().place == Part::Place::kClosure;
  int budget = is_literal ? kClosureBudget : summary.takes_func ? kFuncArgumentBudget : kLoopBudget;
  if (summary.cost - std::ssize(func.signature.params) <= budget) summary.body = &func;
}

void InlineCalls(Func& func, SummaryLookup lookup, FunctionRef<void()> simplify) {
  if (!FindOps(func, Op::CallIndirect).empty() && !Devirtualize(func).empty()) Cleanup(func);
  std::vector<ValueId> calls = FindOps(func, Op::Call);
  for (int round = 0; round < kMaxRounds && !calls.empty(); ++round) {
    auto chosen = Planner(func, lookup).Choose(calls);
    if (chosen.empty()) return;
    Splice(func, chosen);
    Cleanup(func);
    calls = Devirtualize(func);
    simplify();
    if (FindOps(func, Op::CallIndirect).empty() && calls.empty()) return;
    // Promotion may have brought more func values to light.
    std::ranges::copy(Devirtualize(func), std::back_inserter(calls));
    Cleanup(func);
    std::vector<ValueId> remaining = FindOps(func, Op::Call);
    std::ranges::sort(calls);
    std::erase_if(remaining, [&](ValueId id) { return !std::ranges::binary_search(calls, id); });
    calls = std::move(remaining);
  }
}

}  // namespace goral::ipo
