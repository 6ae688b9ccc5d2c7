// Checks calls of the built-in functions, those of package unsafe among them.
#include <algorithm>

#include "frontend/types/checker.h"

namespace goral::types {
namespace {

Operand NoValue() { return {Mode::kNoValue, TupleOf({})}; }
Operand ValueOfKind(Kind kind) { return {Mode::kValue, Basic(kind)}; }

// The common underlying type, if it is of this kind.
const Type* CoreOfKind(const Type* type, Kind kind) {
  const Type* core = CommonUnderlying(type);
  return core && core->kind == kind ? core : nullptr;
}

// The one element type of all slices in the type set, where strings may count as slices of bytes.
const Type* SliceElement(const Type* type, bool allow_strings) {
  const Type* element = nullptr;
  bool agree = ForAll(type, [&](const Type* underlying) {
    const Type* next = underlying->kind == Kind::kSlice        ? underlying->elem
                       : allow_strings && IsString(underlying) ? Basic(Kind::kUint8)
                                                               : nullptr;
    if (!element) element = next;
    return next && next == element;
  });
  return agree ? element : nullptr;
}

// The rules of each built-in function, for a call that has the right number of arguments.
class BuiltinChecker {
 public:
  // `has_effects` is whether the arguments have a call or a receive.
  BuiltinChecker(Checker& checker, bool has_effects)
      : checker_(checker), tree_(*checker.body().tree), has_effects_(has_effects) {}

  // `args` is empty for those that look at their arguments' syntax: make, new and Offsetof.
  Operand Result(NodeId id, Builtin builtin, Operands& args);

 private:
  Operand Append(NodeId id, Operands& args);
  Operand Length(Builtin builtin, Operand& x);
  Operand ComplexCall(NodeId id, Operand& x, Operand& y);
  Operand ComplexPart(Builtin builtin, Operand& x);
  Operand Copy(Operand& to, Operand& from);
  Operand Delete(Operand& map, Operand& key);
  Operand Make(NodeId id, NodeList args);
  Operand New(NodeId arg);
  Operand MinMax(NodeId id, Op op, Operands& args);
  Operand Offsetof(NodeId arg);
  Operand UnsafeCall(Builtin builtin, Operands& args);

