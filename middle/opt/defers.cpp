#include "middle/opt/defers.h"

#include <optional>

#include "middle/ssa/bypass.h"
#include "middle/ssa/cfg.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/runtime.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr size_t kMaxExpandedCalls = 8;
constexpr size_t kMaxGuards = 16;

bool Pushes(const Value& value) { return Calls(value, Helper::deferprocStack); }

// The calls of deferprocStack that have run, oldest first; nothing if that depends on the path.
using Pending = std::optional<Args>;

class DeferExpander {
 public:
  explicit DeferExpander(Func& func) : func_(func), functions_(func.slots.size()) {}

  void Run() {
    if (!Survey()) return;
    size_t budget = kMaxExpandedCalls;
    for (const auto& [call, pending] : returns_) {
      if (pending.size() > budget) continue;
      budget -= pending.size();
      Expand(call, pending);
    }
    GuardReturns();
    Cleanup(func_);
  }

 private:
  // A defer statement that can run twice takes another helper, so back edges change nothing.
  bool Survey() {
    Store<BlockId, Pending> at_end(func_.blocks.size());
    IdSet<BlockId> visited(func_.blocks.size());
    for (BlockId block : ReversePostorder(func_)) {
      Pending pending = block == BlockId::kEntry ? Pending(Args()) : AtStart(block, at_end, visited);
      for (ValueId id : func_[block].values) {
        const Value& value = func_[id];
        if (value.op == Op::Store) NoteStore(value);
        if (value.op != Op::Call) continue;
        if (Calls(value, Helper::deferproc) || Calls(value, Helper::deferrangefunc)) return false;
        if (pending && Pushes(value)) pending->push_back(id);
        if (pending && Calls(value, Helper::deferreturn)) returns_.emplace_back(id, *pending);
        if (!pending && Calls(value, Helper::deferreturn)) uncertain_returns_.push_back(id);
      }
      at_end[block] = std::move(pending);
      visited.Insert(block);
    }
    return true;
  }

  // Skips the calls that remain on the paths that deferred nothing, as in `if tracing { defer ... }`.
  void GuardReturns() {
    auto is_after_recovery = [&](ValueId call) { return func_[call].block == RecoveryBlock(); };
    std::erase_if(uncertain_returns_, is_after_recovery);
    if (uncertain_returns_.empty() || uncertain_returns_.size() > kMaxGuards) return;
    Store<BlockId, ValueId> is_empty = TrackEmptiness();
    std::vector<ValueId> conditions;
    for (ValueId call : uncertain_returns_) conditions.push_back(is_empty[func_[call].block]);
    for (size_t index = 0; index < conditions.size(); ++index) {
      if (IsIntConst(func_[conditions[index]].op)) continue;
      Bypass bypass(func_, uncertain_returns_[index]);
      bypass.Branch(conditions[index]);
      bypass.Join({}, bypass.call().args.back());
    }
  }

  BlockId RecoveryBlock() const { return func_[BlockId::kEntry].succs[1].block; }

  // Gives for each block a value that says whether, at its end, the function has deferred nothing yet.
  Store<BlockId, ValueId> TrackEmptiness() {
    Store<BlockId, ValueId> at_end(func_.blocks.size(), ValueId::kNone);
    std::vector<ValueId> phis;
    for (BlockId id : ReversePostorder(func_)) {
      std::vector<ValueId>& values = func_[id].values;
      bool is_used = id == RecoveryBlock() ||
                     std::ranges::any_of(values, [&](ValueId value) { return Pushes(func_[value]); });
      if (is_used || id == BlockId::kEntry) {
        at_end[id] = func_.NewValue(id, Op::Const8, Ty::kI8, {}, func_[id].loc, is_used ? 0 : 1);
        values.push_back(at_end[id]);
      } else if (func_[id].preds.size() == 1) {
        at_end[id] = at_end[func_[id].preds[0].block];
      } else {
        at_end[id] = phis.emplace_back(func_.NewValue(id, Op::Phi, Ty::kI8, {}, func_[id].loc));
        values.insert(values.begin(), at_end[id]);
      }
    }
    for (ValueId phi : phis) {
      for (Edge pred : func_[func_[phi].block].preds) func_[phi].args.push_back(at_end[pred.block]);
    }
    return at_end;
  }

