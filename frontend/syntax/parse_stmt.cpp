// Parses statements.
#include <utility>

#include "frontend/syntax/parser.h"

namespace goral::syntax {

// `after` names what precedes the block, for the message if the brace is missing.
NodeId Parser::Block(std::string_view after) {
  Pos start = pos();
  if (!Accept(Token::kLBrace)) {
    Unexpected(fmt::format(", expected {{ after {}", after));
    SkipTo({Token::kName, Token::kRBrace});
    if (Accept(Token::kRBrace)) return Add(Kind::kBlock, start);
  }
  NodeId block = Add(Kind::kBlock, start, StatementList());
  WithEnd(pos(), block);
  Expect(Token::kRBrace);
  return block;
}

NodeId Parser::StatementList() {
  size_t mark = pending_.size();
  for (NodeId statement = StatementOrNone(); statement != kNone; statement = StatementOrNone()) {
    pending_.push_back(statement);
    if (Accept(Token::kSemicolon) || At(Token::kRBrace)) continue;
    Unexpected(" at end of statement");
    SkipTo({Token::kSemicolon, Token::kRBrace, Token::kCase, Token::kDefault});
    Accept(Token::kSemicolon);
  }
  return FinishList(mark);
}

NodeId Parser::StatementOrNone() {
  Nesting nesting(*this);
  Pos start = pos();
  switch (token()) {
    case Token::kOperator:
      if (Op op = scanner_.op();
          op != Op::kAdd && op != Op::kSub && op != Op::kAnd && op != Op::kXor && op != Op::kNot) {
        return kNone;
      }
      [[fallthrough]];
    case Token::kName:
    case Token::kStar:
    case Token::kLiteral:
    case Token::kFunc:
    case Token::kLParen:
    case Token::kLBracket:
    case Token::kStruct:
    case Token::kMap:
    case Token::kChan:
    case Token::kInterface:
    case Token::kArrow: return SimpleStmt(Token::kEof, true);
    case Token::kLBrace: return Block("");
    case Token::kVar:
    case Token::kConst:
    case Token::kType: {
      size_t mark = pending_.size();
      SpecGroup();
      return Add(Kind::kDeclStmt, start, FinishList(mark));
    }
    case Token::kIf: return IfStmt();
    case Token::kFor: return ForStmt();
    case Token::kSwitch: return SwitchStmt();
    case Token::kSelect: Next(); return Add(Kind::kSelect, start, Clauses(Kind::kCommCase));
    case Token::kBreak: return BranchStmt(Kind::kBreak);
    case Token::kContinue: return BranchStmt(Kind::kContinue);
    case Token::kGoto: return BranchStmt(Kind::kGoto);
    case Token::kFallthrough: Next(); return Add(Kind::kFallthrough, start);
    case Token::kGo: return CallStmt(Kind::kGo);
    case Token::kDefer: return CallStmt(Kind::kDefer);
    case Token::kReturn:
      Next();
      return Add(Kind::kReturn, start,
                 At(Token::kSemicolon) || At(Token::kRBrace) ? kNone : ExpressionList());
    case Token::kSemicolon: return Add(Kind::kEmpty, start);
    default: return kNone;
  }
}

// `keyword` is that of the control statement whose header this is, if any. With `for`, the result may be a
// kRange that still lacks its block.
NodeId Parser::SimpleStmt(Token keyword, bool may_be_label) {
  if (keyword == Token::kFor && At(Token::kRange)) return RangeClause(kNone, false);
  NodeId first = Expression();
  Pos at = pos();
  Op op = scanner_.op();
  if (Accept(Token::kOpAssign)) return WithOp(op, Add(Kind::kOpAssign, at, first, Expression()));
  if (Accept(Token::kIncDec)) return WithOp(op, Add(Kind::kIncDec, at, first));
  if (Accept(Token::kArrow)) return Add(Kind::kSend, at, first, Expression());
  if (may_be_label && At(Token::kColon) && KindOf(first) == Kind::kName) return LabeledStmt(first);
  if (!At(Token::kComma) && !At(Token::kAssign) && !At(Token::kDefine)) {
    return Add(Kind::kExprStmt, tree_->PosOf(first), first);
  }
  size_t mark = pending_.size();
  pending_.push_back(first);
  while (Accept(Token::kComma)) pending_.push_back(Expression());
  return Assignment(FinishList(mark), keyword);
}

NodeId Parser::Assignment(NodeId targets, Token keyword) {
  Pos at = pos();
  bool defines = At(Token::kDefine);
  if (!Accept(Token::kAssign) && !Accept(Token::kDefine)) {
    Unexpected(", expected := or = or comma");
    SkipTo({Token::kSemicolon, Token::kRBrace});
    return Add(Kind::kExprStmt, at, Bad());
  }
  if (keyword == Token::kFor && At(Token::kRange)) return RangeClause(targets, defines);
  return Add(defines ? Kind::kDefine : Kind::kAssign, at, targets, ExpressionList());
}

NodeId Parser::RangeClause(NodeId targets, bool defines) {
  Pos at = pos();
  Next();
  return WithFlag(defines, Add(Kind::kRange, at, targets, Expression()));
}

NodeId Parser::LabeledStmt(NodeId label) {
  Next();
  NodeId statement = At(Token::kRBrace) ? Add(Kind::kEmpty, pos()) : StatementOrNone();
  if (statement == kNone) {
    SyntaxError(tree_->PosOf(label), "missing statement after label");
    return kNone;
  }
  return Add(Kind::kLabeled, tree_->PosOf(label), label, statement);
}

NodeId Parser::BranchStmt(Kind kind) {
  Pos start = pos();
  Next();
  return Add(kind, start, kind == Kind::kGoto || At(Token::kName) ? Identifier() : kNone);
}

NodeId Parser::CallStmt(Kind kind) {
  Pos start = pos();
  std::string_view keyword = TokenText(token());
  Next();
  NodeId call = PrimaryExpr(Operand());
  if (KindOf(call) == Kind::kParen) {
    diagnostics_.Error(tree_->PosOf(call), "expression in {} must not be parenthesized", keyword);
  }
  return Add(kind, start, call);
}

// The condition of a switch is left as a statement, because it may be the guard of a type switch.
Parser::Header Parser::ControlHeader(Token keyword) {
  Next();
  Header header;
  if (At(Token::kLBrace)) {
    if (keyword == Token::kIf) SyntaxError(pos(), "missing condition in if statement");
    return header;
  }
  int outer_bracket_depth = std::exchange(bracket_depth_, -1);
  if (Accept(Token::kVar)) {
    SyntaxError(pos(), fmt::format("var declaration not allowed in {} initializer", TokenText(keyword)));
  }
  if (!At(Token::kSemicolon)) header.init = SimpleStmt(keyword, false);
  if (KindOf(header.init) == Kind::kRange) {
    // Nothing may follow a range clause.
  } else if (At(Token::kLBrace)) {
    header.condition = std::exchange(header.init, kNone);
  } else {
    Pos separator = pos();
    std::string separator_text = keyword == Token::kIf ? scanner_.Describe() : "";
    if (!Accept(Token::kSemicolon)) {
      Expect(Token::kLBrace);
      Accept(Token::kSemicolon);
    }
    if (keyword == Token::kFor) {
      ForClauses(header);
    } else if (!At(Token::kLBrace)) {
      header.condition = SimpleStmt(keyword, false);
    } else if (keyword == Token::kIf) {
      SyntaxError(separator, separator_text == "semicolon"
                                 ? "missing condition in if statement"
                                 : fmt::format("unexpected {}, expected {{ after if clause", separator_text));
    }
  }
  bracket_depth_ = outer_bracket_depth;
  return header;
}

void Parser::ForClauses(Header& header) {
  if (At(Token::kLBrace)) return Unexpected(", expected for loop condition");
  if (!At(Token::kSemicolon)) header.condition = SimpleStmt(Token::kEof, false);
  Expect(Token::kSemicolon);
  if (At(Token::kLBrace)) return;
  header.post = SimpleStmt(Token::kEof, false);
  if (KindOf(header.post) == Kind::kDefine) {
    SyntaxError(tree_->PosOf(header.post), "cannot declare in post statement of for loop");
  }
}

NodeId Parser::Condition(NodeId statement, Token keyword) {
  Node node = Get(statement);
  if (node.kind == Kind::kNone || node.kind == Kind::kExprStmt) return node.a;
  auto side = [&](NodeId list) {
    std::string text = ExprString(*tree_, list);
    return KindOf(tree_->List(list)[0]) == Kind::kBinary ? "(" + text + ")" : text;
  };
  std::string text = node.kind == Kind::kAssign
                         ? fmt::format("assignment {} = {}", side(node.a), side(node.b))
                         : ExprString(*tree_, statement);
  SyntaxError(node.pos, fmt::format("cannot use {} as value in {} statement", text, TokenText(keyword)));
  return Bad();
}

NodeId Parser::IfStmt() {
  Nesting nesting(*this);
  Pos start = pos();
  Header header = ControlHeader(Token::kIf);
  NodeId condition = Condition(header.condition, Token::kIf);
  NodeId block = Block("if clause");
  NodeId otherwise = kNone;
  if (Accept(Token::kElse)) {
    if (At(Token::kIf)) {
      otherwise = IfStmt();
    } else if (At(Token::kLBrace)) {
      otherwise = Block("");
    } else {
      SyntaxError(pos(), "else must be followed by if or statement block");
      SkipTo({Token::kName, Token::kRBrace});
    }
  }
  return Add(Kind::kIf, start, header.init, condition, block, otherwise);
}

NodeId Parser::ForStmt() {
  Pos start = pos();
  Header header = ControlHeader(Token::kFor);
  NodeId condition = Condition(header.condition, Token::kFor);
  NodeId block = Block("for clause");
  if (KindOf(header.init) != Kind::kRange)
    return Add(Kind::kFor, start, header.init, condition, header.post, block);
  tree_->Edit(header.init).pos = start;
  tree_->Edit(header.init).c = block;
  return header.init;
}

NodeId Parser::SwitchStmt() {
  Pos start = pos();
  Header header = ControlHeader(Token::kSwitch);
  Node tag = Get(header.condition);
  NodeId name = kNone;
  NodeId guard = tag.kind == Kind::kExprStmt ? tag.a : kNone;
  if (tag.kind == Kind::kDefine && tree_->List(tag.a).size() == 1 && tree_->List(tag.b).size() == 1) {
    name = tree_->List(tag.a)[0];
    guard = tree_->List(tag.b)[0];
  }
  if (KindOf(guard) != Kind::kTypeGuard) {
    NodeId condition = Condition(header.condition, Token::kSwitch);
    return Add(Kind::kSwitch, start, header.init, condition, Clauses(Kind::kCase));
  }
  if (name != kNone && KindOf(name) != Kind::kName) {
    SyntaxError(tree_->Start(name),
                fmt::format("invalid variable name {} in type switch", ExprString(*tree_, name)));
  }
  NodeId operand = Get(guard).a;
  return Add(Kind::kTypeSwitch, start, header.init, name, operand, Clauses(Kind::kCase));
}

NodeId Parser::Clauses(Kind kind) {
  if (!Accept(Token::kLBrace)) {
    SyntaxError(pos(), fmt::format("missing {{ after {} clause", kind == Kind::kCase ? "switch" : "select"));
    SkipTo({Token::kCase, Token::kDefault, Token::kRBrace});
  }
  size_t mark = pending_.size();
  while (!At(Token::kEof) && !At(Token::kRBrace)) {
    Pos start = pos();
    NodeId test = kNone;
    if (Accept(Token::kCase)) {
      test = kind == Kind::kCase ? ExpressionList() : SimpleStmt(Token::kEof, false);
    } else if (!Accept(Token::kDefault)) {
      Unexpected(", expected case or default or }");
      SkipTo({Token::kColon, Token::kCase, Token::kDefault, Token::kRBrace});
    }
    Expect(Token::kColon);
    pending_.push_back(Add(kind, start, test, StatementList()));
  }
  Expect(Token::kRBrace);
  return FinishList(mark);
}

}  // namespace goral::syntax
