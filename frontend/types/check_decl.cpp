// Checks declarations of constants, variables, types and functions.
#include <algorithm>

#include "frontend/types/checker.h"
#include "frontend/types/statement_checker.h"
#include "support/permanent.h"

namespace goral::types {
namespace {

bool CanEmbedFiles(const Type* type) {
  if (IsString(type) || IsByteSlice(Underlying(type)) || !IsValid(type)) return true;
  return type->decl && type->decl->name.text() == "FS" && type->decl->package->path.text() == "embed";
}

TypeList OwnTypeParams(const TypeName& name) { return name.type_params.subspan(name.implicit_params); }

}  // namespace

void Checker::PackageLevelObject(Object& object) {
  const Declaration& declaration = *object.declaration;
  switch (object.kind) {
    case ObjectKind::kConst:
      constant_ = object.declaration;
      return ConstValue(static_cast<Const&>(object), declaration.node, declaration.index);
    case ObjectKind::kTypeName: return TypeDecl(static_cast<TypeName&>(object), declaration.node);
    case ObjectKind::kFunc: return FuncDecl(static_cast<Func&>(object), declaration.node);
    default:
      object.type = ValueType(syntax::VarSpec(tree_, declaration.node).type());
      if (object.AsVar()->embed && !CanEmbedFiles(object.type)) {
        Error(object.pos, "go:embed cannot apply to var of type {}", object.type);
      }
  }
}

void Checker::PackageLevelConstraints(TypeName& name) {
  name.declaration->constraints = Progress::kUnderWay;
  EnterTypeParams(name.type_params);
  Constraints(name.type_params, syntax::TypeSpec(tree_, name.declaration->node).type_params());
}

void Checker::WholeBody() {
  if (const Func* func = body_.func) {
    const syntax::Tree& file_tree = file_.file->tree;
    body_.vars = FunctionBody(file_tree, syntax::FuncDecl(file_tree, func->declaration->node).signature(),
                              func->type, kNone);
    return;
  }
  const NodeId value[] = {tree_.root()};
  std::span<Var* const> variables = body_.initializer->variables;
  if (variables.empty()) return Use(value);
  std::vector<Target> targets;
  bool is_typed = variables[0]->type ||
                  syntax::VarSpec(file_.file->tree, body_.initializer->declaration->node).type() != kNone;
  for (Var* var : variables)
    targets.push_back(is_typed ? Target{.type = var->type} : Target{.inferred = var});
  AssignAll(targets, value, "variable declaration", variables[0]->pos);
}

void Checker::ConstValue(Const& constant, NodeId spec, size_t index) {
  syntax::ConstSpec written(tree_, spec);
  NodeList values = written.values();
  size_t names = written.names().size();
  std::optional<uint32_t> outer_iota = std::exchange(iota_, tree_.Iota(spec));
  // A spec that repeats an earlier one's values gets the errors in them at its own name.
  Pos outer_place = std::exchange(error_place_, written.repeats() ? constant.pos : error_place_);
  const Type* type = written.type() == kNone ? nullptr : TypeExpr(written.type());
  if (type && IsValid(type) && !IsConstantType(type)) {
    Error(written.type(), "invalid constant type {}", type);
    type = InvalidType();
  }
  Operand x;
  if (index < values.size()) {
    x = Value(values[index]);
    if (x.valid() && !x.is_constant()) x = Error(x, "{} is not constant", x);
    if (type) Assign(x, type, "constant declaration");
  } else if (index == values.size()) {
    Error(constant.pos, "missing init expr for const declaration");
  }
  if (index + 1 == names && values.size() > names) Error(values[names], "extra init expr");
  constant.type = x.valid() ? x.type : InvalidType();
  constant.value = x.value;
  iota_ = outer_iota;
  error_place_ = outer_place;
}

void Checker::EnterTypeParams(TypeList params) {
  for (const Type* param : params) Declare(*param->decl);
  if (!function_) type_params_in_scope_ = params;
}

void Checker::Constraints(TypeList params, NodeList fields) {
  if (!fields.empty()) RequireVersion(fields[0], 18, "type parameter");
  auto param = params.begin();
  for (NodeId field : fields) {
    const Type* constraint = Constraint(syntax::Field(tree_, field).type());
    for (size_t names = syntax::Field(tree_, field).names().size(); names > 0; --names) {
      (*param++)->decl->constraint = constraint;
    }
  }
}

void Checker::TypeDecl(TypeName& name, NodeId spec) {
  syntax::TypeSpec written(tree_, spec);
  NodeList fields = written.type_params();
  NodeId definition = written.type();
  LocalScopes::Block block(scopes_);
  EnterTypeParams(OwnTypeParams(name));
  if (name.is_local) {
    Constraints(OwnTypeParams(name), fields);
  } else if (!fields.empty()) {
    // The constraints may need the finished type.
    session_.Later(file_,
                   [&name](Checker& checker) { checker.session_.ResolveConstraints(*name.declaration); });
  }
  if (!name.is_alias) return NamedType(name, definition);
  RequireVersion(written.name(), fields.empty() ? 9 : 23,
                 fields.empty() ? "type alias" : "generic type alias");
  const Type* type = TypeExpr(definition);
  if (std::ranges::count(name.type_params, type) > 0) {
    type = Error(definition, "cannot use type parameter declared in alias declaration as RHS").type;
  }
  name.type = name.declaration->in_cycle ? InvalidType() : type;
}

void Checker::NamedType(TypeName& name, NodeId definition) {
  const Type* type = TypeExpr(definition);
  if (IsTypeParam(type))
    type = Error(definition, "cannot use a type parameter as RHS in type declaration").type;
  const Type* underlying = Underlying(type);
  name.declaration->contains_param.resize(name.type_params.size());
  ResolveContents(underlying, name);
  name.type->underlying.store(name.declaration->in_cycle ? InvalidType() : underlying);
  if (underlying->fields.empty() || trusted()) return;
  for (const Func* method : name.methods) {
    for (const Field& field : underlying->fields) {
      if (field.name != method->name || (field.package && field.package != &package_)) continue;
      Error(method->pos, "field and method with the same name {}", method->name);
    }
  }
}

// Resolves the named types whose values are part of the container's, which shows up types of endless size.
void Checker::ResolveContents(const Type* type, const TypeName& container) {
  switch (type->kind) {
    case Kind::kArray: return ResolveContents(type->elem, container);
    case Kind::kTypeParam:
      for (size_t i = 0; i < container.type_params.size(); ++i) {
        if (container.type_params[i] == type) container.declaration->contains_param[i] = true;
      }
      return;
    case Kind::kNamed:
      EnsureResolved(*type->decl);
      for (size_t i = 0; i < type->type_args.size(); ++i) {
        const std::vector<bool>& contains = type->decl->declaration->contains_param;
        if (i < contains.size() && contains[i]) ResolveContents(type->type_args[i], container);
      }
      return;
    default:
      // Fields in a row often share a type, which may be nested deeply.
      for (size_t i = 0; i < type->fields.size(); ++i) {
        if (i == 0 || type->fields[i].type != type->fields[i - 1].type) {
          ResolveContents(type->fields[i].type, container);
        }
      }
      for (Term term : type->terms) ResolveContents(term.type, container);
  }
}

void Checker::FuncDecl(Func& func, NodeId decl) {
  syntax::FuncDecl written(tree_, decl);
  syntax::FuncType signature(tree_, written.signature());
  NodeId name = written.name();
  NodeId receiver = written.receiver();
  if (receiver != kNone) {
    Receiver(func, receiver);
  } else if (NodeList fields = signature.type_params(); !fields.empty()) {
    func.type_params = CopyPermanent(NewTypeParams(tree_, fields, package_, nullptr));
    EnterTypeParams(func.type_params);
    Constraints(func.type_params, fields);
  }
  func.type = FuncType(written.signature());
  if (trusted()) return;
  if (!func.has_body) {
    CheckUniqueParams({{&receiver, receiver != kNone}, signature.params(), signature.results()});
  }
  std::string_view text = receiver == kNone ? func.name.text() : "";
  if (text == "init" || (text == "main" && package_.name == func.name)) {
    if (!func.type_params.empty())
      Error(func.type_params[0]->decl->pos, "func {} must have no type parameters", text);
    if (func.type != Signature({}, {}))
      Error(name, "func {} must have no arguments and no return values", text);
  }
  if (!func.has_body && text == "init") Error(name, "func init must have a body");
  if (!func.has_body && receiver == kNone && !func.type_params.empty())
    Error(name, "generic function is missing function body");
}

void Checker::Receiver(Func& method, NodeId field) {
  NodeId written = syntax::Field(tree_, field).type();
  NodeId base_node = tree_.Unparen(written);
  bool has_star = tree_[base_node].op == Op::kDeref;
  if (has_star) base_node = tree_.Unparen(syntax::Unary(tree_, base_node).operand());
  const Type* base = nullptr;
  if (tree_.KindOf(base_node) == NodeKind::kIndex) {
    base = GenericReceiver(method, base_node);
  } else {
    base = TypeExpr(base_node);
  }
  method.receiver = has_star && base != InvalidType() ? PointerTo(base) : base;
  if (!has_star && base->kind == Kind::kPointer) base = base->elem;
  Later([base, &method, pos = Where(base_node)](Checker& checker) {
    if (!IsValid(base)) return;
    Kind kind = UnderlyingKind(base);
    if (base->kind != Kind::kNamed && !IsBasic(kind)) {
      checker.Error(pos, "invalid receiver type {}", method.receiver);
    } else if (!base->decl || base->decl->package != method.package) {
      checker.Error(pos, "cannot define new methods on non-local type {}", base);
    } else if (base->type_args.size() != method.type_params.size()) {
      checker.Error(pos, "cannot define new methods on instantiated type {}", base);
    } else if (kind == Kind::kPointer || kind == Kind::kInterface) {
      checker.Error(pos, "invalid receiver type {} (pointer or interface type)", base);
    } else if (kind == Kind::kUnsafePointer) {
      checker.Error(pos, "invalid receiver type {} (unsafe.Pointer)", base);
    } else if (!method.receiver_base) {
      checker.Error(pos, "cannot define new methods on generic alias type {}", base);
    }
  });
}

const Type* Checker::GenericReceiver(Func& method, NodeId instance) {
  syntax::IndexExpr written(tree_, instance);
  NodeId base_node = written.operand();
  Operand base = Expr(base_node);
  std::vector<const Type*> params;
  for (NodeId id : written.indexes()) {
    auto* name = NewPermanent<TypeName>();
    if (tree_.KindOf(id) == NodeKind::kName) {
      InitLocal(*name, id);
    } else {
      Error(id, "receiver type parameter {} must be an identifier", id);
    }
    name->constraint = AnyType();
    params.push_back(NewTypeParam(*name));
  }
  method.type_params = CopyPermanent(params);
  EnterTypeParams(method.type_params);
  if (!base.valid()) return InvalidType();
  if (base.mode != Mode::kType) return Error(base, "{} is not a type", base_node).type;
  if (!base.generic) return Error(base, "{} is not a generic type", base_node).type;
  const TypeName& generic = *base.object->AsTypeName();
  if (generic.is_alias)
    return Error(base, "cannot define new methods on generic alias type {}", instance).type;
  if (generic.type_params.size() != params.size()) {
    return Error(base, "receiver declares {} type parameters, but receiver base type declares {}",
                 params.size(), generic.type_params.size())
        .type;
  }
  for (size_t i = 0; i < params.size(); ++i) {
    const Type* original = generic.type_params[i];
    if (const Type* constraint = ConstraintOf(original)) {
      params[i]->decl->constraint = Subst(constraint, generic.type_params, params);
    }
    if (!trusted()) session_.state().instantiations.push_back({Where(instance), params[i], original});
  }
  return Instantiate(generic.type->decl, params);
}

void Checker::LocalConsts(NodeId spec) {
  std::vector<Const*> constants;
  for (NodeId name : syntax::ConstSpec(tree_, spec).names()) {
    Const* constant = NewPermanent<Const>();
    InitLocal(*constant, name);
    ConstValue(*constant, spec, constants.size());
    constants.push_back(constant);
  }
  for (Const* constant : constants) Declare(*constant);
}

void Checker::LocalVars(NodeId spec) {
  syntax::VarSpec written(tree_, spec);
  const Type* type = written.type() == kNone ? nullptr : ValueType(written.type());
  std::vector<Target> targets;
  for (NodeId name : written.names()) targets.push_back({name, type, NewVar(name, type)});
  if (!written.values().empty()) AssignAll(targets, written.values(), "variable declaration", written.pos());
  for (const Target& target : targets) Declare(*target.inferred);
}

void Checker::LocalType(NodeId spec) {
  auto* name = NewPermanent<TypeName>();
  syntax::TypeSpec written(tree_, spec);
  InitLocal(*name, written.name());
  name->is_alias = written.is_alias();
  name->declaration = NewPermanent<Declaration>();
  name->declaration->resolver = &session_;
  name->declaration->file = &file_;
  std::vector<const Type*> params = NewTypeParams(tree_, written.type_params(), package_, nullptr);
  if (!name->is_alias) {
    NewNamedType(*name);
    const std::vector<Pos>& all = file_.file->local_types;
    name->ordinal = file_.first_ordinal + static_cast<uint32_t>(std::ranges::count_if(
                                              all, [&](Pos pos) { return pos < name->pos; }));
    if (body_.func) {
      params.insert(params.begin(), body_.func->type_params.begin(), body_.func->type_params.end());
      name->implicit_params = static_cast<uint32_t>(body_.func->type_params.size());
    }
  }
  name->type_params = CopyPermanent(params);
  Declare(*name);
  std::vector<std::pair<NodeId, const Type*>> literals;
  auto* outer = std::exchange(waiting_literals_, &literals);
  session_.WhileResolving(*name, [&] { TypeDecl(*name, spec); });
  waiting_literals_ = outer;
  LocalScopes::Block block(scopes_);
  if (!literals.empty()) EnterTypeParams(OwnTypeParams(*name));
  for (auto [literal, signature] : literals) LiteralBody(literal, signature);
}

std::span<const Var* const> Checker::DeclareParams(const syntax::Tree& tree, NodeList fields,
                                                   TypeList types) {
  size_t first = body_.locals.size();
  auto type = types.begin();
  auto add = [&](Var* var) {
    var->used = true;
    Declare(*var);
  };
  for (NodeId field : fields) {
    NodeList names = syntax::Field(tree, field).names();
    if (names.empty()) add(NewVar(Name(), tree.PosOf(field), *type++));
    for (size_t i = 0; i < names.size() && type != types.end(); ++i) {
      add(&tree == &tree_ ? NewVar(names[i], *type++)
                          : NewVar(tree.NameOf(names[i]), tree.PosOf(names[i]), *type++));
    }
  }
  return CopyPermanent(std::span(body_.locals).subspan(first));
}

// `tree` is the one that holds `func_type`. Without a literal, the body is that of Body::func.
FuncVars Checker::FunctionBody(const syntax::Tree& tree, NodeId func_type, const Type* signature,
                               NodeId literal) {
  Function function{.signature = signature, .literal = literal};
  Function* outer = std::exchange(function_, &function);
  size_t first_local = body_.locals.size();
  LocalScopes::Block scope(scopes_);
  if (literal == kNone) {
    const Func& func = *body_.func;
    for (const Type* param : func.type_params) {
      if (param->decl->name != blank_) scopes_.Insert(param->decl);
    }
    const NodeId receiver[] = {syntax::FuncDecl(tree, func.declaration->node).receiver()};
    if (func.receiver) function.vars.receiver = DeclareParams(tree, receiver, {&func.receiver, 1})[0];
  }
  function.vars.params = DeclareParams(tree, syntax::FuncType(tree, func_type).params(), signature->params);
  function.vars.results =
      DeclareParams(tree, syntax::FuncType(tree, func_type).results(), signature->results);
  NodeId block = literal == kNone ? tree_.root() : syntax::FuncLit(tree_, literal).body();
  StatementChecker(*this, signature, function.vars.results).FunctionBlock(block);
  function_ = outer;
  if (outer) return function.vars;
  for (const Var* var : std::span(body_.locals).subspan(first_local)) {
    if (!var->used && var->name != blank_) Error(var->pos, "declared and not used: {}", var->name);
  }
  return function.vars;
}

void Checker::LiteralBody(NodeId literal, const Type* signature) {
  bool had_effects = has_effects_;
  Info(literal).vars = body_.New<FuncVars>(
      FunctionBody(tree_, syntax::FuncLit(tree_, literal).signature(), signature, literal));
  has_effects_ = had_effects;
}

Operand Checker::FuncLit(NodeId id) {
  NodeId func_type = syntax::FuncLit(tree_, id).signature();
  const Type* signature = FuncType(func_type);
  Record({.mode = Mode::kType, .type = signature, .node = func_type});
  if (&body_ == &file_.declarations && !function_) {
    // The body cannot change the constant or type around it, and may refer to that.
    auto check = [=, iota = iota_, params = type_params_in_scope_, constant = constant_](Checker& checker) {
      checker.iota_ = iota;
      checker.constant_ = constant;
      checker.EnterTypeParams(params);
      checker.FunctionBody(checker.tree_, func_type, signature, id);
    };
    if (trusted()) return {Mode::kValue, signature};
    if (constant_) References();  // Those that mention the constant must know by now that it may have some.
    session_.Later(file_, check);
  } else if (waiting_literals_) {
    waiting_literals_->emplace_back(id, signature);
  } else {
    LiteralBody(id, signature);
  }
  return {Mode::kValue, signature};
}

}  // namespace goral::types
