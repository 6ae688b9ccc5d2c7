// Checks assignments and conversions, which is where untyped values get their types.
#include <algorithm>

#include "frontend/syntax/unicode.h"
#include "frontend/types/checker.h"
#include "support/permanent.h"

namespace goral::types {
namespace {

// Whether the untyped operand can take a type that is neither an interface nor a type parameter.
Fit FitConcrete(const Operand& x, Constant& value, const Type* type, const Sizes& sizes) {
  if (x.is_constant()) return Represent(value, type, sizes);
  bool fits = x.is_nil() ? HasNil(type) : IsBoolean(x.type) ? IsBoolean(type) : IsNumeric(type);
  return fits ? Fit::kFits : Fit::kMismatch;
}

}  // namespace

Fit Checker::FitUntyped(Operand& x, const Type* target) {
  if (!IsUntyped(x.type) || x.type == target || !IsValid(target)) return Fit::kFits;
  if (IsUntyped(target)) {
    if (!IsNumeric(x.type) || !IsNumeric(target)) return Fit::kMismatch;
    if (target->kind < x.type->kind) return Fit::kFits;
    x.type = target;
    return x.is_constant() ? Represent(x.value, target, sizes_) : Fit::kFits;
  }
  if (IsInterface(target) && !x.is_nil()) {
    if (!Underlying(target)->methods.empty()) return Fit::kMismatch;
    target = DefaultType(x.type);
  }
  Fit fit = Fit::kMismatch;
  if (IsTypeParam(target)) {
    ForAll(target, [&](const Type* underlying) {
      Constant value = x.value;
      fit = FitConcrete(x, value, underlying, sizes_);
      return fit == Fit::kFits;
    });
  } else {
    fit = FitConcrete(x, x.value, target, sizes_);
  }
  if (fit != Fit::kFits) return fit;
  x.type = target;
  if (x.is_part || x.node == kNone) return fit;
  if (x.is_constant()) {
    // What is in parentheses has the type too, so that translation may look through them.
    for (Operand inner = x;; inner.node = syntax::Paren(tree_, inner.node).operand()) {
      Record(inner);
      if (tree_.KindOf(inner.node) != NodeKind::kParen) break;
    }
  } else {
    SetFinalType(x.node, target);
  }
  return fit;
}

void Checker::ReportMisfit(const Operand& x, const Type* target, Fit fit) {
  if (fit == Fit::kMismatch) {
    Error(x, "cannot convert {} to type {}", x, target);
  } else {
    Error(x, "{} {} {}", x, fit == Fit::kOverflows ? "overflows" : "truncated to", target);
  }
}

bool Checker::ConvertUntyped(Operand& x, const Type* target) {
  if (Fit fit = FitUntyped(x, target); fit != Fit::kFits) {
    ReportMisfit(x, IsTypeParam(target) ? target : Underlying(target), fit);
    x = {};
  }
  return x.valid();
}

// Passes the type down through an untyped expression, to the constants that it was waiting for.
void Checker::SetFinalType(NodeId id, const Type* type) {
  NodeInfo& info = Info(id);
  if (!IsUntyped(info.type)) return;
  const Node& node = tree_[id];
  if (info.mode == Mode::kConstant) {
    Operand x{.mode = info.mode, .type = info.type, .value = *info.value, .node = id, .object = info.object};
    ConvertUntyped(x, type);
    return;
  }
  info.type = type;
  if (node.kind == NodeKind::kParen || node.kind == NodeKind::kUnary)
    return SetFinalType(syntax::OperandOf(tree_, id), type);
  if (node.kind != NodeKind::kBinary || IsComparison(node.op)) return;
  syntax::Binary binary(tree_, id);
  if (IsShift(node.op) && !ForAll(type, IsInteger)) {
    Error(binary.left(), "invalid operation: shifted operand {} (type {}) must be integer", binary.left(),
          type);
    return;
  }
  SetFinalType(binary.left(), type);
  if (!IsShift(node.op)) SetFinalType(binary.right(), type);
}

bool Checker::Assign(Operand& x, const Type* target, std::string_view context) {
  if (x.generic) x = Error(x, "cannot use generic function {} without instantiation", x.node);
  if (!x.valid() || x.type == target) return x.valid();
  if (IsUntyped(x.type)) {
    if (!target && x.is_nil()) return (x = Error(x, "use of untyped nil in {}", context)).valid();
    const Type* type = !target || (IsInterface(target) && !x.is_nil()) ? DefaultType(x.type) : target;
    if (Fit fit = FitUntyped(x, type); fit != Fit::kFits) {
      std::string_view how = fit == Fit::kOverflows   ? " (overflows)"
                             : fit == Fit::kTruncated ? " (truncated)"
                                                      : "";
      return (x = Error(x, "cannot use {} as {} value in {}{}", x, type, context, how)).valid();
    }
  }
  if (!target || trusted() || Assignable(x.type, target)) return true;
  x = Error(x, "cannot use {} as {} value in {}{}", x, target, context, WhyNotAssignable(x.type, target));
  return false;
}

Checker::Target Checker::AssignmentTarget(NodeId id) {
  NodeId inner = tree_.Unparen(id);
  if (IsBlank(inner)) return {id};
  // Assigning to a variable does not use it.
  Object* local = tree_.KindOf(inner) == NodeKind::kName ? scopes_.Lookup(tree_.NameOf(inner)) : nullptr;
  Var* var = local && local->AsVar() ? static_cast<Var*>(local) : nullptr;
  bool was_used = var && var->used;
  Operand x = Value(id);
  if (var) var->used = was_used;
  if (x.valid() && x.mode != Mode::kVariable && x.mode != Mode::kMapIndex) {
    if (tree_.KindOf(inner) == NodeKind::kSelector &&
        Info(syntax::Selector(tree_, inner).operand()).mode == Mode::kMapIndex) {
      x = Error(x, "cannot assign to struct field {} in map", id);
    } else {
      x = Error(x, "cannot assign to {} (neither addressable nor a map index expression)", id);
    }
  }
  return {id, x.type};
}

void Checker::AssignTo(Target& target, Operand& x, std::string_view context) {
  bool is_blank = !target.type && !target.inferred && context == "assignment";
  bool ok = Assign(x, target.type, is_blank ? "assignment to _ identifier" : context);
  if (!target.inferred) return;
  if (!target.type) target.inferred->type = ok ? x.type : InvalidType();
  if (!ok && target.inferred->is_local) target.inferred->used = true;
}

void Checker::AssignAll(std::span<Target> targets, NodeList nodes, std::string_view context, Pos at,
                        NodeId statement) {
  bool is_lone_call = nodes.size() == 1 && tree_.KindOf(tree_.Unparen(nodes[0])) == NodeKind::kCall;
  if (targets.size() == nodes.size() && !is_lone_call) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      Operand x = ValueFor(nodes[i], targets[i].type);
      AssignTo(targets[i], x, context);
    }
    return;
  }
  Operands values = Values(nodes);
  bool is_comma_ok = targets.size() == 2 && values.size() == 1 && values[0].comma_ok && statement == kNone;
  const Type* first_type = values[0].type;
  if (is_comma_ok) {
    values.push_back(
        {.mode = Mode::kValue, .type = Basic(Kind::kUntypedBool), .node = nodes[0], .is_part = true});
  }
  if (targets.size() != values.size()) {
    if (std::ranges::all_of(values, &Operand::valid))
      ReportCountMismatch(targets, nodes, values, at, statement);
    values.assign(targets.size(), {});
    for (const Target& target : targets) {
      if (target.node != kNone && !target.inferred && !IsBlank(tree_.Unparen(target.node))) Expr(target.node);
    }
  }
  for (size_t i = 0; i < targets.size(); ++i) AssignTo(targets[i], values[i], context);
  if (!is_comma_ok) return;
  const Type* const pair[] = {first_type, values[1].type};
  for (NodeId id = nodes[0];; id = syntax::Paren(tree_, id).operand()) {
    Info(id).type = TupleOf(pair);
    if (tree_.KindOf(id) != NodeKind::kParen) break;
  }
}

