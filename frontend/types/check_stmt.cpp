// Checks statements, other than switches. Flow does the branches.
#include <algorithm>

#include "frontend/types/statement_checker.h"

namespace goral::types {

void StatementChecker::FunctionBlock(NodeId block) {
  Statements(tree_.PosOf(block), syntax::Block(tree_, block).statements());
  flow_.ResolveLabels();
  if (!signature_->results.empty() && !flow_.Terminates(block))
    checker_.Error(tree_.End(block), "missing return");
}

// `last` says what a fallthrough at the end of the list would be.
void StatementChecker::Statements(Pos start, NodeList statements, Fallthrough last) {
  flow_.EnterList(start, statements);
  size_t end = statements.size();
  while (end > 0 && tree_.KindOf(statements[end - 1]) == NodeKind::kEmpty) --end;
  for (size_t i = 0; i < end; ++i) Statement(statements[i], i + 1 == end ? last : Fallthrough::kMisplaced);
  flow_.LeaveList();
}

void StatementChecker::Block(NodeId id) {
  LocalScopes::Block scope(scopes_);
  Statements(tree_.PosOf(id), syntax::Block(tree_, id).statements());
}

void StatementChecker::Statement(NodeId id, Fallthrough fallthrough) {
  switch (tree_.KindOf(id)) {
    case NodeKind::kNone:
    case NodeKind::kEmpty: return;
    case NodeKind::kBlock: return Block(id);
    case NodeKind::kExprStmt: {
      Operand x = checker_.Expr(syntax::ExprStmt(tree_, id).expression());
      if (std::string_view why = WhyNotStatement(x); !why.empty()) checker_.Error(x, "{} {}", x, why);
      return;
    }
    case NodeKind::kSend: {
      syntax::Send send(tree_, id);
      const Type* element = checker_.ChannelElement(checker_.Value(send.channel()), ChanDir::kSend);
      Operand x = checker_.Value(send.value());
      if (element) checker_.Assign(x, element, "send");
      return;
    }
    case NodeKind::kIncDec:
    case NodeKind::kOpAssign: return OpAssign(id);
    case NodeKind::kAssign: {
      syntax::Assignment assignment(tree_, id);
      std::vector<Target> targets;
      for (NodeId target : assignment.targets()) targets.push_back(checker_.AssignmentTarget(target));
      return checker_.AssignAll(targets, assignment.values(), "assignment", checker_.Where(id));
    }
    case NodeKind::kDefine: return checker_.ShortVarDecl(id);
    case NodeKind::kGo:
    case NodeKind::kDefer: return CallStatement(id);
    case NodeKind::kReturn: return Return(id);
    case NodeKind::kBreak:
    case NodeKind::kContinue:
    case NodeKind::kGoto: return flow_.AddBranch(id);
    case NodeKind::kFallthrough:
      if (fallthrough == Fallthrough::kAllowed) return;
      checker_.Error(id, fallthrough == Fallthrough::kInLastCase ? "cannot fallthrough final case in switch"
                         : fallthrough == Fallthrough::kInTypeSwitch ? "cannot fallthrough in type switch"
                                                                     : "fallthrough statement out of place");
      return;
    case NodeKind::kLabeled:
      flow_.Enter(id);
      Statement(syntax::Labeled(tree_, id).statement(), fallthrough);
      return flow_.Leave();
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
        kind == NodeKind::kVarSpec     ? checker_.LocalVars(spec)
        : kind == NodeKind::kConstSpec ? checker_.LocalConsts(spec)
                                       : checker_.LocalType(spec);
      }
      return;
    default: return BreakableStatement(id);
  }
}

void StatementChecker::BreakableStatement(NodeId id) {
  LocalScopes::Block scope(scopes_);
  flow_.Enter(id);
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
  flow_.Leave();
}

