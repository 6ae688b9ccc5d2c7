// Operators and conversions on numbers.
//
// Assumes: nothing beyond the Go spec. A float out of an integer type's range converts to what the machine
//          gives.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

inline bool IsInteger(const TypeInfo& type) { return type.kind >= Kind::kInt && type.kind <= Kind::kUintptr; }
inline bool IsSigned(const TypeInfo& type) { return type.kind >= Kind::kInt && type.kind <= Kind::kInt64; }
inline bool IsFloat(const TypeInfo& type) {
  return type.kind == Kind::kFloat32 || type.kind == Kind::kFloat64;
}
inline bool IsComplex(const TypeInfo& type) {
  return type.kind == Kind::kComplex64 || type.kind == Kind::kComplex128;
}
inline bool IsNumber(const TypeInfo& type) {
  return type.kind >= Kind::kInt && type.kind <= Kind::kComplex128;
}

Operand ApplyUnary(Emitter& e, syntax::Op op, const Operand& x);
// Arithmetic and shifts; not comparisons or concatenation.
Operand ApplyBinary(Emitter& e, syntax::Op op, const Operand& x, const Operand& y);
// A constant count, which may be larger than any integer type.
Operand ShiftCount(Emitter& e, const types::Constant& count);
// x < y or x <= y, for numbers and strings.
ValueId Precedes(Emitter& e, const Operand& x, const Operand& y, bool or_equal);
Operand MinOrMax(Emitter& e, bool is_min, const Operand& x, const Operand& y);
Operand ConvertNumber(Emitter& e, const Operand& x, const TypeInfo& to);
// An index or a length as a word. One that does not fit becomes negative.
ValueId ToWord(Emitter& e, const Operand& integer);

}  // namespace goral::ssagen
