// Writes expressions, types and simple statements back as text, for messages.
#include "frontend/syntax/file.h"

namespace goral::syntax {
namespace {

class Printer {
 public:
  explicit Printer(const Tree& tree) : tree_(tree) {}

  std::string Take() { return std::move(text_); }

  // Writes `layout`, in which A to D stand for the node's operands and O for its operator.
  void Write(const Node& node, std::string_view layout) {
    const NodeId operands[] = {node.a, node.b, node.c, node.d};
    for (char c : layout) {
      if (c >= 'A' && c <= 'D') {
        Print(operands[c - 'A']);
      } else if (c == 'O') {
        text_ += OpText(node.op);
      } else {
        text_ += c;
      }
    }
  }

  void Print(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::kName: text_ += tree_.NameOf(id).text(); break;
      case Kind::kIntLit:
      case Kind::kFloatLit:
      case Kind::kImagLit:
      case Kind::kRuneLit:
      case Kind::kStringLit: text_ += tree_.LiteralText(id); break;
      case Kind::kList: PrintList(id, ", "); break;
      case Kind::kStructType:
      case Kind::kInterfaceType:
        text_ += node.kind == Kind::kStructType ? "struct{" : "interface{";
        PrintList(node.a, "; ");
        text_ += '}';
        break;
      default: Write(node, LayoutOf(node));
    }
  }

 private:
  void PrintList(NodeId list, std::string_view separator) {
    std::string_view next;
    for (NodeId item : tree_.List(list)) {
      text_ += next;
      next = separator;
      Print(item);
    }
  }

  std::string_view FuncTypeLayout(const Node& node) const {
    std::span<const NodeId> results = tree_.List(node.b);
    if (results.empty()) return "func(A)";
    return results.size() == 1 && tree_[results[0]].a == NodeId::kNone ? "func(A) B" : "func(A) (B)";
  }

  std::string_view LayoutOf(const Node& node) const {
    switch (node.kind) {
      case Kind::kCompositeLit: return node.b == NodeId::kNone ? "A{}" : "A{…}";
      case Kind::kKeyValue: return "A: B";
      case Kind::kFuncLit: return tree_[node.b].a == NodeId::kNone ? "A {}" : "A {…}";
      case Kind::kParen: return "(A)";
      case Kind::kSelector: return "A.B";
      case Kind::kIndex: return "A[B]";
      case Kind::kSlice: return node.flag ? "A[B:C:D]" : "A[B:C]";
      case Kind::kTypeAssert: return "A.(B)";
      case Kind::kTypeGuard: return "A.(type)";
      case Kind::kCall: return node.flag ? "A(B...)" : "A(B)";
      case Kind::kUnary: return "OA";
      case Kind::kBinary: return "A O B";
      case Kind::kArrayType: return node.a == NodeId::kNone ? "[...]B" : "[A]B";
      case Kind::kSliceType: return "[]A";
      case Kind::kDotsType: return "...A";
      case Kind::kFuncType: return FuncTypeLayout(node);
      case Kind::kMapType: return "map[A]B";
      case Kind::kChanType: return node.op == Op::kSend ? "chan<- A" : "Ochan A";
      case Kind::kField: return node.a == NodeId::kNone ? "B" : "A B";
      case Kind::kExprStmt: return "A";
      case Kind::kSend: return "A <- B";
      case Kind::kIncDec: return "AOO";
      case Kind::kAssign: return "A = B";
      case Kind::kDefine: return "A := B";
      case Kind::kOpAssign: return "A O= B";
      default: return "";
    }
  }

  const Tree& tree_;
  std::string text_;
};

}  // namespace

std::string ExprString(const Tree& tree, NodeId id) {
  Printer printer(tree);
  printer.Print(id);
  return printer.Take();
}

}  // namespace goral::syntax
