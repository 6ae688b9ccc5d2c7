// Parses expressions.
#include "frontend/syntax/parser.h"

namespace goral::syntax {
namespace {

// 0 for an operator that is not binary.
int Precedence(Op op) {
  if (op > Op::kShr) return 0;
  return op >= Op::kMul ? 5 : op >= Op::kAdd ? 4 : op >= Op::kEq ? 3 : op == Op::kAndAnd ? 2 : 1;
}

Op UnaryForm(Op op) {
  switch (op) {
    case Op::kAdd: return Op::kPlus;
    case Op::kSub: return Op::kNeg;
    case Op::kXor: return Op::kComplement;
    case Op::kMul: return Op::kDeref;
    case Op::kAnd: return Op::kAddress;
    case Op::kNot:
    case Op::kTilde: return op;
    default: return Op::kNone;
  }
}

// Whether the expression cannot be a type, whatever its names mean.
bool IsSurelyValue(const Tree& tree, NodeId id) {
  const Node& node = tree[id];
  switch (node.kind) {
    case Kind::kName:
    case Kind::kSelector: return false;
    case Kind::kParen: return IsSurelyValue(tree, node.a);
    case Kind::kUnary: return node.op != Op::kDeref || IsSurelyValue(tree, node.a);
    case Kind::kIndex:
      return IsSurelyValue(tree, node.a) ||
             (node.b != NodeId::kNone && IsSurelyValue(tree, tree.List(node.b)[0]));
    default: return node.kind >= Kind::kIntLit && node.kind <= Kind::kBinary;
  }
}

}  // namespace

NodeId Parser::Identifier() {
  Pos start = pos();
  Name name = At(Token::kName) ? scanner_.name() : Name("_");
  Expect(Token::kName);
  return Add(Kind::kName, start, static_cast<NodeId>(name.id()));
}

NodeId Parser::IdentifierList(NodeId first) {
  size_t mark = pending_.size();
  pending_.push_back(first);
  while (Accept(Token::kComma)) pending_.push_back(Identifier());
  return FinishList(mark);
}

NodeId Parser::Literal() {
  NodeId literal = Add(scanner_.literal_kind(), pos(), static_cast<NodeId>(scanner_.text().size()));
  WithFlag(scanner_.is_malformed(), literal);
  Next();
  return literal;
}

NodeId Parser::NestedExpression() {
  ++bracket_depth_;
  NodeId expression = Expression();
  --bracket_depth_;
  return expression;
}

NodeId Parser::ExpressionList() {
  size_t mark = pending_.size();
  do {
    pending_.push_back(Expression());
  } while (Accept(Token::kComma));
  return FinishList(mark);
}

// Takes the operators that bind tighter than `precedence`. `left` is given if it has been read already.
NodeId Parser::BinaryExpr(NodeId left, int precedence) {
  if (left == kNone) left = UnaryExpr();
  for (int chain = 0; (At(Token::kOperator) || At(Token::kStar)) && Precedence(scanner_.op()) > precedence;
       ++chain) {
    if (chain == kMaxChain) RefuseDepth(kMaxChain);
    Op op = scanner_.op();
    Pos at = pos();
    Next();
    left = WithOp(op, Add(Kind::kBinary, at, left, BinaryExpr(kNone, Precedence(op))));
  }
  return left;
}

NodeId Parser::UnaryExpr() {
  Nesting nesting(*this);
  if (At(Token::kArrow)) return ReceiveOrChanType();
  Op op = At(Token::kOperator) || At(Token::kStar) ? UnaryForm(scanner_.op()) : Op::kNone;
  if (op == Op::kNone) return PrimaryExpr(Operand());
  Pos start = pos();
  Next();
  return WithOp(op, Add(Kind::kUnary, start, UnaryExpr()));
}

// In `<-chan<- chan T` the operand is read as `chan<- (chan T)`, so each arrow moves on to the next `chan`.
NodeId Parser::ReceiveOrChanType() {
  Pos start = pos();
  Next();
  NodeId operand = UnaryExpr();
  if (KindOf(operand) != Kind::kChanType) return WithOp(Op::kReceive, Add(Kind::kUnary, start, operand));
  for (NodeId type = operand;; type = Get(type).a) {
    if (KindOf(type) != Kind::kChanType) {
      SyntaxError(pos(), fmt::format("unexpected {}, expected chan", ExprString(*tree_, type)));
      break;
    }
    Op direction = Get(type).op;
    if (direction == Op::kReceive) SyntaxError(pos(), "unexpected <-, expected chan");
    WithOp(Op::kReceive, type);
    if (direction != Op::kSend) break;
  }
  tree_->Edit(operand).pos = start;
  return operand;
}

NodeId Parser::Operand() {
  Pos start = pos();
  switch (token()) {
    case Token::kName: return Identifier();
    case Token::kLiteral: return Literal();
    case Token::kLParen: {
      Next();
      NodeId inner = NestedExpression();
      Expect(Token::kRParen);
      return Add(Kind::kParen, start, inner);
    }
    case Token::kFunc: {
      Next();
      NodeId type = FuncType(start, "function type");
      return At(Token::kLBrace) ? Add(Kind::kFuncLit, start, type, FuncBody()) : type;
    }
    case Token::kLBracket:
    case Token::kChan:
    case Token::kMap:
    case Token::kStruct:
    case Token::kInterface: return Type();
    default:
      Unexpected(", expected expression");
      SkipTo({Token::kRParen, Token::kRBracket, Token::kRBrace});
      return Add(Kind::kBad, start);
  }
}

NodeId Parser::PrimaryExpr(NodeId operand) {
  for (int chain = 0;; ++chain) {
    if (chain == kMaxNesting) RefuseDepth(kMaxNesting);
    if (At(Token::kDot)) {
      operand = SelectorOrAssertion(operand);
    } else if (At(Token::kLParen)) {
      operand = Call(operand);
    } else if (At(Token::kLBracket)) {
      operand = IndexOrSlice(operand);
    } else if (At(Token::kLBrace) && StartsCompositeLit(tree_->Unparen(operand))) {
      if (KindOf(operand) == Kind::kParen)
        SyntaxError(pos(), "cannot parenthesize type in composite literal");
      operand = CompositeLit(operand);
    } else {
      return operand;
    }
  }
}

NodeId Parser::SelectorOrAssertion(NodeId operand) {
  Pos dot = pos();
  Next();
  if (At(Token::kName)) return Add(Kind::kSelector, dot, operand, Identifier());
  if (!Accept(Token::kLParen)) {
    Unexpected(", expected name or (");
    SkipTo({Token::kSemicolon, Token::kRParen});
    return operand;
  }
  NodeId result = Accept(Token::kType) ? Add(Kind::kTypeGuard, dot, operand)
                                       : Add(Kind::kTypeAssert, dot, operand, Type());
  Expect(Token::kRParen);
  return result;
}

NodeId Parser::IndexOrSlice(NodeId operand) {
  Pos bracket = pos();
  Next();
  NodeId bounds[3] = {kNone, kNone, kNone};
  if (At(Token::kRBracket)) {
    Unexpected(", expected operand");
    Next();
    return Bad();
  }
  if (!At(Token::kColon)) {
    bool has_comma = false;
    NodeId indexes = TypeList(has_comma);
    if (has_comma || At(Token::kRBracket)) {
      Expect(Token::kRBracket);
      return Add(Kind::kIndex, bracket, operand, indexes);
    }
    bounds[0] = tree_->List(indexes)[0];
  }
  if (!Accept(Token::kColon)) {
    Unexpected(", expected comma, : or ]");
    SkipTo({Token::kComma, Token::kColon, Token::kRBracket});
  }
  if (!At(Token::kColon) && !At(Token::kRBracket)) bounds[1] = NestedExpression();
  bool has_max = At(Token::kColon);
  if (has_max) {
    if (bounds[1] == kNone) diagnostics_.Error(pos(), "middle index required in 3-index slice");
    Next();
    if (At(Token::kRBracket)) {
      diagnostics_.Error(pos(), "final index required in 3-index slice");
    } else {
      bounds[2] = NestedExpression();
    }
  }
  Expect(Token::kRBracket);
  return WithFlag(has_max, Add(Kind::kSlice, bracket, operand, bounds[0], bounds[1], bounds[2]));
}

NodeId Parser::Call(NodeId function) {
  Pos paren = pos();
  Next();
  size_t mark = pending_.size();
  bool has_dots = false;
  Pos end = Separated("argument list", Token::kComma, Token::kRParen, [&] {
    pending_.push_back(NestedExpression());
    return has_dots = Accept(Token::kDots);
  });
  return WithEnd(end, WithFlag(has_dots, Add(Kind::kCall, paren, function, FinishList(mark))));
}

bool Parser::StartsCompositeLit(NodeId type) const {
  switch (KindOf(type)) {
    case Kind::kName:
    case Kind::kSelector:
    case Kind::kIndex: return bracket_depth_ >= 0 && !IsSurelyValue(*tree_, type);
    case Kind::kArrayType:
    case Kind::kSliceType:
    case Kind::kStructType:
    case Kind::kMapType: return true;
    default: return false;
  }
}

NodeId Parser::CompositeLit(NodeId type) {
  Nesting nesting(*this);
  Pos brace = pos();
  // The type [...]T depends on the elements.
  bool is_counted = KindOf(type) == Kind::kArrayType && Get(type).a == kNone;
  if (skips_elements_ && type != kNone && !is_counted && function_depth_ == 0) {
    has_skipped_elements_ = true;
    scanner_.SkipBlock();
    Expect(Token::kRBrace);
    return Add(Kind::kCompositeLit, brace, type);
  }
  Next();
  size_t mark = pending_.size();
  auto element = [&] { return At(Token::kLBrace) ? CompositeLit(kNone) : NestedExpression(); };
  Pos end = Separated("composite literal", Token::kComma, Token::kRBrace, [&] {
    NodeId first = element();
    Pos colon = pos();
    pending_.push_back(Accept(Token::kColon) ? Add(Kind::kKeyValue, colon, first, element()) : first);
    return false;
  });
  return WithEnd(end, Add(Kind::kCompositeLit, brace, type, FinishList(mark)));
}

}  // namespace goral::syntax
