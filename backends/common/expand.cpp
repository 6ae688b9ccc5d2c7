// Turns the generic ops that depend on the frame or the calling convention into plainer generic ops.
#include <algorithm>
#include <bit>

#include "backends/common/editor.h"
#include "backends/common/unit.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/runtime.h"
#include "support/check.h"

namespace goral::backend {
namespace {

using namespace ssa;

// A larger block is copied or cleared by a call.
constexpr int64_t kMostInlinePieces = 8;

bool InRegister(const Part& part) {
  return part.place != Part::Place::kStack && part.place != Part::Place::kBlock;
}

class Expander : Editor {
 public:
  explicit Expander(Unit& unit)
      : Editor(unit.func), unit_(unit), word_(func_.target->word()), word_size_(func_.target->word_size) {}

  void Run() {
    unit_.incoming = func_.slots.Add({});
    unit_.outgoing = func_.slots.Add({});
    unit_.in_caller = ChooseCallerSlots(func_);
    sets_g_ = std::ranges::any_of(func_.values, [](const Value& value) { return value.op == Op::SetG; });
    for (size_t index = 0, count = func_.layout.size(); index < count; ++index) {
      block_ = func_.layout[index];
      input_.swap(func_[block_].values);
      func_[block_].values.clear();
      func_[block_].values.reserve(input_.size());
      if (index == 0) Enter();
      for (next_ = 0; next_ < input_.size();) ExpandValue(input_[next_++]);
      if (func_[block_].kind == BlockKind::kReturn) Return();
    }
  }

 private:
  ValueId Address(SlotId slot, int64_t offset) {
    return Add(Op::SlotAddr, Ty::kPtr, {}, offset, Index(slot));
  }
  void StoreAt(ValueId address, ValueId value) { Add(Op::Store, Ty::kMem, {address, value, memory_}); }

  // Stack arguments are live only until the stack check, so they are all fetched first.
  void Enter() {
    loc_ = LocId::kFunc;
    memory_ = Add(Op::InitMem, Ty::kMem, {});
    const std::vector<Part>& params = func_.signature.params;
    Args seen;
    seen.resize(params.size());
    for (bool in_register : {true, false}) {
      for (ValueId id : input_) {
        if (func_[id].op != Op::Arg) continue;
        size_t index = func_[id].aux;
        if (InRegister(params[index]) != in_register || IsRepeated(id, seen[index])) continue;
        if (in_register) {
          Keep(id);
        } else {
          Become(id, Op::Load, {Address(unit_.incoming, params[index].at), memory_});
        }
      }
    }
    std::erase_if(input_, [&](ValueId id) { return std::ranges::count(seen, id) != 0; });
    for (uint32_t index = 0; index < Index(unit_.incoming); ++index) {
      auto id = static_cast<SlotId>(index);
      Slot slot = func_.slots[id];
      if (unit_.in_caller.contains(id)) continue;
      if (slot.role == Slot::Role::kParam) {
        if (!slot.pinned) Add(Op::VarDef, Ty::kMem, {memory_}, 0, index);
        ValueId to = Address(id, 0);
        CopyBytes(to, Address(unit_.incoming, params[slot.part].at), LayoutOf(slot.layout));
      } else if (slot.pinned) {
        ClearBytes(Address(id, 0), LayoutOf(slot.layout));
      }
    }
  }

  // Makes the value a copy of the first of its kind, unless it is that one.
  bool IsRepeated(ValueId id, ValueId& first) {
    if (first == ValueId::kNone) first = id;
    if (first != id) func_.ReplaceWith(id, first);
    return first != id;
  }

