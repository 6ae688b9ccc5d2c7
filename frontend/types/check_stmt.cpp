// Checks statements, other than switches and branches.
#include <algorithm>

#include "frontend/types/checker.h"

namespace goral::types {

// `last` says what a fallthrough at the end of the list would be.
void Checker::Statements(Pos start, NodeList statements, Fallthrough last) {
  uint32_t outer = std::exchange(function_->current_list, static_cast<uint32_t>(function_->lists.size()));
  function_->lists.push_back({outer, start, statements});
  size_t end = statements.size();
  while (end > 0 && tree_.KindOf(statements[end - 1]) == NodeKind::kEmpty) --end;
  for (size_t i = 0; i < end; ++i) Statement(statements[i], i + 1 == end ? last : Fallthrough::kMisplaced);
  function_->current_list = outer;
}

void Checker::Block(NodeId id) {
  LocalScopes::Block scope(scopes_);
  Statements(tree_.PosOf(id), syntax::Block(tree_, id).statements());
}

void Checker::Statement(NodeId id, Fallthrough fallthrough) {
  switch (tree_.KindOf(id)) {
    case NodeKind::kNone:
    case NodeKind::kEmpty: return;
    case NodeKind::kBlock: return Block(id);
    case NodeKind::kExprStmt: {
      Operand x = Expr(syntax::ExprStmt(tree_, id).expression());
      if (std::string_view why = WhyNotStatement(x); !why.empty()) Error(x, "{} {}", x, why);
      return;
    }
    case NodeKind::kSend: {
      syntax::Send send(tree_, id);
      const Type* element = ChannelElement(Value(send.channel()), ChanDir::kSend);
      Operand x = Value(send.value());
      if (element) Assign(x, element, "send");
      return;
    }
    case NodeKind::kIncDec:
    case NodeKind::kOpAssign: return OpAssign(id);
    case NodeKind::kAssign: {
      syntax::Assignment assignment(tree_, id);
      std::vector<Target> targets;
      for (NodeId target : assignment.targets()) targets.push_back(AssignmentTarget(target));
      return AssignAll(targets, assignment.values(), "assignment", Where(id));
    }
    case NodeKind::kDefine: return ShortVarDecl(id);
    case NodeKind::kGo:
    case NodeKind::kDefer: return CallStatement(id);
    case NodeKind::kReturn: return Return(id);
    case NodeKind::kBreak:
    case NodeKind::kContinue: return BreakOrContinue(id);
    case NodeKind::kGoto: return function_->branches.push_back({id, function_->current_list});
    case NodeKind::kFallthrough:
      if (fallthrough == Fallthrough::kAllowed) return;
      Error(id, fallthrough == Fallthrough::kInLastCase     ? "cannot fallthrough final case in switch"
                : fallthrough == Fallthrough::kInTypeSwitch ? "cannot fallthrough in type switch"
                                                            : "fallthrough statement out of place");
      return;
    case NodeKind::kLabeled:
      if (!IsBlank(syntax::Labeled(tree_, id).label()))
        function_->labels.push_back({id, function_->current_list});
      function_->enclosing.push_back(id);
      Statement(syntax::Labeled(tree_, id).statement(), fallthrough);
      return function_->enclosing.pop_back();
    case NodeKind::kIf: {
      LocalScopes::Block scope(scopes_);
      syntax::If statement(tree_, id);
      Statement(statement.init());
      Condition(statement.condition(), "if");
      Block(statement.then());
      return Statement(statement.otherwise());
    }
    case NodeKind::kDeclStmt:
      for (NodeId spec : syntax::DeclStmt(tree_, id).specs()) {
        NodeKind kind = tree_.KindOf(spec);
        kind == NodeKind::kVarSpec     ? LocalVars(spec)
        : kind == NodeKind::kConstSpec ? LocalConsts(spec)
                                       : LocalType(spec);
      }
      return;
    default: return BreakableStatement(id);
  }
}

void Checker::BreakableStatement(NodeId id) {
  LocalScopes::Block scope(scopes_);
  function_->enclosing.push_back(id);
  switch (tree_.KindOf(id)) {
    case NodeKind::kRange: Range(id); break;
    case NodeKind::kSwitch: Switch(id); break;
    case NodeKind::kTypeSwitch: TypeSwitch(id); break;
    case NodeKind::kSelect: Select(id); break;
    default:
      syntax::For loop(tree_, id);
      Statement(loop.init());
      if (loop.condition() != kNone) Condition(loop.condition(), "for");
      Statement(loop.post());
      Block(loop.body());
  }
  function_->enclosing.pop_back();
}

std::string_view Checker::WhyNotStatement(const Operand& x) const {
  if (!x.valid()) return "";
  if (x.mode == Mode::kBuiltin) return "must be called";
  if (x.mode == Mode::kType) return "is not an expression";
  NodeId id = tree_.Unparen(x.node);
  if (tree_.KindOf(id) != NodeKind::kCall) return tree_[id].op == Op::kReceive ? "" : "is not used";
  NodeId callee = syntax::Call(tree_, id).callee();
  Mode mode = body_.ModeOf(callee);
  bool is_call =
      mode == Mode::kBuiltin ? InfoOf(body_.BuiltinOf(callee)).is_statement : mode >= Mode::kVariable;
  return is_call ? "" : "is not used";
}

void Checker::CallStatement(NodeId id) {
  std::string_view keyword = tree_.KindOf(id) == NodeKind::kGo ? "go" : "defer";
  NodeId call = tree_.Unparen(syntax::CallStmt(tree_, id).call());
  Operand x = Expr(call);
  if (tree_.KindOf(call) != NodeKind::kCall) {
    Error(call, "expression in {} must be function call", keyword);
  } else if (!WhyNotStatement(x).empty()) {
    bool is_builtin = body_.ModeOf(syntax::Call(tree_, call).callee()) == Mode::kBuiltin;
    Error(x, "{} {} {}", keyword,
          is_builtin ? "discards result of" : "requires function call, not conversion", x);
  }
}

void Checker::OpAssign(NodeId id) {
  syntax::Update update(tree_, id);
  Operand x = Value(update.target());
  if (update.kind() == NodeKind::kOpAssign) {
    x = Binary(id, x, Value(update.value()));
  } else if (IsValid(x.type) && !ForAll(x.type, IsNumeric)) {
    x = Error(x, "invalid operation: {} (non-numeric type {})", id, x.type);
  }
  Mode mode = Info(update.target()).mode;
  if (x.valid() && mode != Mode::kVariable && mode != Mode::kMapIndex) AssignmentTarget(update.target());
}

void Checker::Return(NodeId id) {
  NodeList values = syntax::Return(tree_, id).values();
  std::span<const Var* const> results = function_->vars.results;
  if (!values.empty()) {
    std::vector<Target> targets;
    for (const Var* result : results) targets.push_back({.type = result->type});
    return AssignAll(targets, values, "return statement", tree_.PosOf(id), id);
  }
  if (!results.empty() && results[0]->name.empty()) {
    Error(id, "not enough return values\n\thave ()\n\twant {}",
          DescribeTypes(function_->signature->results, false));
    return;
  }
  for (const Var* result : results) {
    const Object* visible = scopes_.Lookup(result->name);
    if (!visible || visible == result) continue;
    Error(id, "result parameter {} not in scope at return\n\t{}: inner declaration of {}", result->name,
          Describe(visible->pos), result->name);
  }
}

void Checker::Condition(NodeId id, std::string_view statement) {
  Operand x = Value(id);
  if (IsValid(x.type) && !ForAll(x.type, IsBoolean))
    x = Error(x, "non-boolean condition in {} statement", statement);
  ConvertUntyped(x, Basic(Kind::kBool));
}

std::optional<std::string> Checker::RangeTypes(const Operand& x, std::vector<const Type*>& types) {
  const Type* core = CommonUnderlying(x.type);
  if (!core) return ": no common underlying type";
  core = DerefArray(core);
  const Type* index = Basic(Kind::kInt);
  if (IsString(core)) {
    types = {index, Basic(Kind::kInt32)};
  } else if (IsInteger(core)) {
    if (file_.language_version < 22) return ": " + Requirement(22);
    types = {x.type};
  } else if (core->kind == Kind::kArray || core->kind == Kind::kSlice || core->kind == Kind::kMap) {
    types = {core->key ? core->key : index, core->elem};
  } else if (core->kind == Kind::kChan) {
    if (core->dir == ChanDir::kSend) return ": receive from send-only channel";
    types = {core->elem};
  } else if (core->kind == Kind::kFunc) {
    if (file_.language_version < 23) return ": " + Requirement(23);
    const Type* yield = core->params.size() == 1 ? CommonUnderlying(core->params[0]) : nullptr;
    std::string_view problem =
        core->params.size() != 1                                      ? "wrong argument count"
        : !core->results.empty()                                      ? "unexpected results"
        : !yield || yield->kind != Kind::kFunc                        ? "argument is not func"
        : yield->params.size() > 2                                    ? "yield func has too many parameters"
        : yield->results.size() != 1 || !IsBoolean(yield->results[0]) ? "yield func does not return bool"
        : yield->results[0] != Basic(Kind::kBool) ? "yield func returns user-defined boolean, not bool"
                                                  : "";
    if (!problem.empty()) return Text(": func must be func(yield func(...) bool): {}", problem);
    types.assign(yield->params.begin(), yield->params.end());
  } else {
    return "";
  }
  return std::nullopt;
}

void Checker::Range(NodeId id) {
  syntax::Range loop(tree_, id);
  NodeList names = loop.targets();
  Operand x = Value(loop.operand());
  std::vector<const Type*> types;
  if (!IsValid(x.type)) {
    // The error is in the operand.
  } else if (std::optional<std::string> why = RangeTypes(x, types)) {
    Error(x, "cannot range over {}{}", x, *why);
  } else if (names.size() > types.size() && types.size() == 2) {
    Error(names[2], "range clause permits at most two iteration variables");
  } else if (names.size() > types.size()) {
    Error(names[types.size()], "range over {} permits {}", x,
          types.empty() ? "no iteration variables" : "only one iteration variable");
  }
  std::vector<Var*> vars;
  for (size_t i = 0; i < names.size(); ++i) {
    Target target;
    if (!loop.defines()) {
      target = AssignmentTarget(names[i]);
    } else if (tree_.KindOf(names[i]) != NodeKind::kName) {
      target.type = Error(names[i], "non-name {} on left side of :=", names[i]).type;
    } else if (!IsBlank(names[i])) {
      target.inferred = vars.emplace_back(NewVar(names[i], InvalidType()));
    }
    if (i == 0 && !types.empty() && IsUntyped(types[0])) {
      // An untyped count takes the type of the variable.
      AssignTo(target, x, "range clause");
      if (IsValid(x.type) && !ForAll(x.type, IsInteger))
        Error(names[0], "cannot use iteration variable of type {}", x.type);
      continue;
    }
    Operand value{
        .mode = i < types.size() ? Mode::kValue : Mode::kInvalid, .node = names[i], .is_part = true};
    if (value.valid()) value.type = types[i];
    AssignTo(target, value, "range clause");
  }
  if (IsUntyped(x.type) && !types.empty()) Assign(x, nullptr, "range clause");
  if (loop.defines() && std::ranges::all_of(names, [&](NodeId name) { return IsBlank(name); })) {
    Error(names[0], "no new variables on left side of :=");
  }
  for (Var* var : vars) Declare(*var);
  Block(loop.body());
}

}  // namespace goral::types
