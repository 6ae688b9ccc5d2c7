// Questions about generic ops. gen makes Op and Family from rules/generic, and nothing depends on their
// order.
#pragma once

#include "middle/ssa/generic_ops.h"
#include "middle/ssa/ty.h"
#include "support/ids.h"

namespace goral::ssa {

// A family is the ops whose names differ only in their widths: Add8 to Add64 are Family::Add, Div8U to Div64U
// are DivU, and SignExt8to16 is one of SignExt. An op without a width is a family by itself.
constexpr Family FamilyOf(Op op) { return op < Op::kFirstTarget ? kFamilies[Index(op)] : Family::Invalid; }

// Whether the op belongs to any of these families.
template <typename... Families>
constexpr bool Is(Op op, Families... families) {
  Family family = FamilyOf(op);
  return ((family == families) || ...);
}

// The member with these two widths, for integers or floats.
constexpr Op Sized(Family family, Ty from, Ty to) {
  auto width = [](Ty ty) { return ty == Ty::kF32 ? Ty::kI32 : ty == Ty::kF64 ? Ty::kI64 : ty; };
  return kMembers[Index(family)][Index(width(from))][Index(width(to))];
}
constexpr Op Sized(Family family, Ty ty) { return Sized(family, ty, ty); }

// The op that extends or truncates an integer to another width.
constexpr Op Resizing(Ty from, Ty to, bool is_signed) {
  return Sized(to < from ? Family::Trunc : is_signed ? Family::SignExt : Family::ZeroExt, from, to);
}

constexpr bool IsIntConst(Op op) { return Is(op, Family::Const); }
constexpr bool IsConst(Op op) { return Is(op, Family::Const, Family::ConstF, Family::ConstNil); }
// The address of a symbol or a slot.
constexpr bool IsNamedAddress(Op op) { return op == Op::Addr || op == Op::SlotAddr; }
constexpr bool IsPointerSum(Op op) { return op == Op::OffPtr || op == Op::AddPtr; }
constexpr bool IsDivision(Op op) { return Is(op, Family::Div, Family::DivU, Family::Mod, Family::ModU); }
constexpr bool IsShift(Op op) { return Is(op, Family::Shl, Family::Shr, Family::ShrU); }
constexpr bool IsBitwise(Op op) { return Is(op, Family::And, Family::Or, Family::Xor, Family::Com); }
constexpr bool IsBitCount(Op op) {
  return Is(op, Family::TrailingZeros, Family::LeadingZeros, Family::PopCount);
}
constexpr bool IsResize(Op op) { return Is(op, Family::SignExt, Family::ZeroExt, Family::Trunc); }
constexpr bool IsOrdering(Op op) { return Is(op, Family::Less, Family::Leq, Family::LessU, Family::LeqU); }
// Of integers or pointers.
constexpr bool IsComparison(Op op) {
  return IsOrdering(op) || Is(op, Family::Eq, Family::Neq, Family::EqPtr, Family::NeqPtr);
}
constexpr bool IsFloatComparison(Op op) {
  return Is(op, Family::EqF, Family::NeqF, Family::LessF, Family::LeqF);
}
constexpr bool IsAtomicWrite(Op op) {
  return Is(op, Family::AtomicStore, Family::AtomicSwap, Family::AtomicAdd, Family::AtomicAnd,
            Family::AtomicOr, Family::AtomicCompareSwap);
}
constexpr bool IsAtomic(Op op) { return IsAtomicWrite(op) || Is(op, Family::AtomicLoad); }

// Whether the op's result follows from its arguments alone, on every target.
constexpr bool IsPure(Op op) { return op < Op::kFirstTarget && kIsPure[Index(op)]; }

}  // namespace goral::ssa