void Checker::ReportCountMismatch(std::span<Target> targets, NodeList nodes, const Operands& values, Pos at,
                                  NodeId statement) {
  if (statement != kNone) {
    bool too_many = values.size() > targets.size();
    Error(too_many ? values[targets.size()] : values.back(), "{} return values\n\thave {}\n\twant {}",
          too_many ? "too many" : "not enough", DescribeTypes(values, false),
          DescribeTypes(function_->signature->results, false));
    return;
  }
  NodeId first = tree_.Unparen(nodes[0]);
  bool is_call = nodes.size() == 1 && tree_.KindOf(first) == NodeKind::kCall;
  Error(at, "assignment mismatch: {} variable{} but {}{} value{}", targets.size(),
        targets.size() == 1 ? "" : "s",
        is_call ? Text("{} returns ", syntax::Call(tree_, first).callee()) : "", values.size(),
        values.size() == 1 ? "" : "s");
}

void Checker::ShortVarDecl(NodeId id) {
  NodeList names = syntax::Assignment(tree_, id).targets();
  std::vector<Target> targets;
  bool is_settled = false;  // It has a new variable, or an error.
  for (const NodeId& name : names) {
    auto is_same = [&](NodeId other) {
      return tree_.KindOf(other) == NodeKind::kName && tree_.NameOf(other) == tree_.NameOf(name);
    };
    Target& target = targets.emplace_back();
    if (IsBlank(name)) continue;
    if (tree_.KindOf(name) != NodeKind::kName) {
      Expr(name);
      target.type = Error(name, "non-name {} on left side of :=", name).type;
    } else if (std::any_of(names.data(), &name, is_same)) {
      target.type = Error(name, "{} repeated on left side of :=", name).type;
    } else if (scopes_.LookupInBlock(tree_.NameOf(name))) {
      target = AssignmentTarget(name);
      continue;
    } else {
      target.inferred = NewVar(name, InvalidType());
    }
    is_settled = true;
  }
  AssignAll(targets, syntax::Assignment(tree_, id).values(), "assignment", Where(id));
  if (!is_settled) Error(tree_.PosOf(id), "no new variables on left side of :=");
  for (const Target& target : targets) {
    if (target.inferred) scopes_.Insert(target.inferred);
  }
}

