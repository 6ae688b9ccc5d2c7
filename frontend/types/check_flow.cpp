// Checks labels and branches, and finds the statements that control cannot run past.
#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "frontend/types/checker.h"

namespace goral::types {
namespace {

bool DeclaresVariable(const syntax::Tree& tree, NodeId id) {
  while (tree.KindOf(id) == NodeKind::kLabeled) id = tree[id].b;
  if (tree.KindOf(id) != NodeKind::kDeclStmt) return tree.KindOf(id) == NodeKind::kDefine;
  return tree[id].a != NodeId::kNone && tree.KindOf(tree.List(tree[id].a)[0]) == NodeKind::kVarSpec;
}

}  // namespace

// A branch to a label that is not around it keeps no target, and ResolveLabels reports it.
void Checker::BreakOrContinue(NodeId id) {
  bool is_break = tree_.KindOf(id) == NodeKind::kBreak;
  NodeId label = tree_[id].a;
  if (label != kNone) function_->branches.push_back({id, function_->current_list});
  for (NodeId target : std::views::reverse(function_->enclosing)) {
    if (label != kNone) {
      if (tree_.KindOf(target) != NodeKind::kLabeled || tree_.NameOf(tree_[target].a) != tree_.NameOf(label))
        continue;
      target = tree_[target].b;
    }
    NodeKind kind = tree_.KindOf(target);
    bool is_loop = kind == NodeKind::kFor || kind == NodeKind::kRange;
    bool is_switch = kind == NodeKind::kSwitch || kind == NodeKind::kTypeSwitch || kind == NodeKind::kSelect;
    if (!is_loop && !(is_break && is_switch)) continue;
    Info(id).number = Index(target);
    if (is_break) function_->left_by_break.push_back(target);
    return;
  }
  if (label == kNone)
    Error(id, is_break ? "break is not in a loop, switch, or select" : "continue is not in a loop");
}

void Checker::ResolveLabels() {
  if (function_->labels.empty() && function_->branches.empty()) return;
  std::unordered_map<Name, LabelSite*> labels;
  for (LabelSite& label : function_->labels) {
    NodeId name = tree_[label.node].a;
    auto [first, is_new] = labels.try_emplace(tree_.NameOf(name), &label);
    if (!is_new) Error(name, "label {} already defined at {}", name, Describe(Where(first->second->node)));
  }
  for (const LabelSite& branch : function_->branches) {
    NodeId name = tree_[branch.node].a;
    NodeKind kind = tree_.KindOf(branch.node);
    std::string_view keyword = kind == NodeKind::kBreak ? "break" : "continue";
    auto found = labels.find(tree_.NameOf(name));
    if (found == labels.end()) {
      kind == NodeKind::kGoto ? Error(name, "label {} not defined", name)
                              : Error(name, "{} label not defined: {}", keyword, name);
      continue;
    }
    found->second->used = true;
    if (kind == NodeKind::kGoto) {
      CheckGoto(branch, *found->second);
    } else if (Info(branch.node).number == 0) {
      Error(name, "invalid {} label {}", keyword, name);
    }
  }
  for (auto [name, label] : labels) {
    if (!label->used) Error(label->node, "label {} defined and not used", name);
  }
}

void Checker::CheckGoto(const LabelSite& branch, const LabelSite& label) {
  Info(branch.node).number = Index(label.node);
  NodeId name = tree_[branch.node].a;
  const StatementList& target = function_->lists[label.list];
  uint32_t list = branch.list;
  while (list > label.list) list = function_->lists[list].parent;
  if (list != label.list) {
    Error(name, "goto {} jumps into block starting at {}", name, Describe(target.start));
    return;
  }
  auto after = [&](NodeId id) {
    return std::ranges::upper_bound(target.statements, Where(id), {},
                                    [&](NodeId other) { return Where(other); });
  };
  for (auto skipped = after(branch.node), end = after(label.node) - 1; skipped < end; ++skipped) {
    if (!DeclaresVariable(tree_, *skipped)) continue;
    Error(name, "goto {} jumps over variable declaration at line {}", name,
          size_t{session_.program().sources().Locate(Where(*skipped)).line});
    return;
  }
}

bool Checker::ListTerminates(NodeId list) const {
  for (NodeId statement : std::views::reverse(tree_.List(list))) {
    if (tree_.KindOf(statement) != NodeKind::kEmpty) return Terminates(statement);
  }
  return false;
}

bool Checker::Terminates(NodeId id) const {
  const Node& node = tree_[id];
  if (std::ranges::count(function_->left_by_break, id) > 0) return false;
  auto all_clauses = [&](NodeId list, bool needs_default) {
    NodeList clauses = tree_.List(list);
    return std::ranges::all_of(clauses, [&](NodeId clause) { return ListTerminates(tree_[clause].b); }) &&
           (!needs_default ||
            std::ranges::any_of(clauses, [&](NodeId clause) { return tree_[clause].a == kNone; }));
  };
  switch (node.kind) {
    case NodeKind::kReturn:
    case NodeKind::kGoto:
    case NodeKind::kFallthrough: return true;
    case NodeKind::kExprStmt: {
      const Node& call = tree_[tree_.Unparen(node.a)];
      return call.kind == NodeKind::kCall && body_.ModeOf(call.a) == Mode::kBuiltin &&
             body_.BuiltinOf(call.a) == Builtin::kPanic;
    }
    case NodeKind::kBlock: return ListTerminates(node.a);
    case NodeKind::kLabeled: return Terminates(node.b);
    case NodeKind::kIf: return Terminates(node.c) && Terminates(node.d);
    case NodeKind::kFor: return node.b == kNone;
    case NodeKind::kSwitch: return all_clauses(node.c, true);
    case NodeKind::kTypeSwitch: return all_clauses(node.d, true);
    case NodeKind::kSelect: return all_clauses(node.a, false);
    default: return false;
  }
}

}  // namespace goral::types
