// The invariants:
// - Each edge is listed at both ends, and a block has the successors and controls that its kind asks for.
// - A value is listed once, in the block it names. Phis come first and have an argument for each predecessor.
// - A value has its op's arity, and its definition comes before each use on every path.
// - Generic ops and their operands have the types that the ops file states, and a call matches its signature.
// - Memory is linear: whatever reads it reads the state that is current there.
// - A pointer stays one. No word that a slot or an allocation holds as a pointer, or that the source copies
//   as one, is read or written as a number, unless the source itself does that through package unsafe.
//
// The last three hold for the generic form only. After it, a phi, a call and a return must still get pointers
// where they take them.
#include "middle/ssa/verifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "middle/ssa/addresses.h"
#include "middle/ssa/cfg.h"
#include "middle/ssa/target.h"
#include "middle/ssa/text.h"
#include "support/check.h"

namespace goral::ssa {
namespace {

class Verifier {
 public:
  Verifier(const Func& func, Form form)
      : func_(func),
        generic_(form == Form::kGeneric),
        dominators_(func),
        places_(func.values.size()),
        final_memory_(func.blocks.size()) {}

  std::string Run() {
    if (dominators_.preorder().size() != func_.layout.size())
      return "a block is unreachable or not in the layout";
    for (BlockId block : func_.layout) {
      CheckEdges(block);
      uint32_t place = 0;
      for (ValueId id : func_[block].values) {
        Require(places_[id] == 0 && func_[id].block == block, id, "is listed twice or in the wrong block");
        places_[id] = ++place;
      }
    }
    for (BlockId block : dominators_.reverse_postorder()) {
      if (fault_.empty()) CheckBlock(block);
    }
    return fault_;
  }

 private:
  void Require(bool holds, ValueId id, std::string_view what) {
    if (!holds && fault_.empty()) fault_ = fmt::format("`{}` {}", ToText(func_, id), what);
  }
  void Require(bool holds, BlockId id, std::string_view what) {
    if (!holds && fault_.empty()) fault_ = fmt::format("b{} {}", Index(id), what);
  }

  void CheckEdges(BlockId id) {
    const Block& block = func_[id];
    auto mirrored = [&](const auto& edges, auto Block::*opposite) {
      for (uint32_t index = 0; index < edges.size(); ++index) {
        const auto& back = func_[edges[index].block].*opposite;
        uint32_t at = edges[index].index;
        Require(at < back.size() && back[at].block == id && back[at].index == index, id, "has a broken edge");
      }
    };
    mirrored(block.succs, &Block::preds);
    mirrored(block.preds, &Block::succs);
    size_t succs = block.succs.size();
    switch (block.kind) {
      case BlockKind::kPlain: return Require(succs == 1, id, "needs one successor");
      case BlockKind::kIf:
        return Require(succs == 2 && block.controls.size() == 1 && func_[block.controls[0]].ty == Ty::kI8, id,
                       "needs a bool and two successors");
      case BlockKind::kRecover: return Require(succs == 2 && id == BlockId::kEntry, id, "is a bad Recover");
      case BlockKind::kReturn:
      case BlockKind::kExit:
        return Require(succs == 0 && (!generic_ || !block.controls.empty()), id, "is a bad way out");
      default: return;
    }
  }

  bool Reaches(ValueId def, BlockId block, uint32_t place) const {
    if (!generic_ && (func_[def].ty == Ty::kMem || func_[def].op == Op::Register)) return true;
    if (places_[def] == 0) return false;
    return func_[def].block == block ? places_[def] < place : dominators_.Dominates(func_[def].block, block);
  }

  void CheckBlock(BlockId id) {
    const Block& block = func_[id];
    ValueId memory = ValueId::kNone;
    for (Edge pred : block.preds) {
      if (memory == ValueId::kNone) memory = final_memory_[pred.block];
    }
    bool past_phis = false;
    for (ValueId value_id : block.values) {
      const Value& value = func_[value_id];
      if (value.op == Op::Phi) {
        Require(!past_phis, value_id, "follows a value that is no phi");
        CheckPhi(value_id);
      } else {
        past_phis |= generic_ || value.op != Op::Copy;  // Expansion leaves the copies of needless phis.
        CheckValue(value_id, memory);
      }
      if (value.ty == Ty::kMem) memory = value_id;
    }
    for (ValueId control : block.controls) {
      Require(Reaches(control, id, UINT32_MAX), id, "has a control that is not defined there");
      Require(!generic_ || func_[control].ty != Ty::kMem || control == memory, id, "ends with stale memory");
    }
    if (block.kind == BlockKind::kReturn)
      Require(PassesPointers(block.controls, func_.signature.results), id, "returns a number for a pointer");
    final_memory_[id] = memory;
  }

  void CheckPhi(ValueId id) {
    const Value& phi = func_[id];
    const auto& preds = func_[phi.block].preds;
    if (phi.args.size() != preds.size()) return Require(false, id, "needs an argument for each predecessor");
    for (size_t index = 0; index < preds.size(); ++index) {
      Require(Reaches(phi.args[index], preds[index].block, UINT32_MAX), id, "has an undefined input");
      bool is_alike =
          generic_ ? func_[phi.args[index]].ty == phi.ty : phi.ty != Ty::kPtr || IsPointer(phi.args[index]);
      Require(is_alike, id, "has an input of another type");
    }
  }

