#include "middle/opt/prove.h"

#include <algorithm>

#include "middle/opt/alias.h"
#include "middle/opt/induction.h"
#include "middle/opt/steady.h"
#include "middle/opt/unmask.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

class Prover {
 public:
  explicit Prover(Func& func)
      : func_(func),
        dominators_(func),
        facts_(func),
        word_(func.target->word()),
        natural_(Range::Signed(word_, 0, Range::All(word_).max)),
        not_nil_(Range::Unsigned(word_, 1, Range::All(word_).umax)) {}

  bool Run() {
    std::vector<size_t> marks;  // For each depth of the dominator tree.
    for (BlockId block : dominators_.preorder()) {
      auto depth = static_cast<size_t>(dominators_.Depth(block));
      if (depth < marks.size()) facts_.Restore(marks[depth]);
      marks.resize(depth);
      marks.push_back(facts_.Mark());
      VisitBlock(block);
    }
    if (!masked_.empty()) Unmask(func_, masked_);
    for (auto [block, outcome] : decided_) func_.KeepOnlySuccessor(block, outcome ? 0 : 1);
    return changed_ || !decided_.empty() || !masked_.empty();
  }

 private:
  ValueId Operand(ValueId id, size_t index) const { return func_.SkipCopies(func_[id].args[index]); }

  void VisitBlock(BlockId id) {
    const Block& block = func_[id];
    // A loop's header, too, is entered by one edge.
    const Edge* entry = nullptr;
    size_t entries = 0;
    for (const Edge& pred : block.preds) {
      if (dominators_.Dominates(id, pred.block)) continue;
      entry = &pred;
      ++entries;
    }
    if (entries == 1 && func_[entry->block].kind == BlockKind::kIf) {
      facts_.Assume(func_.SkipCopies(func_[entry->block].controls[0]), entry->index == 0);
    }
    is_header_ = entries < block.preds.size();
    for (ValueId value : block.values) Visit(value);
    if (block.kind != BlockKind::kIf) return;
    if (std::optional<bool> outcome = facts_.Decide(func_.SkipCopies(block.controls[0]))) {
      decided_.emplace_back(id, *outcome);
    }
  }

  void Visit(ValueId id) {
    const Value& value = func_[id];
    if (value.ty == Ty::kVoid) return VisitCheck(id);
    if ((value.op == Op::Load || value.op == Op::Store) && HasNeedlessMask(func_, facts_, id))
      masked_.push_back(id);
    if (value.ty == Ty::kPtr) {
      if (IsNotNil(id)) facts_.Define(id, not_nil_);
      return;
    }
    if (!IsInteger(value.ty) || IsIntConst(value.op)) return;
    if (value.op == Op::Phi) return VisitPhi(id);
    if (value.op == Op::Select) return VisitSelect(id);
    if (value.Has(kIsLength)) return facts_.Define(id, natural_);
    if (IsComparison(value.op)) {
      std::optional<bool> outcome = facts_.Decide(id);
      return outcome ? MakeConstant(id, *outcome ? 1 : 0) : facts_.Define(id, Range::Signed(Ty::kI8, 0, 1));
    }
    if (HasRangeRule(value.op)) VisitArithmetic(id);
  }

  bool IsNotNil(ValueId id) const {
    const Value& value = func_[id];
    auto known = [&](ValueId arg) { return facts_.RangeOf(func_.SkipCopies(arg), 0).umin > 0; };
    switch (value.op) {
      case Op::Addr:
      case Op::SlotAddr:
      case Op::GetG: return true;
      case Op::OffPtr:
      case Op::AddPtr: return !value.Has(kMayLeaveObject) && known(value.args[0]);
      case Op::Phi: return std::ranges::all_of(value.args, known);
      default: return IsNewObject(func_, value);
    }
  }

  void VisitPhi(ValueId id) {
    if (is_header_) {
      std::optional<int64_t> constant = SteadyValue(func_, facts_, id);
      return constant ? facts_.Define(id, Range::Exactly(func_[id].ty, *constant))
                      : BoundLoopVariable(func_, dominators_, id, facts_);
    }
    if (VisitClamp(id)) return;
    Range range = facts_.RangeOf(Operand(id, 0), 0);
    for (ValueId arg : func_[id].args) range = Unite(range, facts_.RangeOf(func_.SkipCopies(arg), 0));
    facts_.Define(id, range);
  }

  // A phi after `if x > y { x = y }` and the like is a Select in all but form.
  bool VisitClamp(ValueId id) {
    const Block& merge = func_[func_[id].block];
    BlockId fork = dominators_.Parent(func_[id].block);
    if (merge.preds.size() != 2 || func_[fork].kind != BlockKind::kIf) return false;
    ValueId condition = func_.SkipCopies(func_[fork].controls[0]);
    if (!IsOrdering(func_[condition].op)) return false;
    ValueId choices[2] = {};
    bool is_compared = false;
    for (size_t index : {0, 1}) {
      Edge edge = merge.preds[index];
      if (edge.block != fork && func_[edge.block].preds.size() == 1) edge = func_[edge.block].preds[0];
      ValueId choice = Operand(id, index);
      if (edge.block != fork ||
          !(IsIntConst(func_[choice].op) || dominators_.Dominates(func_[choice].block, fork)))
        return false;
      choices[edge.index] = choice;
      is_compared |= choice == Operand(condition, 0) || choice == Operand(condition, 1);
    }
    if (is_compared) DefineChoice(id, condition, choices);
    return is_compared;
  }

