// Atomic operations, which the standard library declares without bodies.
#include "frontend/ssagen/intrinsics.h"

namespace goral::ssagen {
namespace {

Ty WidthOf(const Emitter& e, Ty ty) { return ty == Ty::kPtr ? e.word() : ty; }

ValueId Checked(Emitter& e, ValueId address) {
  e.CheckNil(address);
  return address;
}

ValueId Update(Emitter& e, Family family, ValueId address, ValueId x) {
  Ty ty = e.TyOf(x);
  return e.Result(e.EmitWithMemory(ssa::Sized(family, WidthOf(e, ty)), Ty::kMem, {address, x}), 0, ty);
}

ValueId CompareSwap(Emitter& e, ValueId address, ValueId expected, ValueId replacement) {
  Op op = ssa::Sized(Family::AtomicCompareSwap, WidthOf(e, e.TyOf(expected)));
  return e.Result(e.EmitWithMemory(op, Ty::kMem, {address, expected, replacement}), 0, Ty::kI8);
}

// Updates a byte through the aligned 32 bits around it, and gives its old value.
ValueId UpdateByte(Emitter& e, Family family, ValueId address, ValueId byte) {
  ValueId misalignment = e.Binary(Family::And, e.PtrToInt(address), e.Word(3));
  ValueId aligned = e.Element(address, e.Unary(Family::Neg, misalignment), 1);
  ValueId lane = e.context.target.big_endian ? e.Binary(Family::Xor, misalignment, e.Word(3)) : misalignment;
  ValueId shift = e.Resize(e.Scale(lane, 8), Ty::kI64, false);
  ValueId bits = e.Binary(Family::Shl, e.Resize(byte, Ty::kI32, false), shift);
  ValueId others = e.Unary(Family::Com, e.Binary(Family::Shl, e.Const(Ty::kI32, 0xff), shift));
  ValueId old = ValueId::kNone;
  if (family == Family::AtomicSwap) {
    BlockId retry = e.NewBlock();
    e.Jump(retry);
    e.StartOpen(retry);
    old = e.Result(e.EmitWithMemory(Op::AtomicLoad32, Ty::kMem, {aligned}), 0, Ty::kI32);
    e.ContinueIf(CompareSwap(e, aligned, old, e.Binary(Family::Or, e.Binary(Family::And, old, others), bits)),
                 retry, 1);
  } else {
    old = Update(e, family, aligned, family == Family::AtomicAnd ? e.Binary(Family::Or, bits, others) : bits);
  }
  return e.Resize(e.Binary(Family::ShrU, old, shift), Ty::kI8, false);
}

void NoteAddress(Emitter& e, ValueId result, ValueId address, const Operand& written) {
  e.Noting(e.AddressNote(*written.type) | e.ViewNote(address), e.func()[result].args[0]);
}

bool IsPair(const Emitter& e, Ty ty) { return e.context.target.RegistersFor(ty) == 2; }

// For 64 bits where words have 32. They must be aligned, which only variables outside the stack are. The
// runtime keeps none of its own there.
ValueId CallOnPair(Emitter& e, Helper helper, const IntrinsicCall& call) {
  if (call.declaration.package->path.text() == "sync/atomic") e.Escape(call.args[0]);
  ValueId misalignment = e.Binary(Family::And, e.PtrToInt(Checked(e, call[0])), e.Word(7));
  e.Check(e.Equal(misalignment, e.Word(0)), Helper::panicUnaligned);
  Args args;
  for (const Operand& arg : call.args) args.push_back(arg[0]);
  return e.Runtime(helper, args)[0];
}

constexpr Helper PairHelper(Family family) {
  return family == Family::AtomicSwap  ? Helper::pairSwap
         : family == Family::AtomicAdd ? Helper::pairAdd
         : family == Family::AtomicAnd ? Helper::pairAnd
                                       : Helper::pairOr;
}

Args AtomicLoad(Emitter& e, const IntrinsicCall& call) {
  Ty ty = e.Info(call.results[0]).leaves[0].ty;
  if (IsPair(e, ty)) return {CallOnPair(e, Helper::pairLoad, call)};
  return {e.Result(
      e.EmitWithMemory(ssa::Sized(Family::AtomicLoad, WidthOf(e, ty)), Ty::kMem, {Checked(e, call[0])}), 0,
      ty)};
}

Args AtomicStore(Emitter& e, const IntrinsicCall& call) {
  if (IsPair(e, e.TyOf(call[1]))) {
    CallOnPair(e, Helper::pairSwap, call);
    return {};
  }
  e.Escape(call.args[1]);
  e.Noting(e.AddressNote(*call.args[1].type) | e.ViewNote(call[0]),
           e.EmitWithMemory(ssa::Sized(Family::AtomicStore, WidthOf(e, e.TyOf(call[1]))), Ty::kMem,
                            {Checked(e, call[0]), call[1]}));
  return {};
}

template <Family kFamily>
Args AtomicUpdate(Emitter& e, const IntrinsicCall& call) {
  e.Escape(call.args[1]);
  Ty ty = e.TyOf(call[1]);
  ValueId old = IsPair(e, ty)
                    ? CallOnPair(e, PairHelper(kFamily), call)
                    : (ty == Ty::kI8 ? UpdateByte : Update)(e, kFamily, Checked(e, call[0]), call[1]);
  if (kFamily == Family::AtomicSwap && !IsPair(e, ty)) NoteAddress(e, old, call[0], call.args[1]);
  return {kFamily == Family::AtomicAdd ? e.Binary(Family::Add, old, call[1]) : old};
}

Args AtomicCompareSwap(Emitter& e, const IntrinsicCall& call) {
  if (IsPair(e, e.TyOf(call[1]))) return {CallOnPair(e, Helper::pairCompareSwap, call)};
  e.Escape(call.args[2]);
  ValueId swapped = CompareSwap(e, Checked(e, call[0]), call[1], call[2]);
  NoteAddress(e, swapped, call[0], call.args[2]);
  return {swapped};
}

}  // namespace

Intrinsic FindAtomic(std::string_view name) {
  constexpr std::pair<std::string_view, Intrinsic> kByPrefix[] = {
      {"Load", AtomicLoad},
      {"Store", AtomicStore},
      {"store", AtomicStore},
      {"Swap", AtomicUpdate<Family::AtomicSwap>},
      {"Xchg", AtomicUpdate<Family::AtomicSwap>},
      {"Add", AtomicUpdate<Family::AtomicAdd>},
      {"Xadd", AtomicUpdate<Family::AtomicAdd>},
      {"And", AtomicUpdate<Family::AtomicAnd>},
      {"Or", AtomicUpdate<Family::AtomicOr>},
      {"CompareAndSwap", AtomicCompareSwap},
      {"Cas", AtomicCompareSwap},
      {"cas", AtomicCompareSwap},
  };
  for (auto [prefix, intrinsic] : kByPrefix) {
    if (name.starts_with(prefix)) return intrinsic;
  }
  return nullptr;
}

}  // namespace goral::ssagen
