#include "frontend/types/reporter.h"

namespace goral::types {

void Reporter::Report(Pos pos, std::string_view format, std::initializer_list<MessagePart> parts) {
  session_.Error(error_place_ == Pos::kNone ? pos : error_place_, Format(format, parts));
}

std::string Reporter::Format(std::string_view format, std::initializer_list<MessagePart> parts) const {
  struct Writer {
    const Reporter& reporter;
    std::string operator()(std::string_view text) const { return std::string(text); }
    std::string operator()(int64_t number) const { return std::to_string(number); }
    std::string operator()(NodeId id) const { return ExprString(reporter.tree_, id); }
    std::string operator()(Name name) const { return std::string(name.text()); }
    std::string operator()(Op op) const { return std::string(OpText(op)); }
    std::string operator()(const Type* type) const {
      return TypeString(type, &reporter.package_, reporter.tree_.source().text());
    }
    std::string operator()(const Operand* operand) const { return reporter.Describe(*operand); }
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

std::string Reporter::Describe(const Operand& x) const {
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

std::string Reporter::DescribeTypes(TypeList types, bool variadic) const {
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

std::string Reporter::DescribeTypes(const Operands& values, bool has_dots) const {
  std::vector<const Type*> types;
  for (const Operand& value : values) types.push_back(value.type);
  std::string text = DescribeTypes(types, false);
  return has_dots ? text.insert(text.size() - 1, "...") : text;
}

std::string Reporter::Requirement(int version) const {
  return Text(file_.file->language_version == 0
                  ? "requires go1.{} or later (-lang was set to go1.{}; check go.mod)"
                  : "requires go1.{} or later (file declares //go:build go1.{})",
              version, file_.language_version);
}

void Reporter::RequireVersion(NodeId at, int version, std::string_view what) {
  if (file_.language_version < version) Error(at, "{} {}", what, Requirement(version));
}

void Reporter::Suggest(NodeId name, const std::function<void(std::vector<std::string_view>&)>& list) {
  session_.program().diagnostics().Suggest(Where(name), tree_.NameOf(name), [&] {
    std::vector<std::string_view> names;
    list(names);
    return names;
  });
}

}  // namespace goral::types
