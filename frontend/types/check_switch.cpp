// Checks switch and select statements.
#include <algorithm>
#include <map>

#include "frontend/types/checker.h"

namespace goral::types {

void Checker::CheckOneDefault(NodeList clauses, std::string_view statement) {
  NodeId first = kNone;
  for (NodeId clause : clauses) {
    if (tree_[clause].a != kNone) continue;
    if (first != kNone)
      Error(clause, "multiple defaults in {}; first at {}", statement, Describe(Where(first)));
    if (first == kNone) first = clause;
  }
}

void Checker::Switch(NodeId id) {
  auto [init, tag_node, list] = tree_.Operands<3>(id);
  Statement(init);
  Operand tag{Mode::kValue, Basic(Kind::kBool)};
  if (tag_node != kNone) {
    tag = Value(tag_node);
    if (Assign(tag, nullptr, "switch expression") && !Comparable(tag.type) && !HasNil(tag.type)) {
      tag = Error(tag, "cannot switch on {}", tag);
    }
  }
  NodeList clauses = tree_.List(list);
  CheckOneDefault(clauses, "switch");
  std::map<std::pair<const Type*, std::string>, NodeId> seen;
  for (const NodeId& clause : clauses) {
    for (NodeId value : tree_.List(tree_[clause].a)) {
      Operand x = Value(value);
      if (!tag.valid() || !x.valid() || !MatchTypes(x, tag) || trusted()) continue;
      if (std::string why = WhyNotComparable(Op::kEq, x, tag); !why.empty()) {
        Error(value, "invalid case {} in switch{} ({})", value,
              tag_node == kNone ? "" : Text(" on {}", tag_node), why);
      } else if (x.is_constant() && IsOrdered(x.type)) {
        auto [first, is_new] = seen.try_emplace({x.type, x.value.ExactKey()}, value);
        if (is_new) continue;
        Error(value, "duplicate case {} in expression switch\n\t{}: previous case", x,
              Describe(Where(first->second)));
      }
    }
    LocalScopes::Block scope(scopes_);
    Statements(tree_.PosOf(clause), tree_[clause].b,
               &clause == &clauses.back() ? Fallthrough::kInLastCase : Fallthrough::kAllowed);
  }
}

void Checker::TypeSwitch(NodeId id) {
  auto [init, name, operand, list] = tree_.Operands<4>(id);
  Statement(init);
  if (name != kNone && IsBlank(name)) {
    Error(name, "no new variable on left side of :=");
    name = kNone;
  }
  Operand x = Value(operand);
  if (!RequireInterface(x, "type switch")) x = {};
  CheckOneDefault(tree_.List(list), "switch");
  std::map<const Type*, NodeId> seen;
  bool is_used = false;
  for (NodeId clause : tree_.List(list)) {
    NodeList cases = tree_.List(tree_[clause].a);
    const Type* var_type = x.type;
    for (NodeId item : cases) {
      NodeId inner = tree_.Unparen(item);
      const Object* named = tree_.KindOf(inner) == NodeKind::kName ? Lookup(tree_.NameOf(inner)) : nullptr;
      bool is_nil = named && named->kind == ObjectKind::kNil;
      const Type* type = is_nil ? Expr(item).type : ValueType(item);
      if (cases.size() == 1 && !is_nil) var_type = type;
      if (trusted() || !IsValid(type)) continue;
      if (auto [first, is_new] = seen.try_emplace(type, item); !is_new) {
        Error(item, "duplicate case {} in type switch\n\t{}: previous case",
              is_nil ? "nil" : Text("{}", type), Describe(Where(first->second)));
      } else if (std::string why = is_nil || !x.valid() ? "" : WhyImpossible(x.type, type); !why.empty()) {
        Error(item, "impossible type switch case: {}\n\t{} cannot have dynamic type {} {}", item, x, type,
              why);
      }
    }
    LocalScopes::Block scope(scopes_);
    Var* var = name == kNone ? nullptr : NewVar(tree_.NameOf(name), tree_.PosOf(name), var_type);
    if (var) Declare(*var);
    Info(clause).object = var;
    Statements(tree_.PosOf(clause), tree_[clause].b, Fallthrough::kInTypeSwitch);
    if (var) is_used |= std::exchange(var->used, true);
  }
  if (name != kNone && !is_used) Error(name, "declared and not used: {}", name);
}

void Checker::Select(NodeId id) {
  NodeList clauses = tree_.List(tree_[id].a);
  CheckOneDefault(clauses, "select");
  for (NodeId clause : clauses) {
    const Node& comm = tree_[tree_[clause].a];
    NodeId receive = comm.kind == NodeKind::kExprStmt ? comm.a : kNone;
    if ((comm.kind == NodeKind::kAssign || comm.kind == NodeKind::kDefine) &&
        tree_.List(comm.b).size() == 1) {
      receive = tree_.List(comm.b)[0];
    }
    const Node& operation = tree_[tree_.Unparen(receive)];
    bool receives = operation.kind == NodeKind::kUnary && operation.op == Op::kReceive;
    if (!receives && comm.kind != NodeKind::kSend && comm.kind != NodeKind::kNone) {
      Error(tree_[clause].a, "select case must be receive, send or assign recv");
      continue;
    }
    LocalScopes::Block scope(scopes_);
    Statement(tree_[clause].a);
    Statements(tree_.PosOf(clause), tree_[clause].b);
  }
}

}  // namespace goral::types