  void CheckValue(ValueId id, ValueId memory) {
    const Value& value = func_[id];
    int arity = func_.target->Info(value.op).arity;
    if (!generic_ && value.op == Op::Result) arity = -1;  // A byproduct has no argument.
    if (arity >= 0 && value.args.size() != static_cast<size_t>(arity)) {
      return Require(false, id, "has the wrong arity");
    }
    for (ValueId arg : value.args) {
      Require(Reaches(arg, value.block, places_[id]), id, "uses a value that is not defined there");
      Require(!generic_ || func_[arg].ty != Ty::kMem || arg == memory, id, "reads stale memory");
    }
    if (generic_) {
      Require(IsWellTyped(value), id, "is ill-typed");
      if (value.op == Op::Load || value.op == Op::Store)
        Require(!LosesPointer(value), id, "takes a pointer for a number");
    } else if (value.op == Op::Call || value.op == Op::CallIndirect) {
      std::span<const ValueId> args = std::span(value.args).subspan(value.op == Op::Call ? 0 : 1);
      Require(PassesPointers(args, func_.signatures[value.signature()].params), id,
              "passes a number for a pointer");
    }
  }

  // A rule may give a constant, such as nil, as a number.
  bool IsPointer(ValueId id) const {
    return func_[id].ty == Ty::kPtr ||
           (!generic_ && func_[id].args.empty() && func_[id].op >= Op::kFirstTarget);
  }

  // There is a value for each part that is no block and, after the generic form, not on the stack.
  bool PassesPointers(std::span<const ValueId> values, const std::vector<Part>& parts) const {
    size_t next = 0;
    return std::ranges::all_of(parts, [&](const Part& part) {
      if (part.place == Part::Place::kBlock || (!generic_ && part.place == Part::Place::kStack)) return true;
      ValueId value = values[next++];
      return part.ty != Ty::kPtr || IsPointer(value);
    });
  }

  bool LosesPointer(const Value& access) const {
    Ty ty = access.op == Op::Load ? access.ty : func_[access.args[1]].ty;
    if (ty == Ty::kPtr || access.Has(kAsDeclared)) return false;
    if (access.Has(kPointerWord)) return true;
    auto [base_id, offset] = SplitAddress(func_, access.args[0]);
    const Value& base = func_[base_id];
    int word = func_.target->word_size;
    auto has_pointer = [&, offset = offset](const Layout& layout, int64_t start) {
      return layout.HasPointerIn(start + offset, SizeOf(ty, word), word);
    };
    if (base.op == Op::SlotAddr) return has_pointer(LayoutOf(func_.slots[base.slot()].layout), base.aux);
    if (base.op != Op::Result) return false;
    const Value& source = func_[base.args[0]];
    if (source.op == Op::Alloc || source.op == Op::AllocArray)
      return has_pointer(LayoutOf(source.layout()), 0);
    Layout layout;
    return IsNewObject(func_, base) && func_[source.args[0]].op == Op::Addr &&
           ParseLayoutSymbol(func_[source.args[0]].symbol(), layout) && has_pointer(layout, 0);
  }

  bool IsAmong(Ty ty, TySet types) const {
    return types == kWordType ? ty == func_.target->word() : (types >> Index(ty) & 1) != 0;
  }

  bool IsWellTyped(const Value& value) const {
    const OpInfo& info = func_.target->Info(value.op);
    auto arg = [&](size_t index) { return func_[value.args[index]].ty; };
    for (int index = 0; index < info.arity; ++index) {
      if (!IsAmong(arg(index), info.arg_types[index])) return false;
    }
    if (!IsAmong(value.ty, info.types)) return false;
    // What the ops file cannot say.
    switch (FamilyOf(value.op)) {
      case Family::Const: return value.aux == Wrap(value.ty, value.aux);
      case Family::Select: return arg(1) == value.ty && arg(2) == value.ty;
      case Family::Call:
      case Family::Syscall: return MatchesSignature(value, 0);
      case Family::CallIndirect: return MatchesSignature(value, 1);
      default: return true;
    }
  }

  bool MatchesSignature(const Value& call, size_t first) const {
    const Signature& signature = func_.signatures[call.signature()];
    size_t blocks = std::ranges::count(signature.results, Part::Place::kBlock, &Part::place);
    if (call.args.size() != first + signature.params.size() + blocks + 1) return false;
    return std::ranges::all_of(signature.params,
                               [&](const Part& part) { return func_[call.args[first++]].ty == part.ty; });
  }

  const Func& func_;
  bool generic_;  // Lowering may drop a truncation, so most types are checked only before it.
  Dominators dominators_;
  Store<ValueId, uint32_t> places_;  // 1 for the first of its block; 0 if in none.
  Store<BlockId, ValueId> final_memory_;
  std::string fault_;
};

}  // namespace

std::string FindFault(const Func& func, Form form) { return Verifier(func, form).Run(); }

void RequireNoFault(const Func& func, std::string_view fault) {
  if (!fault.empty()) InternalError(fmt::format("{}invalid SSA: {}", ToText(func), fault));
}

}  // namespace goral::ssa