  void VisitSelect(ValueId id) {
    ValueId condition = Operand(id, 0);
    if (std::optional<bool> outcome = facts_.Decide(condition))
      return Replace(id, Operand(id, *outcome ? 1 : 2));
    DefineChoice(id, condition, {Operand(id, 1), Operand(id, 2)});
  }

  // Each choice is looked at under its own condition, which finds the bounds of min and max.
  void DefineChoice(ValueId id, ValueId condition, const ValueId (&choices)[2]) {
    Range ranges[2];
    bool least = true;
    for (size_t side : {0, 1}) {
      size_t mark = facts_.Mark();
      facts_.Assume(condition, side == 0);
      ranges[side] = facts_.RangeOf(choices[side], 0);
      least = least && facts_.ProvesOrder(choices[side], choices[1 - side], 0);
      facts_.Restore(mark);
    }
    facts_.Define(id, Unite(ranges[0], ranges[1]));
    if (!least) return;
    for (ValueId choice : choices) facts_.AssumeOrder(id, choice, 0);
  }

  void VisitArithmetic(ValueId id) {
    Value& value = func_[id];
    Range range = facts_.RangeOf(id);
    ValueId x = Operand(id, 0);
    bool natural = facts_.RangeOf(x, 0).min >= 0;
    switch (Family family = FamilyOf(value.op)) {
      case Family::Add:
        if (std::optional<ValueId> limit = facts_.LimitOfSum(x, Operand(id, 1))) {
          facts_.Define(id, Intersect(value.ty, range, Range::Signed(value.ty, 0, Range::All(value.ty).max)));
          return facts_.AssumeOrder(id, *limit, 0);
        }
        break;
      case Family::Sub: {
        ValueId y = Operand(id, 1);
        if (range.min > 0 || facts_.RangeOf(y, 0).min < 0 || !facts_.ProvesOrder(y, x, 0)) break;
        int64_t least = facts_.ProvesOrder(y, x, 1) ? 1 : 0;
        range = Intersect(value.ty, range, Range::Signed(value.ty, least, facts_.RangeOf(x, 0).max));
        break;
      }
      case Family::Div:
      case Family::Mod:
        if (natural && facts_.RangeOf(Operand(id, 1), 0).min >= 0) {
          value.op = Sized(family == Family::Div ? Family::DivU : Family::ModU, value.ty);
        }
        break;
      case Family::SignExt:
        if (natural && value.op == Op::SignExt32to64) value.op = Op::ZeroExt32to64;
        break;
      default: break;
    }
    if (range.IsEmpty()) return;
    if (range.IsConstant()) return MakeConstant(id, range.min);
    facts_.Define(id, range);
  }

  void VisitCheck(ValueId id) {
    Value& check = func_[id];
    ValueId subject = Operand(id, 0);
    bool passes = false;
    if (check.op == Op::CheckNil) {
      // The address of an element is not nil. That of s[i:], whose offset is masked, is if s is.
      bool is_element = func_[subject].op == Op::AddPtr && !Is(func_[Operand(subject, 1)].op, Family::And);
      passes = is_element || facts_.RangeOf(subject, 0).umin > 0;
      facts_.Narrow(subject, not_nil_);
    } else if (check.op == Op::Check) {
      passes = facts_.Decide(subject).value_or(false);
      facts_.Assume(subject, true);
    } else if (check.op == Op::CheckBounds || check.op == Op::WithinCapacity) {
      // A limit is a length, a capacity or an index that has passed its own check.
      ValueId limit = Operand(id, 1);
      facts_.Narrow(limit, natural_);
      bool is_premise = check.op == Op::WithinCapacity;
      int64_t gap = !is_premise && check.excludes_limit() ? 1 : 0;
      passes = is_premise || facts_.ProvesUnsignedOrder(subject, limit, gap);
      facts_.AssumeUnsignedOrder(subject, limit, gap);
    }
    if (!passes) return;
    check.op = Op::Invalid;
    changed_ = true;
  }

  void MakeConstant(ValueId id, int64_t constant) {
    Value& value = func_[id];
    value.op = Sized(Family::Const, value.ty);
    value.aux = constant;
    value.args.clear();
    changed_ = true;
  }

  void Replace(ValueId id, ValueId other) {
    func_.ReplaceWith(id, other);
    changed_ = true;
  }

  Func& func_;
  Dominators dominators_;
  Facts facts_;
  Ty word_;
  Range natural_;
  Range not_nil_;
  std::vector<std::pair<BlockId, bool>> decided_;
  std::vector<ValueId> masked_;
  bool is_header_ = false;
  bool changed_ = false;
};

}  // namespace

void RemovePremises(Func& func) {
  for (BlockId block : func.layout)
    std::erase_if(func[block].values, [&](ValueId id) { return func[id].op == Op::WithinCapacity; });
}

void Prove(Func& func) {
  if (Prover(func).Run()) Cleanup(func);
}

}  // namespace goral::opt