  Pending AtStart(BlockId block, const Store<BlockId, Pending>& at_end, const IdSet<BlockId>& visited) const {
    const Pending* agreed = nullptr;
    for (Edge pred : func_[block].preds) {
      if (pred.block == BlockId::kEntry && pred.index == 1) return std::nullopt;  // After a recovery.
      if (!visited.Contains(pred.block)) continue;
      if (agreed != nullptr && *agreed != at_end[pred.block]) return std::nullopt;
      agreed = &at_end[pred.block];
    }
    return *agreed;
  }

  // A closure's first word is set once.
  void NoteStore(const Value& store) {
    const Value& address = func_[store.args[0]];
    const Value& stored = func_[store.args[1]];
    if (address.op != Op::SlotAddr || address.aux != 0 || stored.op != Op::Addr) return;
    functions_[address.slot()] = stored.symbol();
  }

  Name FunctionOf(const Value& closure) const {
    if (closure.op == Op::SlotAddr && closure.aux == 0) return functions_[closure.slot()];
    std::string_view name = closure.op == Op::Addr ? closure.symbol().text() : "";
    return name.starts_with(kFuncValuePrefix) ? Name(name.substr(kFuncValuePrefix.size())) : Name();
  }

  // Unlinks each record before its call, as the runtime would.
  void Expand(ValueId call, const Args& pending) {
    BlockId block = func_[call].block;
    std::vector<ValueId> added;
    auto emit = [&](Op op, Ty ty, const Args& args, int64_t aux = 0, uint32_t sym = 0) {
      return added.emplace_back(func_.NewValue(block, op, ty, args, func_[call].loc, aux, sym));
    };
    auto word_of = [&](ValueId base, int64_t word) {
      return word == 0 ? base : emit(Op::OffPtr, Ty::kPtr, {base}, word * func_.target->word_size);
    };
    int64_t signature = Index(func_.signatures.Add({.params = {{Ty::kPtr, Part::Place::kClosure}}}));
    ValueId memory = func_[call].args.back();
    for (size_t index = pending.size(); index-- > 0;) {
      ValueId record = func_[pending[index]].args[0];
      ValueId closure = func_[pending[index]].args[1];
      ValueId link = emit(Op::Load, Ty::kPtr, {word_of(record, kDeferLinkWord), memory});
      memory = emit(Op::Store, Ty::kMem,
                    {word_of(emit(Op::GetG, Ty::kPtr, {memory}), kNewestDeferWord), link, memory});
      if (Name function = FunctionOf(func_[closure]); !function.empty()) {
        memory = emit(Op::Call, Ty::kMem, {closure, memory}, signature, function.id());
      } else {
        closure = emit(Op::Load, Ty::kPtr, {word_of(record, kDeferFuncWord), memory});
        ValueId code = emit(Op::Load, Ty::kPtr, {closure, memory});
        memory = emit(Op::CallIndirect, Ty::kMem, {code, closure, memory}, signature);
      }
    }
    func_.ReplaceWith(call, memory);
    std::vector<ValueId>& values = func_[block].values;
    values.insert(std::ranges::find(values, call), added.begin(), added.end());
  }

  Func& func_;
  Store<SlotId, Name> functions_;  // The code of the closure in a slot.
  std::vector<std::pair<ValueId, Args>> returns_;
  std::vector<ValueId> uncertain_returns_;
};

}  // namespace

void ExpandDeferredCalls(Func& func) {
  if (func[BlockId::kEntry].kind == BlockKind::kRecover) DeferExpander(func).Run();
}

}  // namespace goral::opt
