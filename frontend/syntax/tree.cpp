#include "frontend/syntax/tree.h"

namespace goral::syntax {

std::string_view OpText(Op op) {
  static constexpr std::string_view kTexts[] = {"",  "||", "&&", "==", "!=", "<", "<=", ">",  ">=", "+",
                                                "-", "|",  "^",  "*",  "/",  "%", "&",  "&^", "<<", ">>",
                                                "+", "-",  "!",  "^",  "*",  "&", "<-", "~",  "<-"};
  return kTexts[static_cast<size_t>(op)];
}

Pos Tree::Start(NodeId id) const {
  while (true) {
    const Node& node = nodes_[Index(id)];
    switch (node.kind) {
      case Kind::kList: id = List(id).front(); break;
      case Kind::kCompositeLit:
      case Kind::kKeyValue:
      case Kind::kSelector:
      case Kind::kIndex:
      case Kind::kSlice:
      case Kind::kTypeAssert:
      case Kind::kTypeGuard:
      case Kind::kCall:
      case Kind::kBinary:
      case Kind::kExprStmt:
      case Kind::kSend:
      case Kind::kIncDec:
      case Kind::kAssign:
      case Kind::kDefine:
      case Kind::kOpAssign:
        if (node.a == NodeId::kNone) return node.pos;
        id = node.a;
        break;
      default: return node.pos;
    }
  }
}

NodeId Tree::AddList(std::span<const NodeId> items) {
  if (items.empty()) return NodeId::kNone;
  NodeId list = Add(
      {.kind = Kind::kList, .a = static_cast<NodeId>(items_.size()), .b = static_cast<NodeId>(items.size())});
  items_.insert(items_.end(), items.begin(), items.end());
  return list;
}

void Tree::Reserve(size_t nodes) {
  nodes_.reserve(nodes);
  items_.reserve(nodes / 3);
}

void Tree::Clear() {
  nodes_.resize(1);
  items_.clear();
}

void Tree::ShrinkToFit() {
  nodes_.shrink_to_fit();
  items_.shrink_to_fit();
}

}  // namespace goral::syntax