bool Checker::ConvertConstant(Constant& value, const Type* from, const Type* to) const {
  if (!IsInteger(from) || !IsString(to)) return Represent(value, to, sizes_) == Fit::kFits;
  int64_t rune = value.ToInt().ExactInt64().value_or(-1);
  std::string text;
  syntax::AppendRune(
      text, rune < 0 || rune > syntax::kMaxRune ? syntax::kReplacementRune : static_cast<char32_t>(rune));
  value = Constant::String(text);
  return true;
}

Operand Checker::Conversion(Operand x, const Type* type) {
  if (!x.valid()) return {};
  const Operand original = x;
  auto fail = [&](std::string_view cause) {
    return Error(x, "cannot convert {} to type {}{}", original, type, cause);
  };
  if (x.is_constant() && IsConstantType(type)) {
    if (ConvertConstant(x.value, x.type, type)) return {Mode::kConstant, type, x.value};
    if (IsInteger(x.type) && IsInteger(type))
      return Error(x, "constant {} overflows {}", x.value.ToString(), type);
    return fail(IsNumeric(x.type) && IsInteger(type) ? " (truncated)" : "");
  }
  if (x.is_constant() && IsTypeParam(type)) {
    auto converts = [&](const Type* underlying) {
      Constant value = x.value;
      return IsConstantType(underlying)
                 ? ConvertConstant(value, x.type, underlying)
                 : Convertible(DefaultType(x.type), underlying, file_.language_version);
    };
    if (!ForAll(type, converts)) return fail("");
  }
  if (IsUntyped(x.type) && FitUntyped(x, type) != Fit::kFits) {
    if (!x.is_constant() && IsNumeric(x.type) && IsString(type)) {
      SetFinalType(x.node, type);
      return {};
    }
    if (x.is_nil() || (!x.is_constant() && IsConstantType(type))) return fail("");
    if (!ConvertUntyped(x, DefaultType(x.type))) return {};
  }
  if (trusted() || Convertible(x.type, type, file_.language_version)) return {Mode::kValue, type};
  if (Convertible(x.type, type, kLanguageVersion)) {
    return fail(UnderlyingKind(type) == Kind::kArray
                    ? ": conversion of slice to array " + Requirement(20)
                    : ": conversion of slice to array pointer " + Requirement(17));
  }
  return fail(WhyNotAssignable(x.type, type));
}

}  // namespace goral::types
