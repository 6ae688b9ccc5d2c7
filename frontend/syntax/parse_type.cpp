// Parses types, with their fields and parameters.
#include <algorithm>

#include "frontend/syntax/parser.h"

namespace goral::syntax {

NodeId Parser::Type() {
  NodeId type = TypeOrNone();
  if (type != kNone) return type;
  type = Bad();
  Unexpected(", expected type");
  SkipTo({Token::kComma, Token::kColon, Token::kSemicolon, Token::kRParen, Token::kRBracket, Token::kRBrace});
  return type;
}

NodeId Parser::TypeOrNone() {
  Nesting nesting(*this);
  Pos start = pos();
  switch (token()) {
    case Token::kName: return TypeName(Identifier());
    case Token::kStar: return PointerType();
    case Token::kArrow:
    case Token::kChan: return ChanType();
    case Token::kStruct: return StructType();
    case Token::kInterface: return InterfaceType();
    case Token::kFunc: Next(); return FuncType(start, "function type");
    case Token::kLBracket: Next(); return ArrayOrSliceType(start, kNone);
    case Token::kMap: {
      Next();
      Expect(Token::kLBracket);
      NodeId key = Type();
      Expect(Token::kRBracket);
      return Add(Kind::kMapType, start, key, Type());
    }
    case Token::kLParen: {
      Next();
      NodeId type = Type();
      Expect(Token::kRParen);
      return Add(Kind::kParen, start, type);
    }
    default: return kNone;
  }
}

NodeId Parser::PointerType() {
  Pos start = pos();
  Next();
  return WithOp(Op::kDeref, Add(Kind::kUnary, start, Type()));
}

NodeId Parser::ChanType() {
  Pos start = pos();
  Op direction = Accept(Token::kArrow) ? Op::kReceive : Op::kNone;
  Expect(Token::kChan);
  if (direction == Op::kNone && Accept(Token::kArrow)) direction = Op::kSend;
  NodeId element = TypeOrNone();
  if (element == kNone) {
    element = Bad();
    SyntaxError(pos(), "missing channel element type");
  }
  return WithOp(direction, Add(Kind::kChanType, start, element));
}

// The opening bracket has been read, and so has `length` if there is one.
NodeId Parser::ArrayOrSliceType(Pos start, NodeId length) {
  if (length == kNone) {
    if (Accept(Token::kRBracket)) return Add(Kind::kSliceType, start, Type());
    if (!Accept(Token::kDots)) length = NestedExpression();
  }
  if (At(Token::kComma)) {
    Unexpected("; expected ]");
    Next();
  }
  Expect(Token::kRBracket);
  return Add(Kind::kArrayType, start, length, Type());
}

// `without_type_params` names the construct if it may have none.
NodeId Parser::FuncType(Pos start, std::string_view without_type_params) {
  NodeId type_params = kNone;
  if (At(Token::kLBracket)) {
    if (!without_type_params.empty()) {
      SyntaxError(pos(), fmt::format("{} must have no type parameters", without_type_params));
    }
    Next();
    if (At(Token::kRBracket)) SyntaxError(pos(), "empty type parameter list");
    type_params = Parameters(Token::kRBracket, {});
  }
  Expect(Token::kLParen);
  NodeId params = Parameters(Token::kRParen, {});
  return Add(Kind::kFuncType, start, params, Results(), type_params);
}

NodeId Parser::Results() {
  if (Accept(Token::kLParen)) return Parameters(Token::kRParen, {});
  Pos start = pos();
  NodeId type = TypeOrNone();
  return type == kNone ? kNone : ListOf(Add(Kind::kField, start, kNone, type));
}

NodeId Parser::StructType() {
  Pos start = pos();
  Next();
  Expect(Token::kLBrace);
  size_t mark = pending_.size();
  Separated("struct type", Token::kSemicolon, Token::kRBrace, [&] {
    FieldDecl();
    return false;
  });
  return Add(Kind::kStructType, start, FinishList(mark));
}

void Parser::FieldDecl() {
  Pos start = pos();
  NodeId names = kNone;
  NodeId type = kNone;
  if (At(Token::kName)) {
    NodeId name = Identifier();
    if (At(Token::kDot) || At(Token::kLiteral) || At(Token::kSemicolon) || At(Token::kRBrace)) {
      type = TypeName(name);
    } else if (At(Token::kLBracket)) {
      Parameter field = NameThenBracket(name);
      type = field.type;
      if (field.name != kNone) names = ListOf(name);
    } else {
      names = IdentifierList(name);
      type = Type();
    }
  } else if (Accept(Token::kStar)) {
    NodeId base = At(Token::kLParen) ? ParenthesizedEmbeddedField() : TypeName(Identifier());
    type = WithOp(Op::kDeref, Add(Kind::kUnary, start, base));
  } else if (At(Token::kLParen)) {
    type = ParenthesizedEmbeddedField();
  } else {
    Unexpected(", expected field name or embedded type");
    return SkipTo({Token::kSemicolon, Token::kRBrace});
  }
  pending_.push_back(Add(Kind::kField, start, names, type, Tag()));
}

NodeId Parser::ParenthesizedEmbeddedField() {
  SyntaxError(pos(), "cannot parenthesize embedded type");
  Next();
  NodeId type = Type();
  Accept(Token::kRParen);
  return type;
}

NodeId Parser::Tag() {
  if (!At(Token::kLiteral)) return kNone;
  if (scanner_.literal_kind() != Kind::kStringLit) SyntaxError(pos(), "struct field tag must be a string");
  return Literal();
}

NodeId Parser::InterfaceType() {
  Pos start = pos();
  Next();
  Expect(Token::kLBrace);
  size_t mark = pending_.size();
  Separated("interface type", Token::kSemicolon, Token::kRBrace, [&] {
    pending_.push_back(InterfaceElement());
    return false;
  });
  return Add(Kind::kInterfaceType, start, FinishList(mark));
}

NodeId Parser::InterfaceElement() {
  Pos start = pos();
  if (!At(Token::kName)) return Add(Kind::kField, start, kNone, Union(TypeTerm()));
  NodeId name = Identifier();
  if (At(Token::kLBracket)) {
    // Type arguments, unless a parameter list follows: then it is a method that tries to be generic.
    Pos bracket = pos();
    Next();
    if (At(Token::kRBracket)) SyntaxError(pos(), "empty type argument list");
    size_t mark = pending_.size();
    bool has_names = false;
    Separated("type argument list", Token::kComma, Token::kRBracket, [&] {
      Parameter entry = ParameterDecl(kNone, Token::kRBracket);
      has_names |= entry.name != kNone && entry.type != kNone;
      pending_.push_back(entry.type == kNone ? entry.name : entry.type);
      return false;
    });
    NodeId instance = Add(Kind::kIndex, bracket, name, FinishList(mark));
    if (!has_names && !At(Token::kLParen)) return Add(Kind::kField, start, kNone, Union(instance));
    Error(bracket, "interface method must have no type parameters");
  }
  if (!At(Token::kLParen)) return Add(Kind::kField, start, kNone, Union(TypeName(name)));
  NodeId type = FuncType(start, "interface method");
  return Add(Kind::kField, start, ListOf(name), type);
}

NodeId Parser::Union(NodeId first) {
  while (AtOperator(Op::kOr)) {
    Pos bar = pos();
    Next();
    first = WithOp(Op::kOr, Add(Kind::kBinary, bar, first, TypeTerm()));
  }
  return first;
}

NodeId Parser::TypeTerm() {
  Pos start = pos();
  if (AtOperator(Op::kTilde)) {
    Next();
    return WithOp(Op::kTilde, Add(Kind::kUnary, start, Type()));
  }
  NodeId type = TypeOrNone();
  if (type != kNone) return type;
  Unexpected(", expected ~ term or type");
  SkipTo({Token::kOperator, Token::kSemicolon, Token::kRParen, Token::kRBracket, Token::kRBrace});
  return Bad();
}

NodeId Parser::TypeName(NodeId name) {
  Pos dot = pos();
  if (Accept(Token::kDot)) name = Add(Kind::kSelector, dot, name, Identifier());
  return At(Token::kLBracket) ? TypeArguments(name) : name;
}

NodeId Parser::TypeArguments(NodeId generic) {
  Pos bracket = pos();
  Next();
  NodeId arguments = kNone;
  if (At(Token::kRBracket)) {
    Unexpected(", expected type argument list");
  } else {
    bool has_comma = false;
    ++bracket_depth_;
    size_t mark = pending_.size();
    do {
      pending_.push_back(has_comma ? TypeOrNone() : Type());
      has_comma = true;
    } while (pending_.back() != kNone && Accept(Token::kComma));
    if (pending_.back() == kNone) pending_.pop_back();
    arguments = FinishList(mark);
    --bracket_depth_;
  }
  Expect(Token::kRBracket);
  return Add(Kind::kIndex, bracket, generic, arguments);
}

// The first item may be any expression.
NodeId Parser::TypeList(bool& has_comma) {
  ++bracket_depth_;
  size_t mark = pending_.size();
  pending_.push_back(Expression());
  has_comma = At(Token::kComma);
  while (Accept(Token::kComma)) {
    NodeId type = TypeOrNone();
    if (type == kNone) break;
    pending_.push_back(type);
  }
  --bracket_depth_;
  return FinishList(mark);
}

// Either `name [n]E` and `name []E`, or the instance `name[A]`, which is returned without a name.
Parser::Parameter Parser::NameThenBracket(NodeId name) {
  Pos bracket = pos();
  Next();
  if (At(Token::kRBracket) || At(Token::kDots)) return {name, ArrayOrSliceType(bracket, kNone)};
  bool has_comma = false;
  NodeId arguments = TypeList(has_comma);
  Pos close = pos();
  Expect(Token::kRBracket);
  NodeId element = tree_->List(arguments).size() == 1 ? TypeOrNone() : kNone;
  if (element == kNone) return {kNone, Add(Kind::kIndex, bracket, name, arguments)};
  if (has_comma) SyntaxError(close, "unexpected comma; expected ]");
  return {name, Add(Kind::kArrayType, bracket, tree_->List(arguments)[0], element)};
}

// `name` is given if it has been read already. Both parts of the result are absent after an error.
Parser::Parameter Parser::ParameterDecl(NodeId name, Token close) {
  bool is_constraint = close == Token::kRBracket;
  if (name == kNone && At(Token::kName)) name = Identifier();
  Parameter parameter{name};
  Pos start = pos();
  if (name != kNone && At(Token::kLBracket)) {
    parameter = NameThenBracket(name);
  } else if (name != kNone && (At(Token::kDot) || (is_constraint && AtOperator(Op::kOr)))) {
    parameter = {kNone, TypeName(name)};
  } else if (Accept(Token::kDots)) {
    NodeId element = TypeOrNone();
    if (element == kNone) SyntaxError(pos(), "... is missing type");
    return {name, Add(Kind::kDotsType, start, element)};
  } else {
    parameter.type = is_constraint && AtOperator(Op::kTilde) ? TypeTerm() : TypeOrNone();
  }
  if (is_constraint && parameter.type != kNone) parameter.type = Union(parameter.type);
  if (parameter.name == kNone && parameter.type == kNone) {
    Unexpected(fmt::format(", expected {}", TokenText(close)));
    SkipTo({Token::kComma, close});
  }
  return parameter;
}

// The opening bracket has been read, and so has whatever `first` holds.
NodeId Parser::Parameters(Token close, Parameter first) {
  std::vector<Parameter> parameters;
  if (first.type != kNone && At(close)) parameters.push_back(first);
  ++bracket_depth_;
  Pos end = Separated("parameter list", Token::kComma, close, [&] {
    Parameter next = first.type != kNone ? first : ParameterDecl(first.name, close);
    first = {};
    if (next.name != kNone || next.type != kNone) parameters.push_back(next);
    return false;
  });
  --bracket_depth_;
  return GroupParameters(parameters, close, end);
}

NodeId Parser::GroupParameters(std::vector<Parameter>& parameters, Token close, Pos end) {
  auto is_complete = [](Parameter parameter) { return parameter.name != kNone && parameter.type != kNone; };
  size_t mark = pending_.size();
  if (close == Token::kRParen && std::ranges::none_of(parameters, is_complete)) {
    for (auto [name, type] : parameters) {
      if (type == kNone) type = name;
      pending_.push_back(Add(Kind::kField, tree_->Start(type), kNone, type));
    }
    return FinishList(mark);
  }
  ReportMixedParameters(parameters, close, end);
  size_t names = mark;
  for (auto [name, type] : parameters) {
    if (name == kNone) continue;
    pending_.push_back(name);
    if (type == kNone) continue;
    Pos start = tree_->PosOf(pending_[names]);
    NodeId field = Add(Kind::kField, start, FinishList(names), type);
    pending_.push_back(field);
    ++names;
  }
  pending_.resize(names);
  return FinishList(mark);
}

// In a list with names, every entry needs a name and the last needs a type.
void Parser::ReportMixedParameters(const std::vector<Parameter>& parameters, Token close, Pos end) {
  if (parameters.empty()) return;
  std::string_view what = close == Token::kRBracket ? "type parameter" : "parameter";
  auto unnamed = std::ranges::find(parameters, kNone, &Parameter::name);
  if (unnamed != parameters.end()) {
    bool may_be_array = close == Token::kRBracket && parameters.size() == 1;
    SyntaxError(tree_->Start(unnamed->type),
                fmt::format("missing {} name{}", what, may_be_array ? " or invalid array length" : ""));
  } else if (parameters.back().type == kNone) {
    SyntaxError(end, close == Token::kRBracket ? "missing type constraint" : "missing parameter type");
  }
}

}  // namespace goral::syntax
