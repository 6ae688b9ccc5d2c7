// The checker's messages, records and names.
#include "frontend/types/checker.h"

#include "support/permanent.h"

namespace goral::types {

void Checker::Report(Pos pos, std::string_view format, std::initializer_list<MessagePart> parts) {
  session_.Error(error_place_ == Pos::kNone ? pos : error_place_, Format(format, parts));
}

std::string Checker::Format(std::string_view format, std::initializer_list<MessagePart> parts) const {
  struct Writer {
    const Checker& checker;
    std::string operator()(std::string_view text) const { return std::string(text); }
    std::string operator()(int64_t number) const { return std::to_string(number); }
    std::string operator()(NodeId id) const { return ExprString(checker.tree_, id); }
    std::string operator()(Name name) const { return std::string(name.text()); }
    std::string operator()(Op op) const { return std::string(OpText(op)); }
    std::string operator()(const Type* type) const {
      return TypeString(type, &checker.package_, checker.tree_.source().text());
    }
    std::string operator()(const Operand* operand) const { return checker.Describe(*operand); }
  };
  std::string text;
  for (const MessagePart& part : parts) {
    size_t hole = format.find("{}");
    text += format.substr(0, hole);
    text += std::visit(Writer{*this}, part);
    format.remove_prefix(hole + 2);
  }
  return text += format;
}

std::string Checker::Describe(const Operand& x) const {
  std::string source = ExprString(tree_, x.node);
  switch (x.mode) {
    case Mode::kInvalid: return source + " (with invalid type)";
    case Mode::kNil: return "nil";
    case Mode::kNoValue: return source + " (no value)";
    case Mode::kBuiltin: return source + " (built-in)";
    case Mode::kType: return source + " (type)";
    default: break;
  }
  std::string what = x.is_constant()             ? "constant"
                     : x.mode == Mode::kVariable ? "variable"
                     : x.mode == Mode::kMapIndex ? "map index expression"
                     : x.comma_ok                ? "comma, ok expression"
                                                 : "value";
  if (x.is_constant() && x.value.ToString() != source) what += " " + x.value.ToString();
  if (IsUntyped(x.type)) return Text("{} ({} {})", source, x.type, what);
  if (IsTypeParam(x.type) && ConstraintOf(x.type)) {
    return Text("{} ({} of type {} constrained by {})", source, what, x.type, ConstraintOf(x.type));
  }
  if (x.type->kind != Kind::kNamed) return Text("{} ({} of type {})", source, what, x.type);
  return Text("{} ({} of {} type {})", source, what, KindName(UnderlyingKind(x.type)), x.type);
}

std::string Checker::DescribeTypes(TypeList types, bool variadic) const {
  std::string text;
  for (const Type* const& type : types) {
    if (!text.empty()) text += ", ";
    if (variadic && &type == &types.back() && type->elem) {
      text += Text("...{}", type->elem);
    } else if (!IsValid(type)) {
      text += "unknown type";
    } else if (type->kind == Kind::kUntypedNil) {
      text += "nil";
    } else {
      text += IsUntyped(type) && IsNumeric(type) ? "number" : Text("{}", DefaultType(type));
    }
  }
  return "(" + text + ")";
}

std::string Checker::DescribeTypes(const Operands& values, bool has_dots) const {
  std::vector<const Type*> types;
  for (const Operand& value : values) types.push_back(value.type);
  std::string text = DescribeTypes(types, false);
  return has_dots ? text.insert(text.size() - 1, "...") : text;
}

std::string Checker::Requirement(int version) const {
  return Text(file_.file->language_version == 0
                  ? "requires go1.{} or later (-lang was set to go1.{}; check go.mod)"
                  : "requires go1.{} or later (file declares //go:build go1.{})",
              version, file_.language_version);
}

void Checker::RequireVersion(NodeId at, int version, std::string_view what) {
  if (file_.language_version < version) Error(at, "{} {}", what, Requirement(version));
}

void Checker::Later(std::function<void(Checker&)> check) {
  if (!trusted()) session_.Later(file_, std::move(check));
}

NodeInfo& Checker::Info(NodeId id) {
  // Most files have no expression outside their bodies, so their tables are made when first needed.
  if (body_.nodes.size() == 0) body_.nodes.resize(tree_.size());
  return body_.nodes[id];
}

void Checker::Record(const Operand& x) {
  if (x.mode == Mode::kType && &body_ == &file_.declarations) return;
  NodeInfo& info = Info(x.node);
  info.mode = x.mode;
  info.type = x.type;
  info.object = x.object;
  if (x.is_constant()) info.value = NewPermanent<Constant>(x.value);
}

void Checker::Suggest(NodeId name, const std::function<void(std::vector<std::string_view>&)>& list) {
  session_.program().diagnostics().Suggest(Where(name), tree_.NameOf(name), [&] {
    std::vector<std::string_view> names;
    list(names);
    return names;
  });
}

std::vector<const Object*>& Checker::References() {
  if (!constant_) return body_.references;
  if (!constant_->references) constant_->references = NewPermanent<std::vector<const Object*>>();
  return *constant_->references;
}

void Checker::NoteReference(const Object& object) {
  if (!object.is_local && object.package == &package_) References().push_back(&object);
}

Object* Checker::Lookup(Name name) {
  if (Object* local = scopes_.Lookup(name)) return local;
  Object* object = file_.names.Lookup(name);
  if (!object) {
    object = package_.state->scope.Lookup(name);
    return object ? object : universe_.scope.Lookup(name);
  }
  if (object->kind != ObjectKind::kImport) {
    for (Import* import : file_.imports) {
      if (import->imported == object->package && import->name.text() == ".") import->used = true;
    }
  }
  return object;
}

void Checker::InitLocal(Object& object, NodeId name) {
  object.is_local = true;
  object.package = &package_;
  object.name = tree_.NameOf(name);
  object.pos = tree_.PosOf(name);
  if (object.name == blank_) return;
  Info(name).object = &object;
  Info(name).defines = true;
}

void Checker::Declare(Object& object) {
  if (object.name == blank_ || object.name.empty()) return;
  if (const Object* other = scopes_.LookupInBlock(object.name)) return session_.Redeclared(object, *other);
  scopes_.Insert(&object);
}

Var* Checker::NewVar(Name name, Pos pos, const Type* type) {
  Var* var = NewPermanent<Var>();
  var->is_local = true;
  var->package = &package_;
  var->name = name;
  var->pos = pos;
  var->type = type;
  var->index = static_cast<uint32_t>(body_.locals.size());
  var->owner = function_->literal;
  body_.locals.push_back(var);
  return var;
}

Var* Checker::NewVar(NodeId name, const Type* type) {
  Var* var = NewVar(Name(), Pos::kNone, type);
  InitLocal(*var, name);
  return var;
}

}  // namespace goral::types
