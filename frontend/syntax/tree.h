// The syntax tree: flat arrays of nodes, each with up to four operands.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "support/ids.h"
#include "support/name.h"
#include "support/source.h"

namespace goral::syntax {

enum class NodeId : uint32_t { kNone = 0 };

// The comment on each kind lists its operands a, b, c and d. `x?` may be NodeId::kNone. `[x]` is a list, to
// be read with Tree::List; an empty list is NodeId::kNone. A node's position is that of its first token,
// unless the comment names another after `@`.
enum class Kind : uint8_t {
  kNone,  // The node that NodeId::kNone names.
  kBad,   // Stands where the parser reported an error.
  kList,  // See Tree::List.

  // Expressions.
  kName,          // See Tree::NameOf.
  kIntLit,        // For this and the other literals, see Tree::LiteralText.
  kFloatLit,      //
  kImagLit,       //
  kRuneLit,       //
  kStringLit,     //
  kCompositeLit,  // type?, [element or kKeyValue]; see Tree::End                   @ {
  kKeyValue,      // key, value                                                     @ :
  kFuncLit,       // kFuncType, kBlock
  kParen,         // operand
  kSelector,      // operand, kName                                                 @ .
  kIndex,         // operand, [index or type arguments]                             @ [
  kSlice,         // operand, low?, high?, max?; flag: it has two colons            @ [
  kTypeAssert,    // operand, type                                                  @ .
  kTypeGuard,     // operand: x.(type) outside a type switch, which is an error     @ .
  kCall,          // function or type, [arguments]; flag: the last has `...`; see Tree::End  @ (
  kUnary,         // operand; op. A pointer type is an Op::kDeref too.
  kBinary,        // left, right; op. A union of terms is an Op::kOr too.           @ the operator

  // Types.
  kArrayType,      // length? (none in [...]T), element
  kSliceType,      // element
  kDotsType,       // element
  kStructType,     // [kField]
  kInterfaceType,  // [kField]: a method has one name and a kFuncType, an embedded element no name
  kFuncType,       // [kField parameters], [kField results], [kField type parameters]
  kMapType,        // key, element
  kChanType,       // element; op is kNone, kSend or kReceive
  kField,          // [kName], type, tag?

  // Statements.
  kEmpty,        //
  kBlock,        // [statements]; see Tree::End
  kExprStmt,     // expression
  kSend,         // channel, value                                                  @ <-
  kIncDec,       // operand; op is kAdd or kSub                                     @ the operator
  kAssign,       // [targets], [values]                                             @ =
  kDefine,       // [kName], [values]; Body::Defines tells the new names            @ :=
  kOpAssign,     // target, value; op                                               @ the operator
  kGo,           // kCall
  kDefer,        // kCall
  kReturn,       // [values]
  kBreak,        // kName?
  kContinue,     // kName?
  kGoto,         // kName
  kFallthrough,  //
  kLabeled,      // kName, statement
  kIf,           // init?, condition, kBlock, else? (kIf or kBlock)
  kFor,          // init?, condition?, post?, kBlock
  kRange,        // [key and value, if present], operand, kBlock; flag: they are declared by :=
  kSwitch,       // init?, tag?, [kCase]
  kTypeSwitch,   // init?, kName?, operand (the x of x.(type)), [kCase]
  kCase,         // [values or types] (empty for default), [statements]
  kSelect,       // [kCommCase]
  kCommCase,     // statement? (kSend, kExprStmt, kAssign or kDefine; none for default), [statements]
  kDeclStmt,     // [kVarSpec, kConstSpec or kTypeSpec]

  // Declarations.
  kVarSpec,      // [kName], type?, [values]. At package level the values are kInitializer nodes.
  kConstSpec,    // [kName], type?, [values]; see Tree::Iota. flag: type and values repeat an earlier spec's
  kTypeSpec,     // kName, [kField type parameters], type; flag: it is an alias
  kImportSpec,   // kName? (may be "." or "_"), kStringLit
  kFuncDecl,     // kName, kField? (the receiver), kFuncType, kFuncBody?
  kFuncBody,     // Stands for a block that has a tree of its own; see Tree::PartIndex.
  kInitializer,  // Stands for an expression that has a tree of its own; see Tree::PartIndex.
};

enum class Op : uint8_t {
  kNone,
  // Binary.
  kOrOr,
  kAndAnd,
  kEq,
  kNe,
  kLt,
  kLe,
  kGt,
  kGe,
  kAdd,
  kSub,
  kOr,
  kXor,
  kMul,
  kDiv,
  kRem,
  kAnd,
  kAndNot,
  kShl,
  kShr,
  // Unary.
  kPlus,
  kNeg,
  kNot,
  kComplement,
  kDeref,
  kAddress,
  kReceive,
  kTilde,
  // Only as the direction of a channel type.
  kSend,
};

constexpr bool IsComparison(Op op) { return op >= Op::kEq && op <= Op::kGe; }
constexpr bool IsShift(Op op) { return op == Op::kShl || op == Op::kShr; }
std::string_view OpText(Op op);

struct Node {
  Kind kind = Kind::kNone;
  Op op = Op::kNone;
  bool flag = false;
  Pos pos = Pos::kNone;
  NodeId a = NodeId::kNone;
  NodeId b = NodeId::kNone;
  NodeId c = NodeId::kNone;
  NodeId d = NodeId::kNone;
};

// How many of a kind's operands, counting from a, are nodes. The others hold plain numbers.
constexpr int ChildCount(Kind kind) {
  if (kind <= Kind::kStringLit || kind >= Kind::kFuncBody) return 0;
  bool d_is_number =
      kind == Kind::kBlock || kind == Kind::kCompositeLit || kind == Kind::kCall || kind == Kind::kConstSpec;
  return d_is_number ? 3 : 4;
}

// Holds the declarations of one file, or one function body, or one initializer of package variables.
class Tree {
 public:
  explicit Tree(const SourceFile& source) : source_(&source) { nodes_.emplace_back(); }