  void ExpandValue(ValueId id) {
    const Value& value = func_[id];
    loc_ = value.loc;
    bool awaits_card = value.Has(kAwaitsCard);
    func_[id].flags = value.op == Op::Call && value.Has(kNeverStops) ? kNoSafePoint : 0;
    switch (value.op) {
      case Op::Invalid:
      case Op::Escape: return;
      case Op::Check: return Panic(value.args[0], value.symbol(), {});
      case Op::CheckBounds: return CheckBounds(value.args[0], value.args[1], value.aux);
      case Op::Move: CopyBytes(value.args[0], value.args[1], LayoutOf(value.layout()), awaits_card); break;
      case Op::SetCard:
        Keep(id);
        for (ValueId piece : std::exchange(awaiting_card_, {}))
          Add(Op::KeepAlive, Ty::kMem, {piece, memory_});
        return;
      case Op::Zero: ClearBytes(value.args[0], LayoutOf(value.layout())); break;
      case Op::Call:
      case Op::CallIndirect:
      case Op::Syscall: return Call(id);
      case Op::GetG: return GetG(id);
      case Op::CallerPC:
        unit_.needs_frame = true;
        return Become(id, Op::Load, {Address(unit_.incoming, -word_size_), memory_});
      case Op::CallerSP: return Become(id, Op::PtrToInt, {Address(unit_.incoming, 0), memory_});
      case Op::OutgoingArgs:
        unit_.outgoing_size = std::max(unit_.outgoing_size, value.aux);
        return Become(id, Op::SlotAddr, {}, 0, Index(unit_.outgoing));
      case Op::Alloc:
      case Op::AllocArray: InternalError("an allocation reached the back end");
      default:
        Keep(id);
        if (IsAtomic(value.op) || value.op == Op::SwapPair) GatherResults(id, nullptr);
        return;
    }
    func_.ReplaceWith(id, memory_);
  }

  // Where the goroutine cannot change, its register serves as the value.
  void GetG(ValueId id) {
    ValueId reg = func_.NewValue(BlockId::kEntry, Op::Register, Ty::kPtr, {}, loc_, unit_.machine.goroutine);
    if (!sets_g_) return func_.ReplaceWith(id, reg);
    Become(id, Op::IntToPtr, {reg, memory_});
  }

  void CheckBounds(ValueId index, ValueId limit, int64_t kind) {
    Family compare = (kind & ~kUnsignedIndex) == kIndex ? Family::LessU : Family::LeqU;
    Panic(Add(Sized(compare, word_), Ty::kI8, {index, limit}), SymbolOf(Helper::panicBounds),
          {index, limit, Constant(Ty::kI8, kind)});
  }

  void Panic(ValueId ok, Name helper, std::initializer_list<ValueId> args) {
    BlockId test = block_;
    BlockId rest = func_.NewBlock();
    block_ = func_.NewBlock();
    func_.MoveEnding(test, rest);
    func_.AddEdge(test, rest);
    func_.AddEdge(test, block_);
    func_[test].kind = BlockKind::kIf;
    func_[test].likely = 1;
    func_[test].controls = {ok};
    func_[test].loc = func_[block_].loc = loc_;
    func_[block_].kind = BlockKind::kExit;
    CallHelper(helper, args);
    block_ = rest;
    func_[rest].values.reserve(std::min<size_t>(input_.size() - next_, 8));
  }

  // The arguments of a helper are words, and it has no results.
  ValueId CallHelper(Name helper, std::initializer_list<ValueId> args) {
    if (!has_helper_signature_[args.size()]) {
      Signature signature;
      for (int at = 0; at < std::ssize(args); ++at)
        signature.params.push_back({word_, Part::Place::kIntReg, at});
      helper_signatures_[args.size()] = func_.signatures.Add(std::move(signature));
      has_helper_signature_[args.size()] = true;
    }
    ValueId call = Add(Op::Call, Ty::kMem, args, Index(helper_signatures_[args.size()]), helper.id());
    func_[call].args.push_back(memory_);
    unit_.needs_frame = true;
    return call;
  }

  void CallMemoryHelper(Helper helper, std::initializer_list<ValueId> args) {
    ValueId call = CallHelper(SymbolOf(helper), args);
    func_[call].flags = kNoSafePoint;
    NoteCallee(call);
  }

  // For a call that may return.
  void NoteCallee(ValueId id) {
    Value& call = func_[id];
    bool is_direct = call.op == Op::Call && func_.signatures[call.signature()].convention == Convention::kGo;
    Footprint footprint =
        is_direct && unit_.footprint_of != nullptr ? (*unit_.footprint_of)(call.symbol()) : Footprint();
    unit_.needs_stack |= !footprint.is_known;
    if (!footprint.is_known) return;
    call.flags = kNoSafePoint | kCallsLeaf;
    unit_.leaf_clobbers[call.sym] = footprint.registers;
    unit_.leaf_stack = std::max(unit_.leaf_stack, footprint.stack);
  }

