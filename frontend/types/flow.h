// The flow of control in one function: its labels, the targets of its branches, and the statements that
// control cannot run past.
#pragma once

#include <vector>

#include "frontend/types/reporter.h"

namespace goral::types {

class Flow {
 public:
  Flow(Reporter& reporter, Body& body) : reporter_(reporter), body_(body), tree_(*body.tree) {}

  // To be called as the statements are met, in source order.
  void EnterList(Pos start, NodeList statements);
  void LeaveList() { current_list_ = lists_[current_list_].parent; }
  // For a loop, switch, select or labeled statement.
  void Enter(NodeId statement);
  void Leave() { enclosing_.pop_back(); }
  // For a break, continue or goto. Its target goes into the body.
  void AddBranch(NodeId id);

  // To be called after the last statement.
  void ResolveLabels();
  bool Terminates(NodeId id) const;

 private:
  static constexpr NodeId kNone = NodeId::kNone;

  struct StatementList {
    uint32_t parent;
    Pos start;
    NodeList statements;
  };
  // A label, or a branch to one.
  struct LabelSite {
    NodeId node;
    uint32_t list;  // In lists_.
    bool used = false;
  };

  void CheckGoto(const LabelSite& branch, const LabelSite& label);
  bool ListTerminates(NodeList list) const;

  Reporter& reporter_;
  Body& body_;
  const syntax::Tree& tree_;
  std::vector<NodeId> enclosing_;
  std::vector<NodeId> left_by_break_;
  std::vector<StatementList> lists_;
  uint32_t current_list_ = 0;
  std::vector<LabelSite> labels_;
  std::vector<LabelSite> branches_;
};

}  // namespace goral::types
