// Checks unary and binary operators, and folds them on constants.
#include "frontend/types/checker.h"

namespace goral::types {
namespace {

bool IsDefinedOn(Op op, const Type* type) {
  switch (op) {
    case Op::kAdd: return ForAll(type, [](const Type* each) { return IsNumeric(each) || IsString(each); });
    case Op::kSub:
    case Op::kMul:
    case Op::kDiv:
    case Op::kPlus:
    case Op::kNeg: return ForAll(type, IsNumeric);
    case Op::kOrOr:
    case Op::kAndAnd:
    case Op::kNot: return ForAll(type, IsBoolean);
    default: return ForAll(type, IsInteger);
  }
}

std::string_view OperationName(Op op) {
  switch (op) {
    case Op::kAdd: return "addition ";
    case Op::kSub: return "subtraction ";
    case Op::kMul: return "multiplication ";
    case Op::kXor: return "bitwise XOR ";
    case Op::kShl: return "shift ";
    case Op::kComplement: return "bitwise complement ";
    default: return "";
  }
}

}  // namespace

Operand Checker::ConstantResult(NodeId id, const Type* type, Constant value) {
  constexpr size_t kMaxIntegerBits = 512;
  Operand x{Mode::kConstant, type, value, id};
  if (!value.is_known()) {
    return Error(tree_.PosOf(id), "constant result is not representable{}",
                 tree_[id].op == Op::kDiv ? ": overflow or division by zero" : "");
  }
  if (IsUntyped(type)) {
    if (value.kind() != Constant::Kind::kInt || value.BitLength() <= kMaxIntegerBits) return x;
    return Error(tree_.PosOf(id), "constant {}overflow", OperationName(tree_[id].op));
  }
  if (Fit fit = Represent(x.value, type, sizes_); fit != Fit::kFits) {
    ReportMisfit(x, Underlying(type), fit);
    return {};
  }
  return x;
}

Operand Checker::Dereference(NodeId id) {
  Operand x = ValueOrType(syntax::Unary(tree_, id).operand());
  if (x.mode == Mode::kType) {
    RequireValueType(Where(x), x.type);
    return {Mode::kType, PointerTo(x.type)};
  }
  if (!IsValid(x.type)) return {};
  const Type* pointer = CommonUnderlying(x.type);
  if (pointer && pointer->kind == Kind::kPointer) return {Mode::kVariable, pointer->elem};
  return Error(x, "invalid operation: cannot indirect {}", x);
}

const Type* Checker::ChannelElement(const Operand& channel, ChanDir direction) {
  if (!IsValid(channel.type)) return nullptr;
  const Type* core = CommonUnderlying(channel.type);
  bool sends = direction == ChanDir::kSend;
  std::string_view verb = sends ? "send to" : "receive from";
  if (!core) {
    Error(channel, "invalid operation: cannot {} {}: no common channel type", verb, channel);
  } else if (core->kind != Kind::kChan) {
    Error(channel, "invalid operation: cannot {} non-channel {} {}", verb, core, channel);
  } else if (core->dir != direction && core->dir != ChanDir::kBoth) {
    Error(channel, "invalid operation: cannot {} {}-only channel {} {}", verb, sends ? "receive" : "send",
          core, channel);
  } else {
    return core->elem;
  }
  return nullptr;
}

Operand Checker::Unary(NodeId id) {
  Op op = tree_[id].op;
  Operand x = Value(syntax::Unary(tree_, id).operand());
  if (!x.valid()) return {};
  if (op == Op::kAddress) {
    bool is_literal = tree_.KindOf(tree_.Unparen(x.node)) == NodeKind::kCompositeLit;
    if (x.mode == Mode::kVariable || is_literal) return {Mode::kValue, PointerTo(x.type)};
    return Error(x, "invalid operation: cannot take address of {}", x);
  }
  if (op == Op::kReceive) {
    has_effects_ = true;
    const Type* element = ChannelElement(x, ChanDir::kReceive);
    return element ? Operand{.mode = Mode::kValue, .type = element, .comma_ok = true} : Operand();
  }
  if (op == Op::kTilde) {
    return Error(id, "cannot use ~ outside of interface or type constraint{}",
                 IsInteger(x.type) ? " (use ^ for bitwise complement)" : "");
  }
  if (!IsDefinedOn(op, x.type)) return Error(x, "invalid operation: operator {} not defined on {}", op, x);
  if (!x.is_constant()) return {Mode::kValue, x.type};
  int unsigned_bits = IsUnsigned(x.type) ? static_cast<int>(8 * sizes_.Sizeof(x.type)) : 0;
  return ConstantResult(id, x.type, Constant::Unary(op, x.value, unsigned_bits));
}

// Gives an untyped operand the type of the other, if it is of that sort. Returns false after an error.
bool Checker::MatchTypes(Operand& x, Operand& y) {
  for (auto [untyped, other] : {std::pair(&x, &y), std::pair(&y, &x)}) {
    Fit fit = FitUntyped(*untyped, other->type);
    if (fit == Fit::kFits || fit == Fit::kMismatch) continue;
    ReportMisfit(*untyped, IsInterface(other->type) ? DefaultType(untyped->type) : other->type, fit);
    return false;
  }
  return true;
}

Operand Checker::Mismatch(NodeId id, const Operand& x, const Operand& y) {
  if (!IsValid(x.type) || !IsValid(y.type)) return {};
  return Error(id, "invalid operation: {} (mismatched types {} and {})", id, x.type, y.type);
}

Operand Checker::Binary(NodeId id, Operand x, Operand y) {
  Op op = tree_[id].op;
  if (!x.valid() || !y.valid()) return {};
  if (IsShift(op)) return Shift(id, x, y);
  if (!IsComparison(op) && IsInterface(x.type) != IsInterface(y.type)) return Mismatch(id, x, y);
  if (x.type != y.type && !MatchTypes(x, y)) return {};
  if (IsComparison(op)) return Comparison(id, x, y);
  if (x.type != y.type) return Mismatch(id, x, y);
  if (!IsDefinedOn(op, x.type)) {
    return IsValid(x.type) ? Error(x, "invalid operation: operator {} not defined on {}", op, x) : Operand();
  }
  if ((op == Op::kDiv || op == Op::kRem) && y.is_constant() && y.value.Sign() == 0 &&
      (x.is_constant() || ForAll(x.type, IsInteger))) {
    return Error(y, "invalid operation: division by zero");
  }
  if (!x.is_constant() || !y.is_constant()) return {Mode::kValue, x.type};
  if (op == Op::kDiv && !IsInteger(x.type) && x.value.kind() == Constant::Kind::kInt)
    x.value = x.value.ToFloat();
  return ConstantResult(id, x.type, Constant::Binary(op, x.value, y.value));
}

Operand Checker::Comparison(NodeId id, Operand& x, Operand& y) {
  Op op = tree_[id].op;
  if (std::string why = trusted() ? "" : WhyNotComparable(op, x, y); !why.empty()) {
    return Error(why.starts_with("mismatched") ? y : x, "invalid operation: {} ({})", id, why);
  }
  const Type* untyped_bool = Basic(Kind::kUntypedBool);
  if (x.is_constant() && y.is_constant()) {
    return {Mode::kConstant, untyped_bool, Constant::Bool(Constant::Compare(op, x.value, y.value))};
  }
  for (Operand* side : {&x, &y}) ConvertUntyped(*side, DefaultType(side->type));
  return {Mode::kValue, untyped_bool};
}

Operand Checker::Shift(NodeId id, Operand& x, Operand& y) {
  // Enough to write the smallest float64 as 1 over a shift.
  constexpr int64_t kMaxConstantCount = 1023 - 1 + 52;
  bool is_whole = x.is_constant() && IsUntyped(x.type) && x.value.ToInt().is_known();
  if (!is_whole && !ForAll(x.type, IsInteger))
    return Error(x, "invalid operation: shifted operand {} must be integer", x);
  if (y.is_constant() && y.value.ToInt().is_known() && y.value.Sign() < 0) {
    return Error(y, "invalid operation: negative shift count {}", y);
  }
  if (IsUntyped(y.type) && IsNumeric(y.type)) {
    if (!ConvertUntyped(y, Basic(Kind::kUint))) return {};
  } else if (!ForAll(y.type, IsInteger) &&
             !(y.is_constant() && y.value.ToInt().is_known() && x.is_constant())) {
    return Error(y, "invalid operation: shift count {} must be integer", y);
  } else if (file_.language_version < 13 && !y.is_constant() && !ForAll(y.type, IsUnsigned)) {
    RequireVersion(y.node, 13, Text("invalid operation: signed shift count {}", y));
  }
  // An untyped left operand takes its type from the context of the whole shift: see SetFinalType.
  if (!x.is_constant() || !y.is_constant()) return {Mode::kValue, x.type};
  int64_t count = y.value.ToInt().ExactInt64().value_or(INT64_MAX);
  if (count > kMaxConstantCount) return Error(y, "invalid operation: invalid shift count {}", y);
  return ConstantResult(id, IsInteger(x.type) ? x.type : Basic(Kind::kUntypedInt),
                        Constant::Shift(tree_[id].op, x.value.ToInt(), count));
}

}  // namespace goral::types
