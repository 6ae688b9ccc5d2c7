#include "frontend/types/flow.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace goral::types {
namespace {

bool DeclaresVariable(const syntax::Tree& tree, NodeId id) {
  while (tree.KindOf(id) == NodeKind::kLabeled) id = syntax::Labeled(tree, id).statement();
  if (tree.KindOf(id) != NodeKind::kDeclStmt) return tree.KindOf(id) == NodeKind::kDefine;
  NodeList specs = syntax::DeclStmt(tree, id).specs();
  return !specs.empty() && tree.KindOf(specs[0]) == NodeKind::kVarSpec;
}

}  // namespace

void Flow::EnterList(Pos start, NodeList statements) {
  lists_.push_back({current_list_, start, statements});
  current_list_ = static_cast<uint32_t>(lists_.size() - 1);
}

void Flow::Enter(NodeId statement) {
  if (tree_.KindOf(statement) == NodeKind::kLabeled &&
      !tree_.IsBlank(syntax::Labeled(tree_, statement).label()))
    labels_.push_back({statement, current_list_});
  enclosing_.push_back(statement);
}

// A branch to a label that is not around it keeps no target, and ResolveLabels reports it.
void Flow::AddBranch(NodeId id) {
  bool is_break = tree_.KindOf(id) == NodeKind::kBreak;
  NodeId label = syntax::Branch(tree_, id).label();
  if (label != kNone) branches_.push_back({id, current_list_});
  if (tree_.KindOf(id) == NodeKind::kGoto) return;
  for (NodeId target : std::views::reverse(enclosing_)) {
    if (label != kNone) {
      if (tree_.KindOf(target) != NodeKind::kLabeled) continue;
      syntax::Labeled labeled(tree_, target);
      if (tree_.NameOf(labeled.label()) != tree_.NameOf(label)) continue;
      target = labeled.statement();
    }
    NodeKind kind = tree_.KindOf(target);
    bool is_loop = kind == NodeKind::kFor || kind == NodeKind::kRange;
    bool is_switch = kind == NodeKind::kSwitch || kind == NodeKind::kTypeSwitch || kind == NodeKind::kSelect;
    if (!is_loop && !(is_break && is_switch)) continue;
    body_.nodes[id].number = Index(target);
    if (is_break) left_by_break_.push_back(target);
    return;
  }
  if (label == kNone)
    reporter_.Error(id, is_break ? "break is not in a loop, switch, or select" : "continue is not in a loop");
}

void Flow::ResolveLabels() {
  if (labels_.empty() && branches_.empty()) return;
  std::unordered_map<Name, LabelSite*> labels;
  for (LabelSite& label : labels_) {
    NodeId name = syntax::Labeled(tree_, label.node).label();
    auto [first, is_new] = labels.try_emplace(tree_.NameOf(name), &label);
    if (!is_new)
      reporter_.Error(name, "label {} already defined at {}", name,
                      reporter_.Describe(reporter_.Where(first->second->node)));
  }
  for (const LabelSite& branch : branches_) {
    NodeId name = syntax::Branch(tree_, branch.node).label();
    NodeKind kind = tree_.KindOf(branch.node);
    std::string_view keyword = kind == NodeKind::kBreak ? "break" : "continue";
    auto found = labels.find(tree_.NameOf(name));
    if (found == labels.end()) {
      kind == NodeKind::kGoto ? reporter_.Error(name, "label {} not defined", name)
                              : reporter_.Error(name, "{} label not defined: {}", keyword, name);
      continue;
    }
    found->second->used = true;
    if (kind == NodeKind::kGoto) {
      CheckGoto(branch, *found->second);
    } else if (body_.nodes[branch.node].number == 0) {
      reporter_.Error(name, "invalid {} label {}", keyword, name);
    }
  }
  for (auto [name, label] : labels) {
    if (!label->used) reporter_.Error(label->node, "label {} defined and not used", name);
  }
}

void Flow::CheckGoto(const LabelSite& branch, const LabelSite& label) {
  body_.nodes[branch.node].number = Index(label.node);
  NodeId name = syntax::Branch(tree_, branch.node).label();
  const StatementList& target = lists_[label.list];
  uint32_t list = branch.list;
  while (list > label.list) list = lists_[list].parent;
  if (list != label.list) {
    reporter_.Error(name, "goto {} jumps into block starting at {}", name, reporter_.Describe(target.start));
    return;
  }
  auto after = [&](NodeId id) {
    return std::ranges::upper_bound(target.statements, reporter_.Where(id), {},
                                    [&](NodeId other) { return reporter_.Where(other); });
  };
  for (auto skipped = after(branch.node), end = after(label.node) - 1; skipped < end; ++skipped) {
    if (!DeclaresVariable(tree_, *skipped)) continue;
    reporter_.Error(name, "goto {} jumps over variable declaration at line {}", name,
                    reporter_.LineOf(*skipped));
    return;
  }
}

bool Flow::ListTerminates(NodeList list) const {
  for (NodeId statement : std::views::reverse(list)) {
    if (tree_.KindOf(statement) != NodeKind::kEmpty) return Terminates(statement);
  }
  return false;
}

bool Flow::Terminates(NodeId id) const {
  if (std::ranges::count(left_by_break_, id) > 0) return false;
  auto all_clauses = [&](NodeList clauses, bool needs_default) {
    auto terminates = [&](NodeId clause) {
      return ListTerminates(syntax::Clause(tree_, clause).statements());
    };
    auto is_default = [&](NodeId clause) { return syntax::Clause(tree_, clause).is_default(); };
    return std::ranges::all_of(clauses, terminates) &&
           (!needs_default || std::ranges::any_of(clauses, is_default));
  };
  switch (tree_.KindOf(id)) {
    case NodeKind::kReturn:
    case NodeKind::kGoto:
    case NodeKind::kFallthrough: return true;
    case NodeKind::kExprStmt: {
      NodeId call = tree_.Unparen(syntax::ExprStmt(tree_, id).expression());
      if (tree_.KindOf(call) != NodeKind::kCall) return false;
      NodeId callee = syntax::Call(tree_, call).callee();
      return body_.ModeOf(callee) == Mode::kBuiltin && body_.BuiltinOf(callee) == Builtin::kPanic;
    }
    case NodeKind::kBlock: return ListTerminates(syntax::Block(tree_, id).statements());
    case NodeKind::kLabeled: return Terminates(syntax::Labeled(tree_, id).statement());
    case NodeKind::kIf: {
      syntax::If statement(tree_, id);
      return Terminates(statement.then()) && Terminates(statement.otherwise());
    }
    case NodeKind::kFor: return syntax::For(tree_, id).condition() == kNone;
    case NodeKind::kSwitch: return all_clauses(syntax::Switch(tree_, id).clauses(), true);
    case NodeKind::kTypeSwitch: return all_clauses(syntax::TypeSwitch(tree_, id).clauses(), true);
    case NodeKind::kSelect: return all_clauses(syntax::Select(tree_, id).clauses(), false);
    default: return false;
  }
}

}  // namespace goral::types
