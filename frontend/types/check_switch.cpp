// Checks switch and select statements.
#include <algorithm>
#include <map>

#include "frontend/types/statement_checker.h"

namespace goral::types {

void StatementChecker::CheckOneDefault(NodeList clauses, std::string_view statement) {
  NodeId first = kNone;
  for (NodeId clause : clauses) {
    if (!syntax::Clause(tree_, clause).is_default()) continue;
    if (first != kNone)
      checker_.Error(clause, "multiple defaults in {}; first at {}", statement,
                     checker_.Describe(checker_.Where(first)));
    if (first == kNone) first = clause;
  }
}

void StatementChecker::Switch(NodeId id) {
  syntax::Switch statement(tree_, id);
  NodeId tag_node = statement.tag();
  Statement(statement.init());
  Operand tag{Mode::kValue, Basic(Kind::kBool)};
  if (tag_node != kNone) {
    tag = checker_.Value(tag_node);
    if (checker_.Assign(tag, nullptr, "switch expression") && !Comparable(tag.type) && !HasNil(tag.type)) {
      tag = checker_.Error(tag, "cannot switch on {}", tag);
    }
  }
  NodeList clauses = statement.clauses();
  CheckOneDefault(clauses, "switch");
  std::map<std::pair<const Type*, std::string>, NodeId> seen;
  for (const NodeId& clause : clauses) {
    for (NodeId value : syntax::Case(tree_, clause).values()) {
      Operand x = checker_.Value(value);
      if (!tag.valid() || !x.valid() || !checker_.MatchTypes(x, tag) || checker_.trusted()) continue;
      if (std::string why = checker_.WhyNotComparable(Op::kEq, x, tag); !why.empty()) {
        checker_.Error(value, "invalid case {} in switch{} ({})", value,
                       tag_node == kNone ? "" : checker_.Text(" on {}", tag_node), why);
      } else if (x.is_constant() && IsOrdered(x.type)) {
        auto [first, is_new] = seen.try_emplace({x.type, x.value.ExactKey()}, value);
        if (is_new) continue;
        checker_.Error(value, "duplicate case {} in expression switch\n\t{}: previous case", x,
                       checker_.Describe(checker_.Where(first->second)));
      }
    }
    LocalScopes::Block scope(scopes_);
    Statements(tree_.PosOf(clause), syntax::Case(tree_, clause).statements(),
               &clause == &clauses.back() ? Fallthrough::kInLastCase : Fallthrough::kAllowed);
  }
}

void StatementChecker::TypeSwitch(NodeId id) {
  syntax::TypeSwitch statement(tree_, id);
  NodeId name = statement.name();
  Statement(statement.init());
  if (name != kNone && checker_.IsBlank(name)) {
    checker_.Error(name, "no new variable on left side of :=");
    name = kNone;
  }
  Operand x = checker_.Value(statement.operand());
  if (!checker_.RequireInterface(x, "type switch")) x = {};
  CheckOneDefault(statement.clauses(), "switch");
  std::map<const Type*, NodeId> seen;
  bool is_used = false;
  for (NodeId clause : statement.clauses()) {
    NodeList cases = syntax::Case(tree_, clause).values();
    const Type* var_type = x.type;
    for (NodeId item : cases) {
      NodeId inner = tree_.Unparen(item);
      const Object* named =
          tree_.KindOf(inner) == NodeKind::kName ? checker_.Lookup(tree_.NameOf(inner)) : nullptr;
      bool is_nil = named && named->kind == ObjectKind::kNil;
      const Type* type = is_nil ? checker_.Expr(item).type : checker_.ValueType(item);
      if (cases.size() == 1 && !is_nil) var_type = type;
      if (checker_.trusted() || !IsValid(type)) continue;
      if (auto [first, is_new] = seen.try_emplace(type, item); !is_new) {
        checker_.Error(item, "duplicate case {} in type switch\n\t{}: previous case",
                       is_nil ? "nil" : checker_.Text("{}", type),
                       checker_.Describe(checker_.Where(first->second)));
      } else if (std::string why = is_nil || !x.valid() ? "" : checker_.WhyImpossible(x.type, type);
                 !why.empty()) {
        checker_.Error(item, "impossible type switch case: {}\n\t{} cannot have dynamic type {} {}", item, x,
                       type, why);
      }
    }
    LocalScopes::Block scope(scopes_);
    Var* var = name == kNone ? nullptr : checker_.NewVar(tree_.NameOf(name), tree_.PosOf(name), var_type);
    if (var) checker_.Declare(*var);
    checker_.Info(clause).object = var;
    Statements(tree_.PosOf(clause), syntax::Case(tree_, clause).statements(), Fallthrough::kInTypeSwitch);
    if (var) is_used |= std::exchange(var->used, true);
  }
  if (name != kNone && !is_used) checker_.Error(name, "declared and not used: {}", name);
}

void StatementChecker::Select(NodeId id) {
  NodeList clauses = syntax::Select(tree_, id).clauses();
  CheckOneDefault(clauses, "select");
  for (NodeId clause : clauses) {
    NodeId communication = syntax::CommCase(tree_, clause).communication();
    NodeKind kind = tree_.KindOf(communication);
    NodeId receive =
        kind == NodeKind::kExprStmt ? syntax::ExprStmt(tree_, communication).expression() : kNone;
    if (kind == NodeKind::kAssign || kind == NodeKind::kDefine) {
      NodeList values = syntax::Assignment(tree_, communication).values();
      if (values.size() == 1) receive = values[0];
    }
    const Node& operation = tree_[tree_.Unparen(receive)];
    bool receives = operation.kind == NodeKind::kUnary && operation.op == Op::kReceive;
    if (!receives && kind != NodeKind::kSend && kind != NodeKind::kNone) {
      checker_.Error(communication, "select case must be receive, send or assign recv");
      continue;
    }
    LocalScopes::Block scope(scopes_);
    Statement(communication);
    Statements(tree_.PosOf(clause), syntax::CommCase(tree_, clause).statements());
  }
}

}  // namespace goral::types
