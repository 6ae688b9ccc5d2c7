// Checks calls of functions, and conversions, which look like calls.
#include <algorithm>

#include "frontend/types/checker.h"

namespace goral::types {

Operand Checker::ConversionCall(NodeId id, const Type* type) {
  NodeList args = syntax::Call(tree_, id).args();
  if (args.size() != 1) {
    Use(args);
    if (args.empty()) return Error(tree_.End(id), "missing argument in conversion to {}", type);
    return Error(args.back(), "too many arguments in conversion to {}", type);
  }
  Operand x = Value(args[0]);
  if (!IsValid(type)) return {};
  if (syntax::Call(tree_, id).has_dots())
    return Error(args[0], "invalid use of ... in conversion to {}", type);
  if (IsInterface(type) && (Underlying(type)->restricted || Underlying(type)->comparable)) {
    return Error(
        id, "cannot use interface {} in conversion (contains specific type constraints or is comparable)",
        type);
  }
  return Conversion(x, type);
}

bool Checker::CheckArgumentCount(NodeId call, const Type* signature, const Operands& args) {
  bool has_dots = syntax::Call(tree_, call).has_dots();
  NodeId callee = syntax::Call(tree_, call).callee();
  if (has_dots && !signature->variadic) {
    return Error(tree_.End(call), "cannot use ... in call to non-variadic {}", callee).valid();
  }
  if (has_dots && args[0].is_part) {
    return Error(args[0], "cannot use ... with {}-valued {}", args.size(), args[0].node).valid();
  }
  size_t wanted = signature->params.size();
  if (signature->variadic && !has_dots ? args.size() + 1 >= wanted : args.size() == wanted) return true;
  bool too_many = args.size() > wanted;
  Pos at = too_many ? Where(args[wanted]) : args.empty() ? tree_.End(call) : Where(args.back());
  Error(at, "{} arguments in call to {}\n\thave {}\n\twant {}", too_many ? "too many" : "not enough", callee,
        DescribeTypes(args, has_dots), DescribeTypes(signature->params, signature->variadic));
  return false;
}

Operand Checker::Call(NodeId id) {
  syntax::Call call(tree_, id);
  Operand callee = Expr(call.callee());
  if (callee.mode == Mode::kBuiltin) return BuiltinCall(id, callee.object->builtin);
  if (callee.mode == Mode::kType) return ConversionCall(id, RequireInstance(callee).type);
  callee = RequireSingleValue(callee);
  NodeList nodes = call.args();
  const Type* signature = CommonUnderlying(callee.type);
  if (!signature || signature->kind != Kind::kFunc) {
    Use(nodes);
    if (!IsValid(callee.type)) return {};
    return Error(callee, "invalid operation: cannot call {}: {} is not a function", callee, callee.type);
  }
  has_effects_ = true;
  Operands args = Values(nodes);
  bool is_sound = std::ranges::all_of(args, &Operand::valid) && CheckArgumentCount(id, signature, args);
  if (callee.generic || std::ranges::any_of(args, &Operand::generic)) {
    is_sound = is_sound && InferCall(id, callee, args);
    if (callee.generic) return {};
    signature = CommonUnderlying(callee.type);
  }
  for (size_t i = 0; is_sound && i < args.size(); ++i) {
    bool is_spread = signature->variadic && !call.has_dots() && i + 1 >= signature->params.size();
    const Type* param = is_spread ? signature->params.back()->elem : signature->params[i];
    if (args[i].type == param) continue;
    // Only a failure needs the callee's name, so the assignment is tried without it first.
    Operand trial = args[i];
    if (FitUntyped(trial, param) == Fit::kFits && (trusted() || Assignable(trial.type, param))) continue;
    Assign(args[i], param, Text("argument to {}", callee.node));
  }
  TypeList results = signature->results;
  return {results.empty() ? Mode::kNoValue : Mode::kValue,
          results.size() == 1 ? results[0] : TupleOf(results)};
}

}  // namespace goral::types