  Checker& checker_;
  const syntax::Tree& tree_;
  const bool has_effects_;
};

Operand BuiltinChecker::Result(NodeId id, Builtin builtin, Operands& args) {
  switch (builtin) {
    case Builtin::kMake: return Make(id, syntax::Call(tree_, id).args());
    case Builtin::kNew: return New(syntax::Call(tree_, id).args()[0]);
    case Builtin::kOffsetof: return Offsetof(syntax::Call(tree_, id).args()[0]);
    case Builtin::kAppend: return Append(id, args);
    case Builtin::kCap:
    case Builtin::kLen: return Length(builtin, args[0]);
    case Builtin::kClear:
      if (ForAll(args[0].type,
                 [](const Type* each) { return each->kind == Kind::kMap || each->kind == Kind::kSlice; })) {
        return NoValue();
      }
      return checker_.Error(
          args[0], "invalid argument: cannot clear {}: argument must be (or constrained by) map or slice",
          args[0]);
    case Builtin::kClose:
      if (!ForAll(args[0].type, [](const Type* each) { return each->kind == Kind::kChan; })) {
        return checker_.Error(args[0], "invalid operation: cannot close non-channel {}", args[0]);
      }
      if (ForAll(args[0].type, [](const Type* each) { return each->dir != ChanDir::kReceive; }))
        return NoValue();
      return checker_.Error(args[0], "invalid operation: cannot close receive-only channel {}", args[0]);
    case Builtin::kComplex: return ComplexCall(id, args[0], args[1]);
    case Builtin::kImag:
    case Builtin::kReal: return ComplexPart(builtin, args[0]);
    case Builtin::kCopy: return Copy(args[0], args[1]);
    case Builtin::kDelete: return Delete(args[0], args[1]);
    case Builtin::kMax: return MinMax(id, Op::kGt, args);
    case Builtin::kMin: return MinMax(id, Op::kLt, args);
    case Builtin::kPanic: checker_.Assign(args[0], AnyType(), "argument to panic"); return NoValue();
    case Builtin::kPrint:
    case Builtin::kPrintln:
      for (Operand& arg : args) {
        checker_.Assign(
            arg, nullptr,
            builtin == Builtin::kPrint ? "argument to built-in print" : "argument to built-in println");
        Kind kind = UnderlyingKind(arg.type);
        if (kind == Kind::kStruct || kind == Kind::kArray)
          checker_.Error(arg, "illegal types for operand: print\n\t{}", arg.type);
      }
      return NoValue();
    case Builtin::kRecover: return {Mode::kValue, AnyType()};
    default: return UnsafeCall(builtin, args);
  }
}

Operand BuiltinChecker::Append(NodeId id, Operands& args) {
  const Type* element = SliceElement(args[0].type, false);
  if (!element) {
    return checker_.Error(args[0], "invalid append: argument must be a slice; have {}",
                          args[0].is_nil() ? "untyped nil" : checker_.Describe(args[0]));
  }
  const Type* const params[] = {args[0].type, SliceOf(element)};
  if (!syntax::Call(tree_, id).has_dots()) {
    for (Operand& arg : std::span(args).subspan(1)) checker_.Assign(arg, element, "argument to append");
  } else if (checker_.CheckArgumentCount(id, Signature(params, {}, true), args)) {
    bool is_text = element == Basic(Kind::kUint8) && SliceElement(args[1].type, true) == element;
    checker_.Assign(args[1], is_text ? nullptr : params[1], "argument to append");
  }
  return {Mode::kValue, args[0].type};
}

Operand BuiltinChecker::Length(Builtin builtin, Operand& x) {
  bool is_len = builtin == Builtin::kLen;
  bool is_defined = ForAll(x.type, [&](const Type* underlying) {
    Kind kind = DerefArray(underlying)->kind;
    return kind == Kind::kArray || kind == Kind::kSlice || kind == Kind::kChan ||
           (is_len && (kind == Kind::kMap || IsString(underlying)));
  });
  if (!is_defined) {
    bool points_to_invalid = x.type->kind == Kind::kPointer && !IsValid(x.type->elem);
    return points_to_invalid
               ? Operand()
               : checker_.Error(x, "invalid argument: {} for built-in {}", x, InfoOf(builtin).name);
  }
  const Type* array = DerefArray(Underlying(x.type));
  if (x.is_constant()) return {Mode::kConstant, Basic(Kind::kInt), Constant::Uint(x.value.StringLength())};
  if (array->kind != Kind::kArray || has_effects_) return ValueOfKind(Kind::kInt);
  return {Mode::kConstant, Basic(Kind::kInt), Constant::Int(array->length)};
}

Operand BuiltinChecker::ComplexCall(NodeId id, Operand& x, Operand& y) {
  bool is_constant = x.is_constant() && y.is_constant();
  if (IsUntyped(x.type) && IsUntyped(y.type)) {
    for (Operand* part : {&x, &y}) {
      if (!is_constant) {
        checker_.ConvertUntyped(*part, Basic(Kind::kFloat64));
      } else if (part->value.ToFloat().is_known()) {
        part->type = Basic(Kind::kUntypedFloat);
      }
    }
  } else if (checker_.ConvertUntyped(x, y.type)) {
    checker_.ConvertUntyped(y, x.type);
  }
  if (!x.valid() || !y.valid()) return {};
  if (x.type != y.type) return checker_.Mismatch(id, x, y);
  if (!IsFloat(x.type))
    return checker_.Error(x, "invalid argument: arguments have type {}, expected floating-point", x.type);
  Kind kind = UnderlyingKind(x.type) == Kind::kFloat32 ? Kind::kComplex64
              : IsUntyped(x.type)                      ? Kind::kUntypedComplex
                                                       : Kind::kComplex128;
  if (!is_constant) return ValueOfKind(kind);
  return {Mode::kConstant, Basic(kind), Constant::Complex(x.value.ToFloat(), y.value.ToFloat())};
}

Operand BuiltinChecker::ComplexPart(Builtin builtin, Operand& x) {
  if (IsUntyped(x.type) && IsNumeric(x.type)) {
    if (!checker_.ConvertUntyped(x, Basic(x.is_constant() ? Kind::kUntypedComplex : Kind::kComplex128)))
      return {};
  }
  if (!IsComplex(x.type))
    return checker_.Error(x, "invalid argument: argument has type {}, expected complex type", x.type);
  Kind kind = UnderlyingKind(x.type) == Kind::kComplex64 ? Kind::kFloat32
              : IsUntyped(x.type)                        ? Kind::kUntypedFloat
                                                         : Kind::kFloat64;
  if (!x.is_constant()) return ValueOfKind(kind);
  return {Mode::kConstant, Basic(kind),
          (builtin == Builtin::kReal ? x.value.Real() : x.value.Imag()).ToFloat()};
}

Operand BuiltinChecker::Copy(Operand& to, Operand& from) {
  const Type* to_element = SliceElement(to.type, false);
  const Type* from_element = SliceElement(from.type, true);
  if (!to_element || !from_element) {
    const Operand& bad = to_element ? from : to;
    return checker_.Error(bad, "invalid copy: argument must be a slice; have {}",
                          bad.is_nil() ? "untyped nil" : checker_.Describe(bad));
  }
  if (to_element != from_element) {
    return checker_.Error(to, "invalid copy: arguments {} and {} have different element types {} and {}", to,
                          from, to_element, from_element);
  }
  checker_.Assign(from, nullptr, "argument to copy");
  return ValueOfKind(Kind::kInt);
}

Operand BuiltinChecker::Delete(Operand& map, Operand& key) {
  const Type* key_type = nullptr;
  if (!ForAll(map.type, [&](const Type* each) { return (key_type = each->key) != nullptr; })) {
    return checker_.Error(map, "invalid argument: {} is not a map", map);
  }
  if (!ForAll(map.type, [&](const Type* each) { return each->key == key_type; })) {
    return checker_.Error(map, "invalid argument: maps of {} must have identical key types", map);
  }
  checker_.Assign(key, key_type, "argument to delete");
  return NoValue();
}

Operand BuiltinChecker::Make(NodeId id, NodeList args) {
  const Type* type = checker_.ValueType(args[0]);
  size_t least = CoreOfKind(type, Kind::kSlice) ? 2 : 1;
  if (least == 1 && !CoreOfKind(type, Kind::kMap) && !CoreOfKind(type, Kind::kChan)) {
    checker_.Use(args.subspan(1));
    if (!IsValid(type)) return {};
    return checker_.Error(
        args[0], "invalid argument: cannot make {}: {}", args[0],
        CommonUnderlying(type) ? "type must be slice, map, or channel" : "no common underlying type");
  }
  if (args.size() < least || args.size() > least + 1) {
    checker_.Use(args.subspan(1));
    return checker_.Error(id, "invalid operation: {} expects {} or {} arguments; found {}", id, least,
                          least + 1, args.size());
  }
  int64_t length = args.size() > 1 ? checker_.IndexValue(checker_.Value(args[1]), -1) : -1;
  int64_t capacity = args.size() > 2 ? checker_.IndexValue(checker_.Value(args[2]), -1) : -1;
  if (capacity >= 0 && length > capacity)
    checker_.Error(args[1], "invalid argument: length and capacity swapped");
  return {Mode::kValue, type};
}

Operand BuiltinChecker::New(NodeId arg) {
  Operand x = checker_.ValueOrType(arg);
  if (x.mode == Mode::kType) {
    checker_.RequireValueType(checker_.Where(arg), x.type);
  } else if (!checker_.Assign(x, nullptr, "argument to new")) {
    return {};
  } else if (checker_.language_version() < 26) {
    checker_.RequireVersion(arg, 26, checker_.Text("new({})", arg));
  }
  return {Mode::kValue, PointerTo(x.type)};
}

Operand BuiltinChecker::MinMax(NodeId id, Op op, Operands& args) {
  Operand result = args[0];
  for (Operand& arg : args) {
    if (!ForAll(arg.type, IsOrdered))
      return checker_.Error(arg, "invalid argument: {} cannot be ordered", arg);
    if (IsUntyped(result.type) && (!IsUntyped(arg.type) || arg.type->kind > result.type->kind))
      result.type = arg.type;
  }
  bool is_constant = std::ranges::all_of(args, &Operand::is_constant);
  const Type* type = is_constant ? result.type : DefaultType(result.type);
  for (Operand& arg : args) {
    Fit fit = checker_.FitUntyped(arg, type);
    if (fit > Fit::kMismatch) {
      checker_.ReportMisfit(arg, type, fit);
      return {};
    }
    if (arg.type != type)
      return checker_.Error(arg, "invalid argument: mismatched types {} and {} (type of {})", type, arg.type,
                            arg.node);
    if (is_constant && (&arg == args.data() || Constant::Compare(op, arg.value, result.value)))
      result.value = arg.value;
  }
  return is_constant ? checker_.ConstantResult(id, type, result.value) : Operand{Mode::kValue, type};
}

Operand BuiltinChecker::Offsetof(NodeId arg) {
  NodeId selector = tree_.Unparen(arg);
  if (!checker_.Value(arg).valid()) return {};
  if (!checker_.Info(selector).has_selection)
    return checker_.Error(arg, "invalid argument: {} is not a selector expression", arg);
  const Member& member = checker_.Info(selector).selection->member;
  if (member.kind != Member::Kind::kField)
    return checker_.Error(arg, "invalid argument: {} is a method value", arg);
  const Type* base = checker_.Info(syntax::Selector(tree_, selector).operand()).type;
  if (UnderlyingKind(base) == Kind::kPointer) base = Underlying(base)->elem;
  bool is_constant = !HasVariableSize(base);
  int64_t offset = 0;
  const Type* type = base;
  for (uint32_t field : member.path) {
    if (UnderlyingKind(type) == Kind::kPointer) {
      return checker_.Error(arg, "invalid argument: field {} is embedded via a pointer in {}", member.name,
                            base);
    }
    int64_t step = is_constant ? checker_.sizes().Offsetof(type, field) : 0;
    if (step == Sizes::kTooLarge || __builtin_add_overflow(offset, step, &offset)) {
      return checker_.Error(arg, "{} is too large", arg);
    }
    type = Underlying(type)->fields[field].type;
  }
  return {is_constant ? Mode::kConstant : Mode::kValue, Basic(Kind::kUintptr), Constant::Int(offset)};
}

Operand BuiltinChecker::UnsafeCall(Builtin builtin, Operands& args) {
  Operand& x = args[0];
  const Type* bytes = PointerTo(Basic(Kind::kUint8));
  std::string context = checker_.Text("argument to unsafe.{}", InfoOf(builtin).name);
  switch (builtin) {
    case Builtin::kAdd:
      checker_.Assign(x, Basic(Kind::kUnsafePointer), context);
      if (checker_.ConvertUntyped(args[1], Basic(Kind::kInt)) && !ForAll(args[1].type, IsInteger)) {
        checker_.Error(args[1], "invalid argument: length {} must be integer", args[1]);
      }
      return ValueOfKind(Kind::kUnsafePointer);
    case Builtin::kSlice:
      checker_.IndexValue(args[1], -1, "length");
      if (const Type* pointer = CoreOfKind(x.type, Kind::kPointer))
        return {Mode::kValue, SliceOf(pointer->elem)};
      return checker_.Error(x, "invalid argument: {} is not a pointer", x);
    case Builtin::kSliceData:
      if (const Type* slice = CoreOfKind(x.type, Kind::kSlice)) return {Mode::kValue, PointerTo(slice->elem)};
      return checker_.Error(x, "invalid argument: {} is not a slice", x);
    case Builtin::kString:
      checker_.Assign(x, bytes, context);
      checker_.IndexValue(args[1], -1, "length");
      return ValueOfKind(Kind::kString);
    case Builtin::kStringData:
      checker_.Assign(x, Basic(Kind::kString), context);
      return {Mode::kValue, bytes};
    default:
      if (!checker_.Assign(x, nullptr, context)) return {};
      if (HasVariableSize(x.type)) return ValueOfKind(Kind::kUintptr);
      int64_t value =
          builtin == Builtin::kSizeof ? checker_.sizes().Sizeof(x.type) : checker_.sizes().Alignof(x.type);
      if (value == Sizes::kTooLarge) return checker_.Error(x, "{} is too large", x);
      return {Mode::kConstant, Basic(Kind::kUintptr), Constant::Int(value)};
  }
}

}  // namespace

Operand Checker::BuiltinCall(NodeId id, Builtin builtin) {
  const BuiltinInfo& info = InfoOf(builtin);
  syntax::Call call(tree_, id);
  NodeList nodes = call.args();
  NodeId callee = call.callee();
  if (file_.language_version < info.language_version) {
    RequireVersion(callee, info.language_version,
                   Text("{}{}", builtin >= Builtin::kAdd ? "" : "built-in ", callee));
  }
  if (call.has_dots() && builtin != Builtin::kAppend) {
    Use(nodes);
    return Error(nodes.back(), "invalid operation: invalid use of ... with built-in {}", info.name);
  }
  bool had_effects = std::exchange(has_effects_, false);
  bool takes_nodes = builtin == Builtin::kMake || builtin == Builtin::kNew || builtin == Builtin::kOffsetof;
  Operands args = takes_nodes ? Operands() : Values(nodes);
  for (Operand& arg : args) arg = RequireInstance(arg);
  size_t count = takes_nodes ? nodes.size() : args.size();
  Operand result;
  if (!std::ranges::all_of(args, [](const Operand& arg) { return IsValid(arg.type); })) {
    // The error is in an argument.
  } else if (count < info.arguments || (count > info.arguments && !info.variadic)) {
    if (takes_nodes) Use(nodes);
    Error(tree_.End(id), "invalid operation: {} arguments for {} (expected {}, found {})",
          count < info.arguments ? "not enough" : "too many", id, size_t{info.arguments}, count);
  } else {
    result = BuiltinChecker(*this, has_effects_).Result(id, builtin, args);
  }
  has_effects_ = had_effects || !result.is_constant();
  return result;
}

}  // namespace goral::types
