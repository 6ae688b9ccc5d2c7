// A typed view of each kind of node: `syntax::If(tree, id).condition()`.
//
// Outside this folder, a node's operands are read through these alone. The comments on Kind say what each
// operand may be. A view refers to its tree and compiles to plain loads; debug builds check the node's kind.
#pragma once

#include <array>
#include <cassert>
#include <span>

#include "frontend/syntax/tree.h"

namespace goral::syntax {

using NodeList = std::span<const NodeId>;
using MaybeNode = NodeId;  // NodeId::kNone if the source has none.

template <Kind... kKinds>
class View {
 public:
  View(const Tree& tree, NodeId id) : tree_(tree), node_(tree[id]) { assert(Fits(node_.kind)); }

  // What an error left in place of a node reads as any kind, with every operand absent.
  static constexpr bool Fits(Kind kind) { return kind <= Kind::kBad || ((kind == kKinds) || ...); }

  Kind kind() const { return node_.kind; }
  Pos pos() const { return node_.pos; }

 protected:
  const Tree& tree_;
  const Node& node_;
};

// Expressions.

struct CompositeLit : View<Kind::kCompositeLit> {
  using View::View;
  MaybeNode type() const { return node_.a; }
  NodeList elements() const { return tree_.List(node_.b); }
};

struct KeyValue : View<Kind::kKeyValue> {
  using View::View;
  NodeId key() const { return node_.a; }
  NodeId value() const { return node_.b; }
};

struct FuncLit : View<Kind::kFuncLit> {
  using View::View;
  NodeId signature() const { return node_.a; }
  NodeId body() const { return node_.b; }
};

struct Paren : View<Kind::kParen> {
  using View::View;
  NodeId operand() const { return node_.a; }
};

struct Selector : View<Kind::kSelector> {
  using View::View;
  NodeId operand() const { return node_.a; }
  NodeId name() const { return node_.b; }
};

// An element, or an instance of a generic type or function.
struct IndexExpr : View<Kind::kIndex> {
  using View::View;
  NodeId operand() const { return node_.a; }
  NodeList indexes() const { return tree_.List(node_.b); }
  NodeId index() const { return indexes()[0]; }
};

struct SliceExpr : View<Kind::kSlice> {
  using View::View;
  NodeId operand() const { return node_.a; }
  MaybeNode low() const { return node_.b; }
  MaybeNode high() const { return node_.c; }
  MaybeNode max() const { return node_.d; }
  bool has_two_colons() const { return node_.flag; }
  std::array<MaybeNode, 3> bounds() const { return {low(), high(), max()}; }
};

struct TypeAssert : View<Kind::kTypeAssert> {
  using View::View;
  NodeId operand() const { return node_.a; }
  NodeId type() const { return node_.b; }
};

// A call or a conversion.
struct Call : View<Kind::kCall> {
  using View::View;
  NodeId callee() const { return node_.a; }
  NodeList args() const { return tree_.List(node_.b); }
  bool has_dots() const { return node_.flag; }  // After the last argument.
};

struct Unary : View<Kind::kUnary> {
  using View::View;
  NodeId operand() const { return node_.a; }
  Op op() const { return node_.op; }
};

struct Binary : View<Kind::kBinary> {
  using View::View;
  NodeId left() const { return node_.a; }
  NodeId right() const { return node_.b; }
  Op op() const { return node_.op; }
};

// The x of (x), x.f, x[i], x[i:j], x.(T), x.(type), or a unary operator's.
inline NodeId OperandOf(const Tree& tree, NodeId id) {
  assert((View<Kind::kParen, Kind::kSelector, Kind::kIndex, Kind::kSlice, Kind::kTypeAssert, Kind::kTypeGuard,
               Kind::kUnary>::Fits(tree.KindOf(id))));
  return tree[id].a;
}

// Types.

struct ArrayType : View<Kind::kArrayType> {
  using View::View;
  MaybeNode length() const { return node_.a; }
  NodeId element() const { return node_.b; }
};

struct SliceType : View<Kind::kSliceType> {
  using View::View;
  NodeId element() const { return node_.a; }
};

struct DotsType : View<Kind::kDotsType> {
  using View::View;
  NodeId element() const { return node_.a; }
};

struct StructType : View<Kind::kStructType> {
  using View::View;
  NodeList fields() const { return tree_.List(node_.a); }
};

struct InterfaceType : View<Kind::kInterfaceType> {
  using View::View;
  NodeList fields() const { return tree_.List(node_.a); }
};

struct FuncType : View<Kind::kFuncType> {
  using View::View;
  NodeList params() const { return tree_.List(node_.a); }
  NodeList results() const { return tree_.List(node_.b); }
  NodeList type_params() const { return tree_.List(node_.c); }
};

struct MapType : View<Kind::kMapType> {
  using View::View;
  NodeId key() const { return node_.a; }
  NodeId element() const { return node_.b; }
};

struct ChanType : View<Kind::kChanType> {
  using View::View;
  NodeId element() const { return node_.a; }
};

// Also a group of parameters, a receiver, or an element of an interface.
struct Field : View<Kind::kField> {
  using View::View;
  NodeList names() const { return tree_.List(node_.a); }
  NodeId type() const { return node_.b; }
  MaybeNode tag() const { return node_.c; }
};

// Statements.

struct Block : View<Kind::kBlock> {
  using View::View;
  NodeList statements() const { return tree_.List(node_.a); }
};

struct ExprStmt : View<Kind::kExprStmt> {
  using View::View;
  NodeId expression() const { return node_.a; }
};

struct Send : View<Kind::kSend> {
  using View::View;
  NodeId channel() const { return node_.a; }
  NodeId value() const { return node_.b; }
};

// x++, x-- or x op= value.
struct Update : View<Kind::kIncDec, Kind::kOpAssign> {
  using View::View;
  NodeId target() const { return node_.a; }
  MaybeNode value() const { return node_.b; }
  Op op() const { return node_.op; }
};

struct Assignment : View<Kind::kAssign, Kind::kDefine> {
  using View::View;
  NodeList targets() const { return tree_.List(node_.a); }
  NodeList values() const { return tree_.List(node_.b); }
};

struct CallStmt : View<Kind::kGo, Kind::kDefer> {
  using View::View;
  NodeId call() const { return node_.a; }
};

struct Return : View<Kind::kReturn> {
  using View::View;
  NodeList values() const { return tree_.List(node_.a); }
};

struct Branch : View<Kind::kBreak, Kind::kContinue, Kind::kGoto> {
  using View::View;
  MaybeNode label() const { return node_.a; }
};

struct Labeled : View<Kind::kLabeled> {
  using View::View;
  NodeId label() const { return node_.a; }
  NodeId statement() const { return node_.b; }
};

struct If : View<Kind::kIf> {
  using View::View;
  MaybeNode init() const { return node_.a; }
  NodeId condition() const { return node_.b; }
  NodeId then() const { return node_.c; }
  MaybeNode otherwise() const { return node_.d; }
};

struct For : View<Kind::kFor> {
  using View::View;
  MaybeNode init() const { return node_.a; }
  MaybeNode condition() const { return node_.b; }
  MaybeNode post() const { return node_.c; }
  NodeId body() const { return node_.d; }
};

struct Range : View<Kind::kRange> {
  using View::View;
  NodeList targets() const { return tree_.List(node_.a); }
  NodeId operand() const { return node_.b; }
  NodeId body() const { return node_.c; }
  bool defines() const { return node_.flag; }  // The targets are declared by :=.
};

struct Switch : View<Kind::kSwitch> {
  using View::View;
  MaybeNode init() const { return node_.a; }
  MaybeNode tag() const { return node_.b; }
  NodeList clauses() const { return tree_.List(node_.c); }
};

struct TypeSwitch : View<Kind::kTypeSwitch> {
  using View::View;
  MaybeNode init() const { return node_.a; }
  MaybeNode name() const { return node_.b; }
  NodeId operand() const { return node_.c; }
  NodeList clauses() const { return tree_.List(node_.d); }
};

// In a type switch the values are types.
struct Case : View<Kind::kCase> {
  using View::View;
  NodeList values() const { return tree_.List(node_.a); }
  NodeList statements() const { return tree_.List(node_.b); }
};

struct Select : View<Kind::kSelect> {
  using View::View;
  NodeList clauses() const { return tree_.List(node_.a); }
};

struct CommCase : View<Kind::kCommCase> {
  using View::View;
  MaybeNode communication() const { return node_.a; }
  NodeList statements() const { return tree_.List(node_.b); }
};

// What the clauses of a switch and of a select have in common.
struct Clause : View<Kind::kCase, Kind::kCommCase> {
  using View::View;
  NodeList statements() const { return tree_.List(node_.b); }
  bool is_default() const { return node_.a == NodeId::kNone; }
};

struct DeclStmt : View<Kind::kDeclStmt> {
  using View::View;
  NodeList specs() const { return tree_.List(node_.a); }
};

// Declarations.

struct VarSpec : View<Kind::kVarSpec> {
  using View::View;
  NodeList names() const { return tree_.List(node_.a); }
  MaybeNode type() const { return node_.b; }
  NodeList values() const { return tree_.List(node_.c); }
};

struct ConstSpec : View<Kind::kConstSpec> {
  using View::View;
  NodeList names() const { return tree_.List(node_.a); }
  MaybeNode type() const { return node_.b; }
  NodeList values() const { return tree_.List(node_.c); }
  bool repeats() const { return node_.flag; }  // The type and values are an earlier spec's.
};

struct TypeSpec : View<Kind::kTypeSpec> {
  using View::View;
  NodeId name() const { return node_.a; }
  NodeList type_params() const { return tree_.List(node_.b); }
  NodeId type() const { return node_.c; }
  bool is_alias() const { return node_.flag; }
};

struct ImportSpec : View<Kind::kImportSpec> {
  using View::View;
  MaybeNode name() const { return node_.a; }
  NodeId path() const { return node_.b; }
};

struct FuncDecl : View<Kind::kFuncDecl> {
  using View::View;
  NodeId name() const { return node_.a; }
  MaybeNode receiver() const { return node_.b; }
  NodeId signature() const { return node_.c; }
  MaybeNode body() const { return node_.d; }
  bool is_method() const { return receiver() != NodeId::kNone; }
};

// Any of File::declarations.
struct Decl : View<Kind::kVarSpec, Kind::kConstSpec, Kind::kTypeSpec, Kind::kFuncDecl> {
  using View::View;
  NodeList names() const {
    return kind() == Kind::kVarSpec || kind() == Kind::kConstSpec ? tree_.List(node_.a)
                                                                  : NodeList(&node_.a, 1);
  }
};

}  // namespace goral::syntax