  const SourceFile& source() const { return *source_; }
  NodeId root() const { return root_; }
  // Every id is below this.
  size_t size() const { return nodes_.size(); }
  const Node& operator[](NodeId id) const { return nodes_[Index(id)]; }
  Kind KindOf(NodeId id) const { return nodes_[Index(id)].kind; }
  Pos PosOf(NodeId id) const { return nodes_[Index(id)].pos; }
  // For `auto [init, condition, post, block] = tree.Operands<4>(id)`.
  template <size_t kCount>
  std::array<NodeId, kCount> Operands(NodeId id) const {
    const Node& node = nodes_[Index(id)];
    const std::array<NodeId, 4> all = {node.a, node.b, node.c, node.d};
    std::array<NodeId, kCount> first;
    for (size_t i = 0; i < kCount; ++i) first[i] = all[i];
    return first;
  }

  std::span<const NodeId> List(NodeId list) const {
    return {items_.data() + Index(nodes_[Index(list)].a), Index(nodes_[Index(list)].b)};
  }
  Name NameOf(NodeId name) const { return Name::FromId(Index(nodes_[Index(name)].a)); }
  bool IsBlank(NodeId id) const { return KindOf(id) == Kind::kName && NameOf(id).text() == "_"; }
  // The literal as it is written. The literal's flag is set if it is malformed.
  std::string_view LiteralText(NodeId literal) const {
    const Node& node = nodes_[Index(literal)];
    if (literals_ != nullptr) return {literals_ + Index(node.b), Index(node.a)};
    return source_->text().substr(source_->OffsetOf(node.pos), Index(node.a));
  }
  // The closing bracket of a kBlock, kCompositeLit or kCall.
  Pos End(NodeId id) const { return static_cast<Pos>(nodes_[Index(id)].d); }
  uint32_t Iota(NodeId const_spec) const { return Index(nodes_[Index(const_spec)].d); }
  // The index in File::parts of a kFuncBody or kInitializer.
  uint32_t PartIndex(NodeId id) const { return Index(nodes_[Index(id)].a); }

  NodeId Unparen(NodeId id) const {
    while (KindOf(id) == Kind::kParen) id = nodes_[Index(id)].a;
    return id;
  }
  // The position of the node's first token.
  Pos Start(NodeId id) const;

  // Calls visit(child) for each child in source order. Lists are opened, and absent operands left out.
  template <typename Visit>
  void ForEachChild(NodeId id, Visit&& visit) const {
    std::array<NodeId, 4> operands = Operands<4>(id);
    for (int i = 0, count = ChildCount(KindOf(id)); i < count; ++i) {
      if (KindOf(operands[i]) == Kind::kList) {
        for (NodeId item : List(operands[i])) visit(item);
      } else if (operands[i] != NodeId::kNone) {
        visit(operands[i]);
      }
    }
  }

  // For the parser.
  NodeId Add(const Node& node) {
    // A copy from memory would stall on the narrow stores that have just made the node.
    nodes_.emplace_back() = node;
    return static_cast<NodeId>(nodes_.size() - 1);
  }
  NodeId AddList(std::span<const NodeId> items);
  Node& Edit(NodeId id) { return nodes_[Index(id)]; }
  void Reserve(size_t nodes);
  void Clear();
  void ShrinkToFit();
  void set_root(NodeId root) { root_ = root; }
  // For a tree that is made without reading the source. The operand b of each literal is then an offset from
  // here.
  void set_literals(const char* literals) { literals_ = literals; }

 private:
  const SourceFile* source_;
  const char* literals_ = nullptr;
  std::vector<Node> nodes_;
  std::vector<NodeId> items_;
  NodeId root_ = NodeId::kNone;
};

}  // namespace goral::syntax
