#include "middle/opt/hoist.h"

#include <algorithm>

#include "middle/opt/alias.h"
#include "middle/opt/loop_info.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

// Each hoisted value may take a register for the whole loop.
constexpr int kMaxHoisted = 10;

// What costs nothing where it stands, as part of another instruction. It moves only for a user that moves.
bool IsFolded(const Value& value) {
  if (IsIntConst(value.op)) return value.aux == static_cast<int32_t>(value.aux);
  return value.op == Op::ConstNil || Between(value.op, Op::Addr, Op::AddPtr) ||
         Between(value.op, Op::Eq8, Op::NeqPtr) || Between(value.op, Op::Eq32F, Op::Leq64F) ||
         value.op == Op::Not || Between(value.op, Op::Trunc16to8, Op::Trunc64to32);
}

// Whether it may run even where the source would not have run it.
bool IsHarmless(const Value& value) {
  return Between(value.op, Op::Const8, Op::AddPtr) && !Between(value.op, Op::Div8, Op::Mod64U);
}

class Hoister {
 public:
  explicit Hoister(Func& func)
      : func_(func),
        dominators_(func),
        loops_(func, dominators_),
        aliases_(func),
        invariant_in_(func.values.size()),
        checked_in_(func.values.size(), BlockId::kNone) {}

  void Run() {
    if (loops_.irreducible()) return;
    for (BlockId block : dominators_.preorder()) {
      for (ValueId id : func_[block].values) {
        if (func_[id].op != Op::CheckNil) continue;
        BlockId& first = checked_in_[func_[id].args[0]];
        if (first == BlockId::kNone) first = block;
      }
    }
    for (const LoopInfo& info : DescribeLoops(func_, dominators_, loops_)) {
      if (!info.has_call && Enter(info)) Visit(info);
    }
  }

 private:
  // Finds the block and the memory state before the loop.
  bool Enter(const LoopInfo& info) {
    loop_ = info.id;
    header_ = info.header;
    const auto& preds = func_[header_].preds;
    auto is_entry = [&](Edge pred) { return !loops_.Contains(loop_, pred.block); };
    if (std::ranges::count_if(preds, is_entry) != 1) return false;
    size_t entry = std::ranges::find_if(preds, is_entry) - preds.begin();
    before_ = preds[entry].block;
    memory_ = ValueId::kNone;
    for (ValueId id : func_[header_].values) {
      if (func_[id].op == Op::Phi && func_[id].ty == Ty::kMem) memory_ = func_[id].args[entry];
    }
    budget_ = kMaxHoisted;
    return func_[before_].kind == BlockKind::kPlain;
  }

  bool IsOutside(ValueId id) const { return !loops_.Contains(loop_, func_[id].block); }

  bool HasInvariantOperands(const Value& value) const {
    return std::ranges::all_of(value.args, [&](ValueId arg) {
      return func_[arg].ty == Ty::kMem || invariant_in_[arg] == loop_ || IsOutside(arg);
    });
  }

  void Visit(const LoopInfo& info) {
    // Up to the header's first effect or check that stays, whatever the loop does first it does for sure.
    bool certain = true;
    for (BlockId block : info.blocks) {
      bool usual = std::ranges::all_of(func_[header_].preds, [&](Edge pred) {
        return pred.block == before_ || dominators_.Dominates(block, pred.block);
      });
      for (ValueId id : func_[block].values) {
        const Value& value = func_[id];
        if (value.op == Op::Phi) continue;
        if (HasInvariantOperands(value) && CanMove(value, certain)) {
          invariant_in_[id] = loop_;
          if (!IsFolded(value) && usual && (value.ty == Ty::kVoid || budget_-- > 0)) Move(id);
        }
        if ((value.ty == Ty::kMem || value.ty == Ty::kVoid) && value.block == block) certain = false;
      }
      certain = false;
    }
    for (BlockId block : info.blocks) {
      std::erase_if(func_[block].values, [&](ValueId id) { return func_[id].block != block; });
    }
  }

  bool CanMove(const Value& value, bool certain) {
    switch (value.op) {
      case Op::CheckNil:
      case Op::CheckBounds:
      case Op::Check: return certain;
      case Op::Load: {
        Access read = aliases_.Of(value);
        return (certain || IsReadable(read, value.block)) &&
               IsOutside(aliases_.LastChange(read, value.args.back()));
      }
      // A pointer must stay inside its object, which a check or a test in the loop may be what ensures.
      case Op::AddPtr: return certain;
      case Op::OffPtr: return certain || IsReadable(aliases_.At(value.args[0], 0), value.block);
      default: return IsHarmless(value) || (certain && Between(value.op, Op::Div8, Op::Mod64U));
    }
  }

  // Whether the bytes exist before the loop. Past a branch, a pointer of unknown origin may have been cast to
  // a larger type.
  bool IsReadable(const Access& read, BlockId block) const {
    const Value& base = func_[read.base];
    if (base.op == Op::Addr || base.op == Op::SlotAddr) return true;
    if (base.op == Op::AddPtr) return invariant_in_[read.base] == loop_ && block == header_;
    BlockId check = checked_in_[read.base];
    return (base.op == Op::Arg || block == header_) && check != BlockId::kNone &&
           dominators_.Dominates(check, before_);
  }

  void Move(ValueId id) {
    for (ValueId& arg : func_[id].args) {
      if (IsOutside(arg)) continue;
      if (func_[arg].ty == Ty::kMem) {
        arg = memory_;
      } else {
        Move(arg);
      }
    }
    func_[id].block = before_;
    func_[before_].values.push_back(id);
    if (func_[id].op == Op::CheckNil) checked_in_[func_[id].args[0]] = before_;
  }

  Func& func_;
  Dominators dominators_;
  Loops loops_;
  Aliases aliases_;
  Store<ValueId, LoopId> invariant_in_;  // The loop out of which the value could move.
  Store<ValueId, BlockId> checked_in_;   // For a pointer: a block that checks it for nil.

  LoopId loop_{};
  BlockId header_{};
  BlockId before_{};
  ValueId memory_{};
  int budget_ = 0;
};

// Gives each loop that is entered from a branch a block of its own before it.
void AddPreheaders(Func& func) {
  std::vector<BlockId> order = ReversePostorder(func);
  Store<BlockId, uint32_t> rank(func.blocks.size());
  for (uint32_t index = 0; index < order.size(); ++index) rank[order[index]] = index;
  for (BlockId block : order) {
    auto is_forward = [&](Edge pred) { return rank[pred.block] < rank[block]; };
    const auto& preds = func[block].preds;
    if (preds.size() < 2 || std::ranges::count_if(preds, is_forward) != 1) continue;
    Edge entry = *std::ranges::find_if(preds, is_forward);
    if (func[entry.block].kind != BlockKind::kPlain) func.SplitEdge(entry.block, entry.index);
  }
}

}  // namespace

void HoistInvariants(Func& func) {
  if (!MayHaveLoops(func)) return;
  AddPreheaders(func);
  Hoister(func).Run();
  MergeBlocks(func);
}

}  // namespace goral::opt
