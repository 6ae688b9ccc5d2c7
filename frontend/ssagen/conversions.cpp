#include "frontend/ssagen/conversions.h"

#include "frontend/ssagen/arithmetic.h"
#include "frontend/ssagen/interfaces.h"
#include "frontend/ssagen/slices.h"

namespace goral::ssagen {
namespace {

Args ToString(Emitter& e, const Operand& value) {
  const std::initializer_list<Ty> string = {Ty::kPtr, e.word()};
  if (IsInteger(*value.type)) {
    return e.Runtime("intstring", {ScratchBuffer(e), e.Resize(value[0], Ty::kI64, IsSigned(*value.type))},
                     string, Pointers::kAnalyzed);
  }
  if (ElemOf(e, *value.type).size > 1)
    return e.Runtime("slicerunetostring", {value[0], value[1], value[2]}, string);
  return e.Runtime("slicebytetostring", {ScratchBuffer(e), value[0], value[1]}, string, Pointers::kAnalyzed);
}

Args FromString(Emitter& e, const Operand& value, const TypeInfo& to) {
  const std::initializer_list<Ty> slice = {Ty::kPtr, e.word(), e.word()};
  const TypeInfo& elem = ElemOf(e, to);
  if (elem.size > 1) return e.Runtime("stringtoslicerune", {value[0], value[1]}, slice);
  if (std::optional<int64_t> length = e.KnownInteger(value[1])) {
    const TypeInfo& array = e.Info(types::ArrayOf(elem.type, *length));
    ValueId bytes = e.New(array);
    if (*length > 0) e.Set(bytes, e.Get(array, value[0]));
    return {bytes, value[1], value[1]};
  }
  return e.Runtime("stringtoslicebyte", {ScratchBuffer(e), value[0], value[1]}, slice, Pointers::kAnalyzed);
}

Operand SliceToArray(Emitter& e, const Operand& slice, const TypeInfo& to) {
  const Type* array = to.kind == Kind::kArray ? to.underlying : types::Underlying(to.underlying->elem);
  if (array->length > 0) e.CheckBounds(ssa::kSliceToArray, e.Word(array->length), slice[1]);
  return to.kind == Kind::kArray ? e.Get(to, slice[0]) : Operand{&to, {slice[0]}};
}

// The arguments through which arithmetic on an address keeps it one.
std::span<const ValueId> AddressOperands(const Emitter& e, const ssa::Value& value) {
  for (Op op : {Op::Add8, Op::And8, Op::Or8, Op::Xor8}) {
    if (value.op == ssa::Sized(op, e.word())) return value.args;
  }
  return {value.args.data(), value.op == ssa::Sized(Op::Sub8, e.word()) ? 1U : 0U};
}

}  // namespace

Operand Convert(Emitter& e, const Operand& value, const TypeInfo& to) {
  const TypeInfo& from = *value.type;
  if (&from == &to) return value;
  if (to.kind == Kind::kInterface) return ToInterface(e, value, to);
  if (from.kind != to.kind) {
    if (IsNumber(from) && IsNumber(to)) return ConvertNumber(e, value, to);
    if (to.kind == Kind::kString) return {&to, ToString(e, value)};
    if (from.kind == Kind::kString) return {&to, FromString(e, value, to)};
    if (from.kind == Kind::kSlice) return SliceToArray(e, value, to);
    if (to.kind == Kind::kUintptr) return {&to, {e.PtrToInt(value[0])}};
    if (from.kind == Kind::kUintptr) return {&to, {e.IntToPtr(value[0])}};
  }
  return {&to, value.parts, value.hold};
}

ValueId PointerBehind(const Emitter& e, ValueId integer, ValueId first) {
  if (integer < first) return ValueId::kNone;
  const ssa::Value& value = e.func()[integer];
  if (value.op == Op::PtrToInt) return value.args[0];
  for (ValueId arg : AddressOperands(e, value)) {
    if (ValueId pointer = PointerBehind(e, arg, first); pointer != ValueId::kNone) return pointer;
  }
  return ValueId::kNone;
}

ValueId IntegerToPointer(Emitter& e, ValueId integer, ValueId first) {
  ValueId pointer = PointerBehind(e, integer, first);
  if (pointer == ValueId::kNone) return e.IntToPtr(integer);
  ssa::Value value = e.func()[integer];
  if (value.op == Op::PtrToInt) return pointer;
  bool adds = value.op == ssa::Sized(Op::Add8, e.word());
  ValueId offset = ValueId::kNone;
  if (e.func()[value.args[0]].op == Op::PtrToInt && PointerBehind(e, value.args[0], first) == pointer &&
      (adds || value.op == ssa::Sized(Op::Sub8, e.word()))) {
    offset = adds ? value.args[1] : e.Unary(Op::Neg8, value.args[1]);
  } else {
    offset = e.Binary(Op::Sub8, integer, e.PtrToInt(pointer));
  }
  return e.Element(pointer, offset, 1);
}

}  // namespace goral::ssagen
