// Checks instantiations, written or inferred.
#include <algorithm>

#include "frontend/types/checker.h"
#include "frontend/types/infer.h"
#include "support/permanent.h"

namespace goral::types {

bool Checker::TypeArguments(NodeList nodes, std::vector<const Type*>& args) {
  for (NodeId node : nodes) args.push_back(ValueType(node));
  return std::ranges::count(args, InvalidType()) == 0;
}

Operand Checker::InstantiateType(const Operand& generic, NodeId index) {
  NodeList nodes = syntax::IndexExpr(tree_, index).indexes();
  RequireVersion(index, 18, "type instantiation");
  if (!generic.generic) return Error(generic, "invalid operation: {} is not a generic type", generic.node);
  const TypeName& name = *generic.object->AsTypeName();
  std::vector<const Type*> args(name.type_params.begin(), name.type_params.begin() + name.implicit_params);
  if (!TypeArguments(nodes, args)) return {};
  if (args.size() != name.type_params.size()) {
    return Error(generic, "{} type arguments for type {}: have {}, want {}",
                 args.size() < name.type_params.size() ? "not enough" : "too many", name.name, nodes.size(),
                 name.type_params.size() - name.implicit_params);
  }
  VerifyArguments(name.type_params.subspan(name.implicit_params),
                  TypeList(args).subspan(name.implicit_params), nodes, index);
  return {Mode::kType,
          name.is_alias ? Subst(name.type, name.type_params, args) : Instantiate(name.type->decl, args)};
}

Operand Checker::InstantiateFunc(Operand generic, NodeId index) {
  NodeList nodes = syntax::IndexExpr(tree_, index).indexes();
  RequireVersion(index, 18, "function instantiation");
  std::vector<const Type*> args;
  if (!TypeArguments(nodes, args)) return {};
  size_t wanted = generic.object->AsFunc()->type_params.size();
  if (args.size() > wanted) {
    return Error(nodes[wanted], "got {} type arguments but {} has {} type parameters", args.size(),
                 generic.node, wanted);
  }
  generic.node = index;
  generic.type_args = CopyPermanent(args);
  if (args.size() == wanted) FinishInstance(generic, args);
  return generic;
}

// An argument that is not among the written `nodes` is reported at `fallback`.
void Checker::VerifyArguments(TypeList params, TypeList args, NodeList nodes, NodeId fallback) {
  if (trusted()) return;
  std::vector<Pos> places;
  for (size_t i = 0; i < args.size(); ++i) {
    places.push_back(i < nodes.size() ? Where(nodes[i]) : Where(fallback));
    if (!args[i]->has_type_params || params[i]->decl->package != &package_) continue;
    std::lock_guard lock(session_.state().mutex);
    session_.state().instantiations.push_back({places[i], params[i], args[i]});
  }
  Later([params, places, args = std::vector(args.begin(), args.end())](Checker& checker) {
    for (size_t i = 0; i < params.size(); ++i) {
      const Type* constraint = ConstraintOf(params[i]);
      std::string problem =
          constraint ? checker.Dissatisfaction(args[i], Subst(constraint, params, args)) : "";
      if (problem.empty()) continue;
      checker.Error(places[i], "{}", problem);
      return;
    }
  });
}

const Type* Checker::AddUnknowns(Inference& inference, const Operand& func, bool rename) {
  TypeList params = func.object->AsFunc()->type_params;
  TypeList unknowns = rename ? RenameTypeParams(params) : params;
  inference.AddParams(unknowns, func.type_args);
  if (!rename && func.type_args.empty()) return func.type;
  // A parameter whose type the explicit arguments settle takes whatever is assignable to it.
  std::vector<const Type*> given(unknowns.begin(), unknowns.end());
  std::ranges::copy(func.type_args, given.begin());
  return Subst(func.type, params, given);
}

void Checker::FinishInstance(Operand& func, TypeList args) {
  TypeList params = func.object->AsFunc()->type_params;
  NodeId index = tree_.Unparen(func.node);
  VerifyArguments(params, args,
                  func.type_args.empty() ? NodeList() : syntax::IndexExpr(tree_, index).indexes(), func.node);
  func.generic = false;
  func.type = Subst(func.type, params, args);
  func.type_args = CopyPermanent(args);
  for (NodeId id = func.node;; id = syntax::OperandOf(tree_, id)) {
    Info(id).type = func.type;
    Info(id).type_args = func.type_args.data();
    if (tree_.KindOf(id) != NodeKind::kParen && tree_.KindOf(id) != NodeKind::kIndex) break;
  }
}

// `target` may be null, if the constraints alone are to supply what is missing.
void Checker::InferFromTarget(Operand& func, const Type* target) {
  Inference inference(&package_, file_.language_version);
  const Type* signature = AddUnknowns(inference, func, true);
  if (target) {
    RequireVersion(func.node, 21, "implicitly instantiated function in assignment");
    if (!inference.UnifyAssignment(signature, Underlying(target))) {
      func = Error(func, "type {} of target does not match {} of {}", target, inference.SubstKnown(signature),
                   func.node);
      return;
    }
  }
  if (inference.ApplyConstraints() && inference.Finish()) return FinishInstance(func, inference.Args());
  func = Error(func, "in call to {}, {}", func.node, inference.error());
}

// Solves for the type arguments of the callee and of the arguments that are generic functions, all at once.
bool Checker::InferCall(NodeId call, Operand& callee, Operands& args) {
  Inference inference(&package_, file_.language_version);
  const Type* signature = CommonUnderlying(callee.type);
  if (callee.generic) {
    RequireVersion(call, 18, "implicit function instantiation");
    signature = AddUnknowns(inference, callee, callee.object == body_.func);
  }
  std::vector<const Type*> params;
  std::vector<const Type*> types;
  for (const Operand& arg : args) {
    size_t last = signature->params.size() - 1;
    bool is_spread = signature->variadic && !syntax::Call(tree_, call).has_dots() && params.size() >= last;
    params.push_back(is_spread ? signature->params[last]->elem : signature->params[params.size()]);
    if (arg.generic && arg.type_args.empty())
      RequireVersion(arg.node, 21, "implicitly instantiated function as argument");
    types.push_back(arg.generic ? AddUnknowns(inference, arg, true) : arg.type);
  }
  NodeId name = syntax::Call(tree_, call).callee();
  for (size_t i = 0; i < args.size(); ++i) {
    if (IsUntyped(types[i]) || inference.UnifyAssignment(params[i], types[i])) continue;
    const Type* known = inference.SubstKnown(params[i]);
    if (known == params[i]) {
      Error(args[i], "in call to {}, type {} of {} does not match {}", name, types[i], args[i].node, known);
    } else {
      Error(args[i], "in call to {}, type {} of {} does not match inferred type {} for {}", name, types[i],
            args[i].node, known, params[i]);
    }
    return false;
  }
  auto fail = [&](Pos pos) { return Error(pos, "in call to {}, {}", name, inference.error()).valid(); };
  if (!inference.ApplyConstraints()) return fail(Where(call));
  for (size_t i = 0; i < args.size(); ++i) {
    if (IsUntyped(types[i]) && !args[i].is_nil() && !inference.AddUntyped(params[i], types[i])) {
      return fail(Where(args[i]));
    }
  }
  if (!inference.Finish()) return fail(Where(call));
  std::vector<const Type*> solution = inference.Args();
  TypeList rest = solution;
  auto finish = [&](Operand& func) {
    if (!func.generic) return;
    size_t count = func.object->AsFunc()->type_params.size();
    FinishInstance(func, rest.first(count));
    rest = rest.subspan(count);
  };
  finish(callee);
  std::ranges::for_each(args, finish);
  return true;
}

}  // namespace goral::types
