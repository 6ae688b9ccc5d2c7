// The pass that moves pure values towards their uses.
#include <algorithm>

#include "backends/common/unit.h"
#include "middle/opt/loop_info.h"
#include "middle/ssa/cfg.h"

namespace goral::backend {
namespace {

using namespace ssa;

// How many dominators may lie between a value and a use, which keeps the pass linear.
constexpr int kMostDescent = 24;

// A machine may get two of the others from one instruction, if they stay together.
bool IsMovable(const Func&, const Value& value) {
  return IsPure(value.op) && !value.args.empty() && (value.args.size() <= 2 || value.op == Op::Select) &&
         !IsDivision(value.op) &&
         !Is(value.op, Family::MulHigh, Family::MulHighU, Family::AddLow, Family::SubLow);
}

bool IsLoweredAddress(const Func& func, const Value& value) {
  return value.op >= Op::kFirstTarget && value.ty == Ty::kPtr && !value.args.empty() &&
         !func.target->Info(value.op).reads_memory &&
         std::ranges::none_of(value.args, [&](ValueId arg) { return func[arg].ty == Ty::kFlags; });
}

template <bool (*MaySink)(const Func&, const Value&)>
class Sinker {
 public:
  explicit Sinker(Func& func)
      : func_(func),
        dominators_(func),
        wanted_in_(func.values.size(), BlockId::kNone),
        calling_(func.blocks.size()) {}

  void Run() {
    for (BlockId block : dominators_.preorder()) {
      for (ValueId control : func_[block].controls) NoteUse(control, block);
      for (ValueId id : func_[block].values) {
        if (func_[id].op != Op::Phi) break;
        for (size_t pred = 0; pred < func_[id].args.size(); ++pred)
          NoteUse(func_[id].args[pred], func_[block].preds[pred].block);
      }
    }
    for (size_t at = dominators_.preorder().size(); at-- > 0;) Visit(dominators_.preorder()[at]);
  }

 private:
  void NoteUse(ValueId id, BlockId user) {
    if (!MaySink(func_, func_[id])) return;
    BlockId home = func_[id].block;
    BlockId& common = wanted_in_[id];
    if (dominators_.Depth(user) - dominators_.Depth(home) > kMostDescent) user = home;
    if (common == BlockId::kNone) common = user;
    while (!dominators_.Dominates(common, user)) common = dominators_.Parent(common);
  }

  // Whether the block's only predecessor chooses between it and a way that is more than a panic.
  bool IsChosen(BlockId id) const {
    const Block& pred = func_[func_[id].preds[0].block];
    return std::ranges::any_of(pred.succs, [&](Edge succ) {
      return succ.block != id && func_[succ.block].kind != BlockKind::kExit;
    });
  }

  // The last such block on the way from `home` to `wanted`, before that way meets another or makes a call.
  BlockId Destination(BlockId home, BlockId wanted) const {
    BlockId best = home;
    for (BlockId at = wanted; at != home; at = dominators_.Parent(at)) {
      bool is_merge = func_[at].preds.size() != 1;
      if (is_merge || calling_.Contains(at)) best = home;
      if (!is_merge && best == home && IsChosen(at)) best = at;
    }
    return best;
  }

  // Users come first, so each value goes before those that have already arrived.
  void Visit(BlockId block) {
    std::vector<ValueId>& values = func_[block].values;
    bool has_lost = false;
    for (size_t at = values.size(); at-- > 0 && func_[values[at]].op != Op::Phi;) {
      Value& value = func_[values[at]];
      if (IsCall(value.op)) calling_.Insert(block);
      if (BlockId wanted = wanted_in_[values[at]]; wanted != BlockId::kNone && !calling_.Contains(block))
        value.block = Destination(block, wanted);
      if (value.block != block) {
        std::vector<ValueId>& others = func_[value.block].values;
        others.insert(std::ranges::find_if(others, [&](ValueId id) { return func_[id].op != Op::Phi; }),
                      values[at]);
        has_lost = true;
      }
      for (ValueId arg : value.args) NoteUse(arg, value.block);
    }
    if (has_lost) std::erase_if(values, [&](ValueId id) { return func_[id].block != block; });
  }

  Func& func_;
  Dominators dominators_;
  Store<ValueId, BlockId> wanted_in_;  // The nearest block that dominates all uses so far.
  IdSet<BlockId> calling_;
};

}  // namespace

void SinkValues(Unit& unit) {
  if (unit.func.layout.size() > 2 && !unit.func.flags.compact) Sinker<IsMovable>(unit.func).Run();
}

void SinkAddresses(Unit& unit) {
  if (!unit.func.flags.compact && opt::MayHaveLoops(unit.func)) Sinker<IsLoweredAddress>(unit.func).Run();
}

}  // namespace goral::backend
