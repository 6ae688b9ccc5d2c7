// The recursive-descent parser. Its functions are named after the rules of the Go spec.
//
// After an error it skips to a token that may follow what it was parsing, and goes on; Diagnostics prints
// only the first syntax error of each line.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/syntax/file.h"
#include "frontend/syntax/scanner.h"
#include "frontend/syntax/tree.h"

namespace goral::syntax {

class Parser {
 public:
  // `file` is null when only a body is to be parsed.
  Parser(const Scanner& scanner, Diagnostics& diagnostics, Tree& tree, File* file)
      : scanner_(scanner), diagnostics_(diagnostics), tree_(&tree), file_(file) {}

  // Both return whether there was no error.
  bool SourceFile();
  bool LonePart(bool is_initializer);

 private:
  static constexpr NodeId kNone = NodeId::kNone;
  // Deeper source would overflow the stack of some later stage.
  static constexpr int kMaxNesting = 10000;
  static constexpr int kMaxChain = 100000;

  // Counts one level of recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(Parser& parser) : parser_(parser) {
      if (++parser_.nesting_ > kMaxNesting) parser_.RefuseDepth(kMaxNesting);
    }
    ~Nesting() { --parser_.nesting_; }

   private:
    Parser& parser_;
  };

  // One entry of a parameter list, before it is known whether lone names are parameters or types.
  struct Parameter {
    NodeId name = kNone;
    NodeId type = kNone;
  };
  struct Header {
    NodeId init = kNone;
    NodeId condition = kNone;
    NodeId post = kNone;
  };

  // Tokens, errors and nodes: parser.cpp.
  Token token() const { return scanner_.token(); }
  Pos pos() const { return scanner_.pos(); }
  bool At(Token expected) const { return token() == expected; }
  bool AtOperator(Op op) const { return At(Token::kOperator) && scanner_.op() == op; }
  void Next() { scanner_.Next(); }
  bool Accept(Token expected) { return At(expected) && (Next(), true); }
  void Expect(Token expected);
  void ExpectAssign();
  // Reports the current token, followed by a remark such as ", expected name".
  void Unexpected(std::string_view remark);
  void SyntaxError(Pos at, std::string_view message);
  void Error(Pos at, std::string_view message);
  void RefuseDepth(int limit);
  // Skips to one of the tokens or, in a function, to a keyword that starts a statement.
  void SkipTo(std::initializer_list<Token> follow);
  NodeId Add(Kind kind, Pos at, NodeId a = kNone, NodeId b = kNone, NodeId c = kNone, NodeId d = kNone) {
    return tree_->Add({.kind = kind, .pos = at, .a = a, .b = b, .c = c, .d = d});
  }
  NodeId WithOp(Op op, NodeId id) { return tree_->Edit(id).op = op, id; }
  NodeId WithFlag(bool flag, NodeId id) { return tree_->Edit(id).flag = flag, id; }
  NodeId WithEnd(Pos end, NodeId id) { return tree_->Edit(id).d = static_cast<NodeId>(end), id; }
  NodeId Bad() { return Add(Kind::kBad, pos()); }
  Node Get(NodeId id) const { return (*tree_)[id]; }
  Kind KindOf(NodeId id) const { return tree_->KindOf(id); }
  // Makes a list of the items pushed on pending_ since it had this size.
  NodeId FinishList(size_t mark);
  NodeId ListOf(NodeId item) { return tree_->AddList({&item, 1}); }

  // Parses items up to and with `close`, whose position it returns. An item returns true to be the last.
  template <typename Item>
  Pos Separated(std::string_view context, Token separator, Token close, Item item) {
    for (bool last = false; !last && !At(close) && !At(Token::kEof);) {
      last = item();
      if (!Accept(separator) && !At(close)) return AbandonList(context, separator, close);
    }
    Pos end = pos();
    Expect(close);
    return end;
  }
  Pos AbandonList(std::string_view context, Token separator, Token close);

  // Declarations: parser.cpp.
  void TopLevelDeclaration();
  // Pushes the specs of one declaration on pending_.
  void SpecGroup();
  size_t FirstPendingDirective() const;
  void ClaimDirectives(size_t first, size_t end, NodeId target);
  NodeId ImportSpec();
  NodeId ConstSpec(uint32_t iota, NodeId previous);
  NodeId VarSpec();
  NodeId TypeSpec();
  NodeId BracketedTypeSpec(NodeId name);
  Parameter SplitTypeParameter(NodeId expression, bool force);
  bool IsTypeElement(NodeId id) const;
  NodeId FuncDecl();
  NodeId Receiver();
  NodeId FuncBody();
  NodeId SeparatePart(Kind kind);

  // Types: parse_type.cpp.
  NodeId Type();
  NodeId TypeOrNone();
  NodeId PointerType();
  NodeId ChanType();
  NodeId ArrayOrSliceType(Pos start, NodeId length);
  NodeId FuncType(Pos start, std::string_view without_type_params);
  NodeId Results();
  NodeId StructType();
  void FieldDecl();
  NodeId ParenthesizedEmbeddedField();
  NodeId Tag();
  NodeId InterfaceType();
  NodeId InterfaceElement();
  NodeId Union(NodeId first);
  NodeId TypeTerm();
  NodeId TypeName(NodeId name);
  NodeId TypeArguments(NodeId generic);
  // Returns a list, and tells whether it had a comma.
  NodeId TypeList(bool& has_comma);
  Parameter NameThenBracket(NodeId name);
  Parameter ParameterDecl(NodeId name, Token close);
  NodeId Parameters(Token close, Parameter first);
  NodeId GroupParameters(std::vector<Parameter>& parameters, Token close, Pos end);
  void ReportMixedParameters(const std::vector<Parameter>& parameters, Token close, Pos end);

  // Expressions: parse_expr.cpp.
  NodeId Identifier();
  NodeId IdentifierList(NodeId first);
  NodeId Literal();
  NodeId Expression() { return BinaryExpr(kNone, 0); }
  // Inside brackets, a brace may start a composite literal again.
  NodeId NestedExpression();
  NodeId ExpressionList();
  NodeId BinaryExpr(NodeId left, int precedence);
  NodeId UnaryExpr();
  NodeId ReceiveOrChanType();
  NodeId Operand();
  NodeId PrimaryExpr(NodeId operand);
  NodeId SelectorOrAssertion(NodeId operand);
  NodeId IndexOrSlice(NodeId operand);
  NodeId Call(NodeId function);
  bool StartsCompositeLit(NodeId type) const;
  NodeId CompositeLit(NodeId type);

  // Statements: parse_stmt.cpp.
  NodeId Block(std::string_view after);
  NodeId StatementList();
  NodeId StatementOrNone();
  NodeId SimpleStmt(Token keyword, bool may_be_label);
  NodeId Assignment(NodeId targets, Token keyword);
  NodeId RangeClause(NodeId targets, bool defines);
  NodeId LabeledStmt(NodeId label);
  NodeId BranchStmt(Kind kind);
  NodeId CallStmt(Kind kind);
  Header ControlHeader(Token keyword);
  void ForClauses(Header& header);
  NodeId Condition(NodeId statement, Token keyword);
  NodeId IfStmt();
  NodeId ForStmt();
  NodeId SwitchStmt();
  NodeId Clauses(Kind kind);

  Scanner scanner_;
  Diagnostics& diagnostics_;
  Tree* tree_;
  File* file_;
  std::unique_ptr<Tree> spare_tree_;
  std::vector<NodeId> pending_;
  int error_count_ = 0;
  int nesting_ = 0;
  int function_depth_ = 0;
  bool skips_elements_ = false;  // Of composite literals, for the outline of an initializer.
  bool has_skipped_elements_ = false;
  // Negative in the header of a control statement, where a brace after a name opens the block.
  int bracket_depth_ = 0;
};

}  // namespace goral::syntax
