#include "backends/wasm/locals.h"

#include <algorithm>

#include "backends/common/liveness.h"
#include "middle/ssa/cleanup.h"

namespace goral::backend::wasm {
namespace {

using namespace ssa;

Ty ClassOf(Ty ty) { return ty < Ty::kI32 ? Ty::kI32 : ty; }

class Assigner {
 public:
  Assigner(const Unit& unit, const BlockOrder& order)
      : func_(unit.func),
        order_(order),
        liveness_(unit, order),
        uses_(CountUses(func_)),
        in_line_(func_.values.size()),
        live_(func_.values.size()),
        epochs_(func_.values.size()),
        partners_(func_.values.size()) {
    result_.of.resize(func_.values.size(), kNoLocal);
  }

  Locals Run() {
    for (const Part& part : func_.signature.params) {
      param_locals_.push_back(IsOperand(part) ? NewLocal(part.ty) : kNoLocal);
    }
    result_.params = result_.locals.size();
    for (BlockId block : order_.blocks()) ChooseInLine(block);
    for (BlockId block : order_.blocks()) {
      FindDeaths(block);
      Colour(block);
    }
    return std::move(result_);
  }

 private:
  bool NeedsLocal(ValueId id) const {
    return IsScalar(func_[id].ty) && func_[id].op != Op::Register && !liveness_.IsCheap(id) &&
           !in_line_.Contains(id);
  }

  // A value with one use is computed there, if nothing writes memory or calls on the way.
  void ChooseInLine(BlockId id) {
    const Block& block = func_[id];
    ++epoch_;
    auto offer = [&](ValueId arg) {
      if (uses_[arg] == 1 && epochs_[arg] == epoch_) in_line_.Insert(arg);
    };
    for (ValueId value_id : block.values) {
      const Value& value = func_[value_id];
      if (value.op == Op::Phi) {
        for (ValueId arg : value.args) partners_[arg] = value_id;
        continue;
      }
      if (value.op != Op::KeepAlive) std::ranges::for_each(value.args, offer);
      if (value.ty == Ty::kMem) ++epoch_;
      if (value.op != Op::Arg && value.op != Op::Result) epochs_[value_id] = epoch_;
    }
    std::ranges::for_each(block.controls, offer);
  }

  // Notes what dies at this place of the block, while walking it backwards.
  void Use(ValueId id, uint32_t place) {
    if (!IsScalar(func_[id].ty)) return;
    if (!NeedsLocal(id)) {
      for (ValueId arg : func_[id].args) Use(arg, place);
    } else if (live_.Insert(id)) {
      live_list_.push_back(id);
      deaths_.emplace_back(place, id);
    }
  }

  void FindDeaths(BlockId id) {
    const Block& block = func_[id];
    auto end = static_cast<uint32_t>(block.values.size());
    for (Edge succ : block.succs) {
      liveness_.ForEachLiveIn(succ.block, [&](ValueId live) { Use(live, end); });
      for (ValueId phi : func_[succ.block].values) {
        if (func_[phi].op != Op::Phi) break;
        Use(func_[phi].args[succ.index], end);
      }
    }
    for (ValueId control : block.controls) Use(control, end);
    size_t first_call = result_.calls.size();
    for (uint32_t place = end; place-- > 0;) {
      ValueId value_id = block.values[place];
      const Value& value = func_[value_id];
      if (IsScalar(value.ty) && !NeedsLocal(value_id)) continue;
      if (IsScalar(value.ty) && !live_.Contains(value_id)) deaths_.emplace_back(place + 1, value_id);
      live_.Erase(value_id);
      if (value.op == Op::Phi) continue;
      if (IsCall(value.op) && (value.flags & kNoSafePoint) == 0) {
        std::erase_if(live_list_, [&](ValueId live) { return !live_.Contains(live); });
        result_.calls.push_back({value_id, live_list_});
      }
      for (ValueId arg : value.args) Use(arg, place);
    }
    std::reverse(result_.calls.begin() + static_cast<ptrdiff_t>(first_call), result_.calls.end());
  }

  uint32_t NewLocal(Ty ty) {
    result_.locals.push_back({ClassOf(ty)});
    busy_in_.push_back(BlockId::kNone);
    return result_.locals.size() - 1;
  }

  uint32_t Pick(ValueId id, BlockId block) {
    const Value& value = func_[id];
    if (value.op == Op::Arg && param_locals_[value.aux] != kNoLocal) return param_locals_[value.aux];
    auto suits = [&](uint32_t local) {
      return local != kNoLocal && busy_in_[local] != block && result_.locals[local].ty == ClassOf(value.ty);
    };
    if (suits(result_.of[partners_[id]])) return result_.of[partners_[id]];
    for (ValueId input : value.op == Op::Phi ? value.args : func_[partners_[id]].args) {
      if (suits(result_.of[input])) return result_.of[input];
    }
    for (uint32_t local = value.op == Op::Arg ? result_.params : 0; local < result_.locals.size(); ++local) {
      if (suits(local)) return local;
    }
    return NewLocal(value.ty);
  }

  void Colour(BlockId id) {
    for (ValueId live : std::exchange(live_list_, {})) {
      if (live_.Contains(live)) busy_in_[result_.of[live]] = id;
      live_.Erase(live);
    }
    std::ranges::sort(deaths_, std::greater());
    for (uint32_t place = 0; place < func_[id].values.size(); ++place) {
      ValueId value = func_[id].values[place];
      // Phis, parameters and results are each set together, so none may take the local of another.
      Op op = func_[value].op;
      for (; op != Op::Phi && op != Op::Arg && op != Op::Result && !deaths_.empty() &&
             deaths_.back().first <= place;
           deaths_.pop_back()) {
        busy_in_[result_.of[deaths_.back().second]] = BlockId::kNone;
      }
      if (NeedsLocal(value)) busy_in_[result_.of[value] = Pick(value, id)] = id;
    }
    deaths_.clear();
  }

  const Func& func_;
  const BlockOrder& order_;
  Liveness liveness_;
  Store<ValueId, uint32_t> uses_;
  IdSet<ValueId> in_line_;
  IdSet<ValueId> live_;
  std::vector<ValueId> live_list_;  // What is in live_, and some values that have left it.
  std::vector<std::pair<uint32_t, ValueId>> deaths_;
  Store<ValueId, uint32_t> epochs_;
  uint32_t epoch_ = 0;
  Store<ValueId, ValueId> partners_;  // A phi that takes the value.
  std::vector<uint32_t> param_locals_;
  std::vector<BlockId> busy_in_;
  Locals result_;
};

}  // namespace

Locals AssignLocals(const Unit& unit, const BlockOrder& order) { return Assigner(unit, order).Run(); }

}  // namespace goral::backend::wasm