std::string_view StatementChecker::WhyNotStatement(const Operand& x) const {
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

void StatementChecker::CallStatement(NodeId id) {
  std::string_view keyword = tree_.KindOf(id) == NodeKind::kGo ? "go" : "defer";
  NodeId call = tree_.Unparen(syntax::CallStmt(tree_, id).call());
  Operand x = checker_.Expr(call);
  if (tree_.KindOf(call) != NodeKind::kCall) {
    checker_.Error(call, "expression in {} must be function call", keyword);
  } else if (!WhyNotStatement(x).empty()) {
    bool is_builtin = body_.ModeOf(syntax::Call(tree_, call).callee()) == Mode::kBuiltin;
    checker_.Error(x, "{} {} {}", keyword,
                   is_builtin ? "discards result of" : "requires function call, not conversion", x);
  }
}

void StatementChecker::OpAssign(NodeId id) {
  syntax::Update update(tree_, id);
  Operand x = checker_.Value(update.target());
  if (update.kind() == NodeKind::kOpAssign) {
    x = checker_.Binary(id, x, checker_.Value(update.value()));
  } else if (IsValid(x.type) && !ForAll(x.type, IsNumeric)) {
    x = checker_.Error(x, "invalid operation: {} (non-numeric type {})", id, x.type);
  }
  Mode mode = checker_.Info(update.target()).mode;
  if (x.valid() && mode != Mode::kVariable && mode != Mode::kMapIndex)
    checker_.AssignmentTarget(update.target());
}

void StatementChecker::Return(NodeId id) {
  NodeList values = syntax::Return(tree_, id).values();
  if (!values.empty()) {
    std::vector<Target> targets;
    for (const Var* result : results_) targets.push_back({.type = result->type});
    return checker_.AssignAll(targets, values, "return statement", tree_.PosOf(id), id);
  }
  if (!results_.empty() && results_[0]->name.empty()) {
    checker_.Error(id, "not enough return values\n\thave ()\n\twant {}",
                   checker_.DescribeTypes(signature_->results, false));
    return;
  }
  for (const Var* result : results_) {
    const Object* visible = scopes_.Lookup(result->name);
    if (!visible || visible == result) continue;
    checker_.Error(id, "result parameter {} not in scope at return\n\t{}: inner declaration of {}",
                   result->name, checker_.Describe(visible->pos), result->name);
  }
}

void StatementChecker::Condition(NodeId id, std::string_view statement) {
  Operand x = checker_.Value(id);
  if (IsValid(x.type) && !ForAll(x.type, IsBoolean))
    x = checker_.Error(x, "non-boolean condition in {} statement", statement);
  checker_.ConvertUntyped(x, Basic(Kind::kBool));
}

std::optional<std::string> StatementChecker::RangeTypes(const Operand& x, std::vector<const Type*>& types) {
  const Type* core = CommonUnderlying(x.type);
  if (!core) return ": no common underlying type";
  core = DerefArray(core);
  const Type* index = Basic(Kind::kInt);
  if (IsString(core)) {
    types = {index, Basic(Kind::kInt32)};
  } else if (IsInteger(core)) {
    if (checker_.language_version() < 22) return ": " + checker_.Requirement(22);
    types = {x.type};
  } else if (core->kind == Kind::kArray || core->kind == Kind::kSlice || core->kind == Kind::kMap) {
    types = {core->key ? core->key : index, core->elem};
  } else if (core->kind == Kind::kChan) {
    if (core->dir == ChanDir::kSend) return ": receive from send-only channel";
    types = {core->elem};
  } else if (core->kind == Kind::kFunc) {
    if (checker_.language_version() < 23) return ": " + checker_.Requirement(23);
    const Type* yield = core->params.size() == 1 ? CommonUnderlying(core->params[0]) : nullptr;
    std::string_view problem =
        core->params.size() != 1                                      ? "wrong argument count"
        : !core->results.empty()                                      ? "unexpected results"
        : !yield || yield->kind != Kind::kFunc                        ? "argument is not func"
        : yield->params.size() > 2                                    ? "yield func has too many parameters"
        : yield->results.size() != 1 || !IsBoolean(yield->results[0]) ? "yield func does not return bool"
        : yield->results[0] != Basic(Kind::kBool) ? "yield func returns user-defined boolean, not bool"
                                                  : "";
    if (!problem.empty()) return checker_.Text(": func must be func(yield func(...) bool): {}", problem);
    types.assign(yield->params.begin(), yield->params.end());
  } else {
    return "";
  }
  return std::nullopt;
}

void StatementChecker::Range(NodeId id) {
  syntax::Range loop(tree_, id);
  NodeList names = loop.targets();
  Operand x = checker_.Value(loop.operand());
  std::vector<const Type*> types;
  if (!IsValid(x.type)) {
    // The error is in the operand.
  } else if (std::optional<std::string> why = RangeTypes(x, types)) {
    checker_.Error(x, "cannot range over {}{}", x, *why);
  } else if (names.size() > types.size() && types.size() == 2) {
    checker_.Error(names[2], "range clause permits at most two iteration variables");
  } else if (names.size() > types.size()) {
    checker_.Error(names[types.size()], "range over {} permits {}", x,
                   types.empty() ? "no iteration variables" : "only one iteration variable");
  }
  std::vector<Var*> vars;
  for (size_t i = 0; i < names.size(); ++i) {
    Target target;
    if (!loop.defines()) {
      target = checker_.AssignmentTarget(names[i]);
    } else if (tree_.KindOf(names[i]) != NodeKind::kName) {
      target.type = checker_.Error(names[i], "non-name {} on left side of :=", names[i]).type;
    } else if (!checker_.IsBlank(names[i])) {
      target.inferred = vars.emplace_back(checker_.NewVar(names[i], InvalidType()));
    }
    if (i == 0 && !types.empty() && IsUntyped(types[0])) {
      // An untyped count takes the type of the variable.
      checker_.AssignTo(target, x, "range clause");
      if (IsValid(x.type) && !ForAll(x.type, IsInteger))
        checker_.Error(names[0], "cannot use iteration variable of type {}", x.type);
      continue;
    }
    Operand value{
        .mode = i < types.size() ? Mode::kValue : Mode::kInvalid, .node = names[i], .is_part = true};
    if (value.valid()) value.type = types[i];
    checker_.AssignTo(target, value, "range clause");
  }
  if (IsUntyped(x.type) && !types.empty()) checker_.Assign(x, nullptr, "range clause");
  if (loop.defines() && std::ranges::all_of(names, [&](NodeId name) { return checker_.IsBlank(name); })) {
    checker_.Error(names[0], "no new variables on left side of :=");
  }
  for (Var* var : vars) checker_.Declare(*var);
  Block(loop.body());
}

}  // namespace goral::types
