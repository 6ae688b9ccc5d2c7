// Checks the statements of one function or function literal. The Checker does what is inside them.
#pragma once

#include "frontend/types/checker.h"
#include "frontend/types/flow.h"

namespace goral::types {

class StatementChecker {
 public:
  // The function's parameters and results must be in scope.
  StatementChecker(Checker& checker, const Type* signature, std::span<const Var* const> results)
      : checker_(checker),
        body_(checker.body()),
        tree_(*body_.tree),
        scopes_(checker.scopes()),
        signature_(signature),
        results_(results),
        flow_(checker, checker.body()) {}

  void FunctionBlock(NodeId block);

 private:
  using Target = Checker::Target;
  static constexpr NodeId kNone = NodeId::kNone;
  enum class Fallthrough : uint8_t { kMisplaced, kAllowed, kInLastCase, kInTypeSwitch };

  // Statements: check_stmt.cpp.
  void Statements(Pos start, NodeList statements, Fallthrough last = Fallthrough::kMisplaced);
  void Block(NodeId id);
  void Statement(NodeId id, Fallthrough fallthrough = Fallthrough::kMisplaced);
  void BreakableStatement(NodeId id);
  // What is wrong with dropping the value of the expression: nothing if the result is empty.
  std::string_view WhyNotStatement(const Operand& x) const;
  void CallStatement(NodeId id);
  void OpAssign(NodeId id);
  void Return(NodeId id);
  void Condition(NodeId id, std::string_view statement);
  void Range(NodeId id);
  // The types of the values of each iteration. Returns the reason, maybe empty, if there are none.
  std::optional<std::string> RangeTypes(const Operand& x, std::vector<const Type*>& types);

  // Switches: check_switch.cpp.
  void CheckOneDefault(NodeList clauses, std::string_view statement);
  void Switch(NodeId id);
  void TypeSwitch(NodeId id);
  void Select(NodeId id);

  Checker& checker_;
  const Body& body_;
  const syntax::Tree& tree_;
  LocalScopes& scopes_;
  const Type* const signature_;
  const std::span<const Var* const> results_;
  Flow flow_;
};

}  // namespace goral::types