  int64_t WidestPiece(const Layout& layout) const {
    if (!func_.target->unaligned) return std::min(layout.align, word_size_);
    return unit_.machine.vectors ? 16 : word_size_;
  }

  bool TakesCall(const Layout& layout) const { return layout.size > kMostInlinePieces * WidestPiece(layout); }

  Ty PieceTy(const Layout& layout, int64_t at) const {
    int64_t size = std::min(layout.size - at, WidestPiece(layout));
    if (size == 16) return Ty::kV128;
    return IntegerOfSize(static_cast<int64_t>(std::bit_floor<uint64_t>(std::min<int64_t>(size, word_size_))));
  }

  // Loads all before it stores any, since the two may overlap. Pointers may travel as integers here, since no
  // safe point intervenes.
  void CopyBytes(ValueId to, ValueId from, const Layout& layout, bool awaits_card = false) {
    if (TakesCall(layout)) return CallMemoryHelper(Helper::memmove, {to, from, Constant(word_, layout.size)});
    SmallVector<ValueId, 16> pieces;
    for (int64_t at = 0; at < layout.size; at += SizeOf(PieceTy(layout, at), word_size_)) {
      pieces.push_back(Add(Op::Load, PieceTy(layout, at), {Offset(from, at), memory_}));
    }
    int64_t at = 0;
    for (ValueId piece : pieces) {
      StoreAt(Offset(to, at), piece);
      at += SizeOf(func_[piece].ty, word_size_);
    }
    if (awaits_card) awaiting_card_.append(pieces);
  }

  void ClearBytes(ValueId to, const Layout& layout) {
    if (TakesCall(layout))
      return CallMemoryHelper(Helper::memclrNoHeapPointers, {to, Constant(word_, layout.size)});
    ValueId zero = ValueId::kNone;
    for (int64_t at = 0; at < layout.size; at += SizeOf(func_[zero].ty, word_size_)) {
      Ty ty = PieceTy(layout, at);
      if (func_[zero].ty != ty) zero = ty == Ty::kV128 ? Add(Op::ZeroVector, ty, {}) : Constant(ty, 0);
      StoreAt(Offset(to, at), zero);
    }
  }

  void Call(ValueId id) {
    SignatureId signature_id = func_[id].signature();
    auto signature = [&]() -> const Signature& { return func_.signatures[signature_id]; };
    if (func_[id].op != Op::Syscall) {
      unit_.needs_frame = true;
      if (!signature().panics) NoteCallee(id);
    }
    if (signature().convention == Convention::kAssembly) {
      unit_.calls_assembly = true;
    } else if (signature().convention != Convention::kGo) {
      func_[id].flags = kNoSafePoint;
    }
    unit_.outgoing_size = std::max<int64_t>(unit_.outgoing_size, signature().stack_size);
    if (std::ranges::all_of(signature().params, InRegister) &&
        std::ranges::all_of(signature().results, InRegister)) {
      Keep(id);
      return GatherResults(id, nullptr);
    }
    CallWithStack(id, Signature(signature()));
  }

  void CallWithStack(ValueId id, const Signature& signature) {
    Args all = std::move(func_[id].args);
    Args kept;
    size_t next = 0;
    if (func_[id].op == Op::CallIndirect) kept.push_back(all[next++]);
    for (const Part& part : signature.params) {
      ValueId arg = all[next++];
      if (InRegister(part)) {
        kept.push_back(arg);
      } else if (part.place == Part::Place::kStack) {
        StoreAt(Address(unit_.outgoing, part.at), arg);
      } else {
        CopyBytes(Address(unit_.outgoing, part.at), arg, LayoutOf(part.layout));
      }
    }
    kept.push_back(memory_);
    func_[id].args = std::move(kept);
    Keep(id);
    GatherResults(id, &signature);
    for (const Part& part : signature.results) {
      if (part.place != Part::Place::kBlock) continue;
      ValueId to = all[next++];
      if (func_[to].op == Op::ConstNil) continue;
      RenewVarDef(to, all.back());
      CopyBytes(to, Address(unit_.outgoing, part.at), LayoutOf(part.layout));
    }
  }

