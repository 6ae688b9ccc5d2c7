// The functions of math/bits from which numbers of several words are built.
#include "frontend/ssagen/intrinsics.h"

namespace goral::ssagen {
namespace {

using Call = const IntrinsicCall&;

ValueId ApplyToThree(Emitter& e, Op op, Call call) {
  return e.Emit(op, Ty::kI64, {call[0], call[1], call[2]});
}

template <Op kResult, Op kCarry>
Args WithFlag(Emitter& e, Call call) {
  // A braced list runs in order, and the carry is free if it comes second.
  return {ApplyToThree(e, kResult, call), ApplyToThree(e, kCarry, call)};
}

ValueId Below(Emitter& e, ValueId x, ValueId y) {
  return e.Resize(e.Compare(Family::LessU, x, y), Ty::kI64, false);
}

Args AddByComparing(Emitter& e, Call call) {
  ValueId partial = e.Binary(Family::Add, call[0], call[1]);
  ValueId wrapped = Below(e, partial, call[1]);
  ValueId sum = e.Binary(Family::Add, partial, call[2]);
  return {sum, e.Binary(Family::Or, wrapped, Below(e, sum, partial))};
}

Args SubtractByComparing(Emitter& e, Call call) {
  ValueId wrapped = Below(e, call[0], call[1]);
  ValueId partial = e.Binary(Family::Sub, call[0], call[1]);
  ValueId difference = e.Binary(Family::Sub, partial, call[2]);
  return {difference, e.Binary(Family::Or, wrapped, Below(e, partial, difference))};
}

Args Divide(Emitter& e, Call call) {
  e.Check(e.Compare(Family::Neq, call[2], e.Const(Ty::kI64, 0)), Helper::panicdivide);
  e.Check(e.Compare(Family::LessU, call[0], call[2]), Helper::panicoverflow);
  ValueId quotient = ApplyToThree(e, Op::DivWide, call);
  return {quotient, e.Binary(Family::Sub, call[1], e.Binary(Family::Mul, quotient, call[2]))};
}

}  // namespace

Intrinsic FindWideArithmetic(const types::Func& func, const ssa::Target& target) {
  static const Name kPackage("math/bits");
  if (func.package->path != kPackage) return nullptr;
  bool has_flag = !target.Info(Op::Carry).is_missing;
  std::string_view name = func.name.text();
  if (name == "Add64") return has_flag ? WithFlag<Op::AddCarrying, Op::Carry> : AddByComparing;
  if (name == "Sub64") return has_flag ? WithFlag<Op::SubBorrowing, Op::Borrow> : SubtractByComparing;
  return name == "Div64" && !target.Info(Op::DivWide).is_missing ? Divide : nullptr;
}

}  // namespace goral::ssagen
