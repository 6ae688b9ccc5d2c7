// Atomic operations, which the standard library declares without bodies.
#include "frontend/ssagen/intrinsics.h"

namespace goral::ssagen {
namespace {

Ty WidthOf(const Emitter& e, Ty ty) { return ty == Ty::kPtr ? e.word() : ty; }

// For the families that have 8, 32 and 64 bits.
Op WithByteForm(const Emitter& e, Op op8, Ty ty) {
  return static_cast<Op>(Index(op8) + (ty == Ty::kI8 ? 0 : WidthOf(e, ty) == Ty::kI32 ? 1 : 2));
}

ValueId Checked(Emitter& e, ValueId address) {
  e.CheckNil(address);
  return address;
}

ValueId Update(Emitter& e, Op op32, ValueId address, ValueId x) {
  Ty ty = e.TyOf(x);
  return e.Result(e.EmitWithMemory(ssa::Sized32(op32, WidthOf(e, ty)), Ty::kMem, {address, x}), 0, ty);
}

ValueId CompareSwap(Emitter& e, ValueId address, ValueId expected, ValueId replacement) {
  Op op = ssa::Sized32(Op::AtomicCompareSwap32, WidthOf(e, e.TyOf(expected)));
  return e.Result(e.EmitWithMemory(op, Ty::kMem, {address, expected, replacement}), 0, Ty::kI8);
}

// Updates a byte through the aligned 32 bits around it, and gives its old value.
ValueId UpdateByte(Emitter& e, Op op32, ValueId address, ValueId byte) {
  ValueId misalignment = e.Binary(Op::And8, e.PtrToInt(address), e.Word(3));
  ValueId aligned = e.Element(address, e.Unary(Op::Neg8, misalignment), 1);
  ValueId lane = e.context.target.big_endian ? e.Binary(Op::Xor8, misalignment, e.Word(3)) : misalignment;
  ValueId shift = e.Resize(e.Scale(lane, 8), Ty::kI64, false);
  ValueId bits = e.Binary(Op::Shl8, e.Resize(byte, Ty::kI32, false), shift);
  ValueId others = e.Unary(Op::Com8, e.Binary(Op::Shl8, e.Const(Ty::kI32, 0xff), shift));
  ValueId old = ValueId::kNone;
  if (op32 == Op::AtomicSwap32) {
    BlockId retry = e.NewBlock();
    e.Jump(retry);
    e.StartOpen(retry);
    old = e.Result(e.EmitWithMemory(Op::AtomicLoad32, Ty::kMem, {aligned}), 0, Ty::kI32);
    e.ContinueIf(CompareSwap(e, aligned, old, e.Binary(Op::Or8, e.Binary(Op::And8, old, others), bits)),
                 retry, 1);
  } else {
    old = Update(e, op32, aligned, op32 == Op::AtomicAnd32 ? e.Binary(Op::Or8, bits, others) : bits);
  }
  return e.Resize(e.Binary(Op::Shr8U, old, shift), Ty::kI8, false);
}

void NoteAddress(Emitter& e, ValueId result, const Operand& written) {
  e.Noting(e.AddressNote(*written.type), e.func()[result].args[0]);
}

Args AtomicLoad(Emitter& e, const IntrinsicCall& call) {
  Ty ty = e.Info(call.results[0]).leaves[0].ty;
  return {e.Result(e.EmitWithMemory(WithByteForm(e, Op::AtomicLoad8, ty), Ty::kMem, {Checked(e, call[0])}), 0,
                   ty)};
}

Args AtomicStore(Emitter& e, const IntrinsicCall& call) {
  e.Escape(call.args[1]);
  e.Noting(e.AddressNote(*call.args[1].type),
           e.EmitWithMemory(WithByteForm(e, Op::AtomicStore8, e.TyOf(call[1])), Ty::kMem,
                            {Checked(e, call[0]), call[1]}));
  return {};
}

template <Op kOp32>
Args AtomicUpdate(Emitter& e, const IntrinsicCall& call) {
  e.Escape(call.args[1]);
  ValueId old = (e.TyOf(call[1]) == Ty::kI8 ? UpdateByte : Update)(e, kOp32, Checked(e, call[0]), call[1]);
  if (kOp32 == Op::AtomicSwap32) NoteAddress(e, old, call.args[1]);
  return {kOp32 == Op::AtomicAdd32 ? e.Binary(Op::Add8, old, call[1]) : old};
}

Args AtomicCompareSwap(Emitter& e, const IntrinsicCall& call) {
  e.Escape(call.args[2]);
  ValueId swapped = CompareSwap(e, Checked(e, call[0]), call[1], call[2]);
  NoteAddress(e, swapped, call.args[2]);
  return {swapped};
}

}  // namespace

Intrinsic FindAtomic(std::string_view name) {
  constexpr std::pair<std::string_view, Intrinsic> kByPrefix[] = {
      {"Load", AtomicLoad},
      {"Store", AtomicStore},
      {"store", AtomicStore},
      {"Swap", AtomicUpdate<Op::AtomicSwap32>},
      {"Xchg", AtomicUpdate<Op::AtomicSwap32>},
      {"Add", AtomicUpdate<Op::AtomicAdd32>},
      {"Xadd", AtomicUpdate<Op::AtomicAdd32>},
      {"And", AtomicUpdate<Op::AtomicAnd32>},
      {"Or", AtomicUpdate<Op::AtomicOr32>},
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