  // A slot that a call's result fills still holds garbage during the call, so its life must start after it.
  void RenewVarDef(ValueId address, ValueId memory) {
    while (func_[address].op == Op::OffPtr) address = func_[address].args[0];
    if (func_[address].op != Op::SlotAddr) return;
    uint32_t slot = func_[address].sym;
    for (; func_[memory].op == Op::VarDef; memory = func_[memory].args[0]) {
      if (func_[memory].sym == slot) Add(Op::VarDef, Ty::kMem, {memory_}, 0, slot);
    }
  }

  // Takes the producer's Results out of the input. `signature` is null if they are all in registers.
  void GatherResults(ValueId producer, const Signature* signature) {
    Args seen;
    for (size_t at = next_; at < input_.size() && func_[input_[at]].ty != Ty::kMem; ++at) {
      ValueId id = input_[at];
      if (func_[id].op != Op::Result || func_[id].args[0] != producer) continue;
      size_t index = func_[id].aux;
      if (index >= seen.size()) seen.resize(index + 1);
      if (!IsRepeated(id, seen[index])) input_[at] = ValueId::kNone;
    }
    auto in_register = [&](size_t index) {
      return signature == nullptr || InRegister(signature->results[index]);
    };
    for (size_t index = 0; index < seen.size(); ++index) {
      if (seen[index] != ValueId::kNone && in_register(index)) Keep(seen[index]);
    }
    for (size_t index = 0; index < seen.size(); ++index) {
      if (seen[index] == ValueId::kNone || in_register(index)) continue;
      Become(seen[index], Op::Load, {Address(unit_.outgoing, signature->results[index].at), memory_});
    }
  }

  void Return() {
    const std::vector<Part>& results = func_.signature.results;
    if (std::ranges::all_of(results, InRegister)) return;
    loc_ = func_[block_].loc;
    Args all = std::move(func_[block_].controls);
    size_t next = 0;
    for (const Part& part : results) {
      if (InRegister(part)) func_[block_].controls.push_back(all[next++]);
      if (part.place == Part::Place::kStack) StoreAt(Address(unit_.incoming, part.at), all[next++]);
    }
    func_[block_].controls.push_back(memory_);
    for (uint32_t index = 0; index < Index(unit_.incoming); ++index) {
      Slot slot = func_.slots[static_cast<SlotId>(index)];
      if (slot.role != Slot::Role::kResult || unit_.in_caller.contains(SlotId{index})) continue;
      ValueId to = Address(unit_.incoming, results[slot.part].at);
      CopyBytes(to, Address(static_cast<SlotId>(index), 0), LayoutOf(slot.layout));
    }
  }

  Unit& unit_;
  Ty word_;
  int word_size_;
  bool sets_g_ = false;
  ValueId memory_{};            // Stands for every memory state.
  std::vector<ValueId> input_;  // The old values of the block being expanded.
  size_t next_ = 0;
  Args awaiting_card_;  // Copied, but not yet known to the collector unless it finds them in registers.
  SignatureId helper_signatures_[4] = {};  // By the number of arguments.
  bool has_helper_signature_[4] = {};
};

SmallVector<Reg, 16> Registers(const Machine& machine, const Signature& signature, bool of_results) {
  SmallVector<Reg, 16> registers;
  for (const Part& part : of_results ? signature.results : signature.params) {
    if (InRegister(part)) registers.push_back(machine.RegisterOf(part, signature.convention, of_results));
  }
  return registers;
}

}  // namespace

SmallVector<Reg, 16> ArgumentRegisters(const Machine& machine, const Signature& signature) {
  return Registers(machine, signature, false);
}

SmallVector<Reg, 16> ResultRegisters(const Machine& machine, const Signature& signature) {
  return Registers(machine, signature, true);
}

void Expand(Unit& unit) {
  Expander(unit).Run();
  ssa::RemoveCopies(unit.func);
}

}  // namespace goral::backend
