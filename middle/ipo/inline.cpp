#include "middle/ipo/inline.h"

#include <algorithm>
#include <optional>

#include "middle/ipo/devirtualize.h"
#include "middle/ipo/likely_methods.h"
#include "middle/ipo/splice.h"
#include "middle/ssa/cfg.h"
#include "middle/ssa/cleanup.h"

namespace goral::ipo {
namespace {

using namespace ssa;  // NOLINT(google-build-using-namespace)

// Budgets: the highest cost of a callee, by the kind of call site.
constexpr int kColdBudget = 8;  // No larger than the call.
constexpr int kPlainBudget = 36;
constexpr int kGuessBudget = 48;  // A call in a loop may reach this method, or another.
constexpr int kConstructorBudget = 64;
constexpr int kClosureBudget = 400;  // The only call of a function literal.
constexpr int kHotBudget = 600;      // A profile shows that the call is hot.

// Past this many values, a caller takes only what costs nothing.
constexpr size_t kLargeCaller = 20000;
constexpr int kMaxRounds = 5;

int CostOf(const Func& func, const Value& value) {
  if (IsConst(value.op)) return 0;
  switch (value.op) {
    case Op::Phi:
    case Op::InitMem:
    case Op::Arg:
    case Op::Result:
    case Op::OffPtr:
    case Op::AddPtr:
    case Op::SlotAddr:
    case Op::CheckNil:
    case Op::WithinCapacity:
    case Op::Escape:
    case Op::Watch:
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

// The runtime's frames and allocations must not depend on a profile.
bool MayFollowProfile(const Func& func) { return !func.flags.in_runtime && !func.flags.nosplit; }

// A signal may move a goroutine to another thread anywhere outside the runtime, and in its pure functions, so
// code that finds its thread through the goroutine register must stay out of those.
bool MayMoveInto(const Func& caller, const Summary& callee) {
  return !callee.finds_thread || (caller.flags.in_runtime && !caller.flags.pure) ||
         caller.target->single_threaded;
}

std::vector<ValueId> FindOps(const Func& func, Op op) {
  std::vector<ValueId> found;
  for (BlockId block : func.layout) {
    std::ranges::copy_if(func[block].values, std::back_inserter(found),
                         [&](ValueId id) { return func[id].op == op; });
  }
  return found;
}

// Inlining such a function may keep the allocation off the heap, which tests count even on rare paths.
bool MayReturnItsAllocation(const Func& func) {
  return std::ranges::count(func.signature.results, Ty::kPtr, &Part::ty) > 0 &&
         !(FindOps(func, Op::Alloc).empty() && FindOps(func, Op::AllocArray).empty());
}

class Planner {
 public:
  Planner(const Func& func, SummaryLookup lookup, const InlineOptions& options)
      : func_(func),
        lookup_(lookup),
        options_(options),
        size_(func.values.size() - func.tracking.loose_values) {}

  std::unordered_map<ValueId, const Summary*> Choose(std::span<const ValueId> calls) {
    std::unordered_map<Name, int> closure_calls;
    for (ValueId id : calls) {
      if (CallsClosure(func_[id])) ++closure_calls[func_[id].symbol()];
    }
    std::unordered_map<ValueId, const Summary*> chosen;
    for (ValueId id : calls) {
      const Value& call = func_[id];
      const Signature& signature = func_.signatures[call.signature()];
      const Summary* callee = signature.borrows ? nullptr : lookup_(call.symbol());
      if (callee == nullptr || callee->body == nullptr || !callee->Matches(signature)) continue;
      if (!MayMoveInto(func_, *callee)) continue;
      bool is_only_call = CallsClosure(call) && closure_calls[call.symbol()] == 1;
      int allowance = static_cast<int>(call.args.size());
      if (int budget = Budget(call, *callee, is_only_call) + allowance; callee->cost > budget) {
        if (options_.log != nullptr)
          options_.log->refusals.push_back({call.loc, callee->body->display_name, callee->cost, budget});
        continue;
      }
      chosen[id] = callee;
      if (options_.inlined != nullptr) options_.inlined->push_back(call.symbol());
      size_ += callee->cost;
    }
    return chosen;
  }

 private:
  bool CallsClosure(const Value& call) const {
    const std::vector<Part>& params = func_.signatures[call.signature()].params;
    return !params.empty() && params.back().place == Part::Place::kClosure;
  }

  bool IsHot(const Value& call, const Func& callee) const {
    const Profile* profile = options_.profile;
    if (profile == nullptr || !MayFollowProfile(func_) || !MayFollowProfile(callee)) return false;
    // Profiles leave wrappers out.
    return std::ranges::any_of(
        profile->At(Profile::PlaceOf(func_, call.loc)).callees, [&](const Profile::Callee& seen) {
          return profile->IsHot(seen) && (seen.function == callee.display_name || callee.flags.wrapper);
        });
  }

  // It may give less than the site allows if that is enough for the callee.
  int Budget(const Value& call, const Summary& callee, bool is_only_call) {
    int cost = callee.cost - static_cast<int>(call.args.size());
    if (cost <= kColdBudget || size_ > kLargeCaller || func_[call.block].kind == BlockKind::kExit)
      return kColdBudget;
    if (IsHot(call, *callee.body)) return kHotBudget;
    if (is_only_call) return kClosureBudget;
    if (!func_.flags.in_runtime && !callee.takes_func && IsUnlikely(func_, call.block) &&
        !callee.may_return_new)
      return kColdBudget;
    if (callee.takes_func &&
        std::ranges::any_of(call.args, [&](ValueId arg) { return IsKnownFunc(func_, arg); })) {
      return kFuncArgumentBudget;
    }
    // Beside the many calls that it makes, one more hardly counts.
    if (callee.calls_in_loop) return kColdBudget;
    int outside_loops = func_.flags.runs_once ? kColdBudget
                        : callee.constructs   ? kConstructorBudget
                                              : kPlainBudget;
    if (cost <= outside_loops || (func_.flags.compact && func_.flags.in_runtime)) return outside_loops;
    if (!loops_) loops_.emplace(func_, Dominators(func_));
    return loops_->Depth(call.block) > 0 ? kLoopBudget : outside_loops;
  }

  const Func& func_;
  SummaryLookup lookup_;
  const InlineOptions& options_;
  size_t size_;
  std::optional<Loops> loops_;
};

// Whether the pointer may be into an object of a fixed size that the function makes. A call may hand it on.
bool MayBeNew(const Func& func, ValueId id, int depth) {
  const Value& value = func[id];
  if (value.op == Op::Alloc) return (value.aux & kOptional) == 0 && (value.aux & kBox) == 0;
  if (value.op == Op::AllocArray) return IsIntConst(func[value.args[0]].op);
  if (value.op == Op::Result) return MayBeNew(func, value.args[0], depth);
  bool hands_on =
      value.op == Op::Phi || value.op == Op::OffPtr || value.op == Op::AddPtr || value.op == Op::Call;
  return hands_on && depth > 0 && std::ranges::any_of(value.args, [&](ValueId arg) {
           return func[arg].ty == Ty::kPtr && MayBeNew(func, arg, depth - 1);
         });
}

bool Constructs(const Func& func) {
  constexpr int kDepth = 3;
  return std::ranges::any_of(func.layout, [&](BlockId block) {
    return func[block].kind == BlockKind::kReturn &&
           std::ranges::any_of(func[block].controls, [&](ValueId id) {
             return func[id].ty == Ty::kPtr && MayBeNew(func, id, kDepth);
           });
  });
}

// Whether some loop makes a call in each iteration.
bool CallsInLoop(const Func& func) {
  if (func.layout.size() < 3) return false;
  std::vector<ValueId> calls = FindOps(func, Op::Call);
  std::ranges::copy(FindOps(func, Op::CallIndirect), std::back_inserter(calls));
  if (calls.empty()) return false;
  Dominators dominators(func);
  Loops loops(func, dominators);
  return std::ranges::any_of(calls, [&](ValueId call) {
    LoopId loop = loops.Of(func[call].block);
    return loop != LoopId::kNone && std::ranges::all_of(func[loops[loop].header].preds, [&](Edge pred) {
             return !loops.Contains(loop, pred.block) || dominators.Dominates(func[call].block, pred.block);
           });
  });
}

// A test only pays if the direct call is then inlined.
bool GuardCalls(Func& func, SummaryLookup lookup, const InlineOptions& options) {
  std::unordered_map<ValueId, ValueId> moved;
  for (const Guess& guess : MayFollowProfile(func) ? options.guesses : std::span<const Guess>()) {
    ValueId call = moved.contains(guess.call) ? moved[guess.call] : guess.call;
    const Summary* callee = lookup(guess.function);
    if (func[call].op != Op::CallIndirect || callee == nullptr || callee->body == nullptr ||
        !callee->Matches(func.signatures[func[call].signature()]))
      continue;
    if (options.log != nullptr) options.log->direct.push_back({func[call].loc, guess.function, true});
    moved[guess.call] = GuardCall(func, call, guess.function);
  }
  return !moved.empty();
}

std::vector<ValueId> DevirtualizeAndLog(Func& func, const InlineOptions& options) {
  std::vector<ValueId> made = Devirtualize(func);
  for (ValueId id : made) {
    if (options.log != nullptr) options.log->direct.push_back({func[id].loc, func[id].symbol(), false});
  }
  return made;
}

void InlineInRounds(Func& func, std::vector<ValueId> calls, SummaryLookup lookup,
                    FunctionRef<void()> simplify, const InlineOptions& options) {
  for (int round = 0; round < kMaxRounds && !calls.empty(); ++round) {
    auto chosen = Planner(func, lookup, options).Choose(calls);
    if (chosen.empty()) return;
    size_t old_values = func.values.size();
    Splice(func, chosen);
    Cleanup(func);
    calls = DevirtualizeAndLog(func, options);
    if (!calls.empty()) Cleanup(func);
    // A wrapper's call has a place in the profile only once the wrapper is inlined.
    for (ValueId id : options.profile != nullptr ? FindOps(func, Op::Call) : std::vector<ValueId>()) {
      if (Index(id) >= old_values && func.inlined[func.locs[func[id].loc].inlined].wrapper)
        calls.push_back(id);
    }
    simplify();
    if (FindOps(func, Op::CallIndirect).empty() && calls.empty()) return;
    // Promotion may have brought more func values to light.
    std::vector<ValueId> further = DevirtualizeAndLog(func, options);
    if (!further.empty()) Cleanup(func);
    calls.insert(calls.end(), further.begin(), further.end());
    std::vector<ValueId> remaining = FindOps(func, Op::Call);
    std::ranges::sort(calls);
    std::erase_if(remaining, [&](ValueId id) { return !std::ranges::binary_search(calls, id); });
    calls = std::move(remaining);
  }
}

}  // namespace

bool IsUnlikely(const Func& func, BlockId block) {
  constexpr int kMostSteps = 4;
  for (int steps = 0; steps < kMostSteps && func[block].preds.size() == 1; ++steps) {
    Edge pred = func[block].preds[0];
    if (func[pred.block].likely == (pred.index == 0 ? -1 : 1)) return true;
    block = pred.block;
  }
  return false;
}

int CostOf(const Func& func) {
  int cost = 0;
  for (BlockId block : func.layout) {
    int own = static_cast<int>(func[block].succs.size() / 2);
    for (ValueId id : func[block].values) own += CostOf(func, func[id]);
    // Rare code takes room, but crowds neither the registers nor the processor's cache.
    cost += IsUnlikely(func, block) ? (own + 1) / 2 : own;
  }
  return cost;
}

int OfferForInlining(const Func& func, Summary& summary, const Profile* profile) {
  if (func.flags.noinline || func.flags.runs_once || func[BlockId::kEntry].kind == BlockKind::kRecover)
    return 0;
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
  if (profile != nullptr && MayFollowProfile(func) && profile->HasHotCaller(func.display_name))
    budget = kHotBudget;
  budget += static_cast<int>(func.signature.params.size());
  if (summary.cost > budget) return budget;
  summary.body = &func;
  summary.finds_thread = func.flags.in_runtime && !FindOps(func, Op::GetG).empty();
  summary.stands_alone = summary.cost <= kGuessBudget && StandsAlone(func);
  if (summary.cost <= kColdBudget) return budget;
  summary.may_return_new = MayReturnItsAllocation(func);
  summary.constructs = Constructs(func);
  // The runtime counts on inlining to stay within its stacks and off the heap.
  summary.calls_in_loop = !summary.constructs && !func.flags.in_runtime && CallsInLoop(func);
  return budget;
}

void InlineCalls(Func& func, SummaryLookup lookup, FunctionRef<void()> simplify,
                 const InlineOptions& options) {
  if (!FindOps(func, Op::CallIndirect).empty() && !DevirtualizeAndLog(func, options).empty()) Cleanup(func);
  if (GuardCalls(func, lookup, options)) Cleanup(func);
  InlineInRounds(func, FindOps(func, Op::Call), lookup, simplify, options);
  if (func.values.size() > kLargeCaller) return;
  auto suits = [&](Name method, const Signature& signature) {
    const Summary* callee = lookup(method);
    return callee != nullptr && callee->body != nullptr && callee->stands_alone &&
           callee->Matches(signature) && MayMoveInto(func, *callee);
  };
  InlineInRounds(func, GuardLikelyCalls(func, suits), lookup, simplify, options);
}

}  // namespace goral::ipo
