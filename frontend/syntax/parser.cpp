// Parses files and declarations, and recovers from errors.
#include "frontend/syntax/parser.h"

#include <algorithm>
#include <utility>

namespace goral::syntax {
namespace {

// Go source has about one node for this many bytes.
constexpr size_t kBytesPerNode = 4;

bool StartsStatement(Token token) {
  switch (token) {
    case Token::kBreak:
    case Token::kConst:
    case Token::kContinue:
    case Token::kDefer:
    case Token::kFallthrough:
    case Token::kFor:
    case Token::kGo:
    case Token::kGoto:
    case Token::kIf:
    case Token::kReturn:
    case Token::kSelect:
    case Token::kSwitch:
    case Token::kType:
    case Token::kVar: return true;
    default: return false;
  }
}

// Whether a statement in the text may start with the word `type`.
bool MayDeclareType(std::string_view text) {
  for (size_t at = text.find("type", 1); at != std::string_view::npos; at = text.find("type", at + 4)) {
    std::string_view before = text.substr(0, text.find_last_not_of(" \t\r", at - 1) + 1);
    bool starts =
        before.ends_with("*/") || std::string_view("\n{;:").find(before.back()) != std::string_view::npos;
    if (starts && text.find_first_of(" \t\r\n(/", at) == at + 4) return true;
  }
  return false;
}

}  // namespace

std::unique_ptr<File> ParseFile(SourceFile& source, Diagnostics& diagnostics, Bodies bodies) {
  auto file = std::make_unique<File>(source);
  file->bodies_skipped = bodies == Bodies::kSkip;
  Scanner scanner(source, diagnostics, file->directives);
  if (!file->bodies_skipped) scanner.CheckEncoding();
  file->has_errors = !Parser(scanner, diagnostics, file->tree, file.get()).SourceFile();
  return file;
}

bool ParseBody(const SourceFile& source, Part& part, Diagnostics& diagnostics) {
  part.tree = std::make_unique<Tree>(source);
  part.tree->Reserve(part.size / kBytesPerNode + 8);
  return Parser(Scanner(source, diagnostics, part.offset), diagnostics, *part.tree, nullptr)
      .LonePart(part.is_initializer);
}

void Parser::Error(Pos at, std::string_view message) {
  ++error_count_;
  diagnostics_.Error(at, "{}", message);
}

void Parser::SyntaxError(Pos at, std::string_view message) {
  // Running into the end of the file is most likely the echo of an earlier error.
  if (At(Token::kEof) && error_count_ + scanner_.error_count() > 0) return;
  ++error_count_;
  diagnostics_.SyntaxError(at, message);
}

void Parser::Unexpected(std::string_view remark) {
  SyntaxError(pos(), fmt::format("unexpected {}{}", scanner_.Describe(), remark));
}

void Parser::RefuseDepth(int limit) {
  SyntaxError(pos(), fmt::format("nested more than {} levels deep; split this code up", limit));
  scanner_.Abandon();
}

void Parser::Expect(Token expected) {
  if (Accept(expected)) return;
  Unexpected(fmt::format(", expected {}", TokenText(expected)));
  Next();
}

void Parser::ExpectAssign() {
  if (At(Token::kDefine)) Unexpected(", expected =");
  Next();
}

void Parser::SkipTo(std::initializer_list<Token> follow) {
  while (!At(Token::kEof) && std::ranges::find(follow, token()) == follow.end() &&
         !(function_depth_ > 0 && StartsStatement(token()))) {
    Next();
  }
}

Pos Parser::AbandonList(std::string_view context, Token separator, Token close) {
  Unexpected(
      fmt::format(" in {}; possibly missing {} or {}", context, TokenText(separator), TokenText(close)));
  SkipTo({Token::kRParen, Token::kRBracket, Token::kRBrace});
  Pos end = pos();
  Accept(close);
  return end;
}

NodeId Parser::FinishList(size_t mark) {
  NodeId list = tree_->AddList(std::span(pending_).subspan(mark));
  pending_.resize(mark);
  return list;
}

bool Parser::LonePart(bool is_initializer) {
  Next();
  tree_->set_root(is_initializer ? Expression() : FuncBody());
  return error_count_ + scanner_.error_count() == 0;
}

bool Parser::SourceFile() {
  Next();
  size_t leading_directives = file_->directives.size();
  if (!Accept(Token::kPackage)) {
    SyntaxError(pos(), "package statement must be first");
    return false;
  }
  file_->package_name = Identifier();
  ClaimDirectives(0, leading_directives, file_->package_name);
  Expect(Token::kSemicolon);
  if (error_count_ > 0) return false;
  while (!At(Token::kEof)) TopLevelDeclaration();
  return error_count_ + scanner_.error_count() == 0;
}

void Parser::TopLevelDeclaration() {
  auto skip_to_declaration = [&] {
    SkipTo({Token::kImport, Token::kConst, Token::kType, Token::kVar, Token::kFunc});
  };
  switch (token()) {
    case Token::kImport:
      if (!file_->declarations.empty()) SyntaxError(pos(), "imports must appear before other declarations");
      SpecGroup();
      file_->imports.insert(file_->imports.end(), pending_.begin(), pending_.end());
      break;
    case Token::kConst:
    case Token::kType:
    case Token::kVar:
      SpecGroup();
      file_->declarations.insert(file_->declarations.end(), pending_.begin(), pending_.end());
      break;
    case Token::kFunc: file_->declarations.push_back(FuncDecl()); break;
    default:
      Node last = Get(file_->declarations.empty() ? kNone : file_->declarations.back());
      bool opens_body = At(Token::kLBrace) && last.kind == Kind::kFuncDecl && last.d == kNone;
      SyntaxError(pos(), opens_body ? "unexpected semicolon or newline before {"
                                    : "non-declaration statement outside function body");
      return skip_to_declaration();
  }
  pending_.clear();
  if (!At(Token::kEof) && !Accept(Token::kSemicolon)) {
    Unexpected(" after top level declaration");
    skip_to_declaration();
  }
}

// The directives between the previous token and the current one start here.
size_t Parser::FirstPendingDirective() const {
  size_t first = file_->directives.size();
  while (first > 0 && file_->directives[first - 1].pos > scanner_.previous_pos()) --first;
  return first;
}

void Parser::ClaimDirectives(size_t first, size_t end, NodeId target) {
  for (size_t i = first; i < end; ++i) file_->directives[i].target = target;
}

void Parser::SpecGroup() {
  Token keyword = token();
  bool takes_directives = keyword == Token::kVar && function_depth_ == 0;
  size_t first_directive = takes_directives ? FirstPendingDirective() : 0;
  Next();
  size_t mark = pending_.size();
  auto spec = [&] {
    size_t end_directive = takes_directives ? file_->directives.size() : 0;
    auto index = static_cast<uint32_t>(pending_.size() - mark);
    NodeId id = keyword == Token::kVar     ? VarSpec()
                : keyword == Token::kType  ? TypeSpec()
                : keyword == Token::kConst ? ConstSpec(index, index == 0 ? kNone : pending_.back())
                                           : ImportSpec();
    ClaimDirectives(first_directive, end_directive, id);
    pending_.push_back(id);
  };
  if (!Accept(Token::kLParen)) return spec();
  Separated("grouped declaration", Token::kSemicolon, Token::kRParen, [&] {
    if (takes_directives) first_directive = FirstPendingDirective();
    spec();
    return false;
  });
}

NodeId Parser::ImportSpec() {
  Pos start = pos();
  NodeId name = kNone;
  if (At(Token::kName)) {
    name = Identifier();
  } else if (Accept(Token::kDot)) {
    name = Add(Kind::kName, start, static_cast<NodeId>(Name(".").id()));
  }
  if (!At(Token::kLiteral)) {
    Error(pos(), "missing import path; require quoted string");
    SkipTo({Token::kSemicolon, Token::kRParen});
    return Bad();
  }
  if (scanner_.literal_kind() != Kind::kStringLit) Error(pos(), "import path must be a string");
  return Add(Kind::kImportSpec, start, name, Literal());
}

NodeId Parser::ConstSpec(uint32_t iota, NodeId previous) {
  Pos start = pos();
  NodeId names = IdentifierList(Identifier());
  NodeId type = TypeOrNone();
  NodeId values = kNone;
  if (At(Token::kAssign) || At(Token::kDefine)) {
    ExpectAssign();
    values = ExpressionList();
  }
  bool repeats = type == kNone && values == kNone && previous != kNone;
  if (repeats) {
    type = Get(previous).b;
    values = Get(previous).c;
  }
  return WithFlag(repeats, Add(Kind::kConstSpec, start, names, type, values, static_cast<NodeId>(iota)));
}

NodeId Parser::VarSpec() {
  Pos start = pos();
  NodeId names = IdentifierList(Identifier());
  auto at_assign = [&] { return At(Token::kAssign) || At(Token::kDefine); };
  NodeId type = at_assign() ? kNone : Type();
  size_t mark = pending_.size();
  if (at_assign()) {
    ExpectAssign();
    do {
      pending_.push_back(function_depth_ == 0 ? SeparatePart(Kind::kInitializer) : Expression());
    } while (Accept(Token::kComma));
  }
  return Add(Kind::kVarSpec, start, names, type, FinishList(mark));
}

NodeId Parser::TypeSpec() {
  Pos start = pos();
  NodeId name = Identifier();
  NodeId spec = At(Token::kLBracket) ? BracketedTypeSpec(name) : Add(Kind::kTypeSpec, start, name);
  if (Get(spec).c == kNone) {
    if (At(Token::kAssign) || At(Token::kDefine)) {
      ExpectAssign();
      WithFlag(true, spec);
    }
    NodeId type = TypeOrNone();
    if (type == kNone) {
      type = Bad();
      Unexpected(" in type declaration");
      SkipTo({Token::kSemicolon, Token::kRParen});
    }
    tree_->Edit(spec).c = type;
  }
  if (file_ && function_depth_ > 0 && !Get(spec).flag) file_->local_types.push_back(start);
  return spec;
}

// After `type T [` come type parameters or an array's length. The spec settles it: read an expression, and
// take it for a type parameter if it can be split into a name and something that can only be a constraint.
NodeId Parser::BracketedTypeSpec(NodeId name) {
  Pos bracket = pos();
  Next();
  NodeId length = kNone;
  if (At(Token::kName)) {
    length = Identifier();
    if (!At(Token::kLBracket)) {
      ++bracket_depth_;
      length = BinaryExpr(PrimaryExpr(length), 0);
      --bracket_depth_;
    }
    Parameter first = SplitTypeParameter(length, At(Token::kComma));
    if (first.name != kNone && (first.type != kNone || !At(Token::kRBracket))) {
      return Add(Kind::kTypeSpec, tree_->PosOf(name), name, Parameters(Token::kRBracket, first));
    }
  }
  return Add(Kind::kTypeSpec, tree_->PosOf(name), name, kNone, ArrayOrSliceType(bracket, length));
}

Parser::Parameter Parser::SplitTypeParameter(NodeId expression, bool force) {
  Node node = Get(expression);
  if (node.kind == Kind::kName) return {expression};
  bool starts_with_name =
      (node.kind == Kind::kBinary || node.kind == Kind::kCall) && KindOf(node.a) == Kind::kName;
  if (node.op == Op::kMul && starts_with_name && (force || IsTypeElement(node.b))) {
    return {node.a, WithOp(Op::kDeref, Add(Kind::kUnary, node.pos, node.b))};
  }
  if (node.op == Op::kOr) {
    Parameter left = SplitTypeParameter(node.a, force || IsTypeElement(node.b));
    if (left.type != kNone)
      return {left.name, WithOp(Op::kOr, Add(Kind::kBinary, node.pos, left.type, node.b))};
  }
  if (node.kind == Kind::kCall && starts_with_name && !node.flag && tree_->List(node.b).size() == 1) {
    NodeId argument = tree_->List(node.b)[0];
    if (force || IsTypeElement(argument)) return {node.a, Add(Kind::kParen, node.pos, argument)};
  }
  return {};
}

bool Parser::IsTypeElement(NodeId id) const {
  Node node = Get(id);
  if (node.kind == Kind::kBinary) return IsTypeElement(node.a) || IsTypeElement(node.b);
  if (node.kind == Kind::kUnary || node.kind == Kind::kParen)
    return node.op == Op::kTilde || IsTypeElement(node.a);
  return node.kind >= Kind::kArrayType && node.kind <= Kind::kChanType;
}

NodeId Parser::FuncDecl() {
  size_t first_directive = FirstPendingDirective();
  size_t end_directive = file_->directives.size();
  Pos start = pos();
  Next();
  bool is_method = At(Token::kLParen);
  NodeId receiver = is_method ? Receiver() : kNone;
  NodeId name = kNone;
  NodeId type = kNone;
  if (At(Token::kName)) {
    name = Identifier();
    type = FuncType(start, is_method ? "method" : "");
  } else {
    Unexpected(is_method ? ", expected name" : ", expected name or (");
    SkipTo({Token::kLBrace, Token::kSemicolon});
  }
  NodeId body = At(Token::kLBrace) ? SeparatePart(Kind::kFuncBody) : kNone;
  NodeId decl = Add(Kind::kFuncDecl, start, name, receiver, type, body);
  ClaimDirectives(first_directive, end_directive, decl);
  return decl;
}

NodeId Parser::Receiver() {
  Next();
  std::span<const NodeId> fields = tree_->List(Parameters(Token::kRParen, {}));
  // A missing or surplus receiver leaves the rest of the file intact, so it does not stop type checking.
  if (fields.empty()) {
    diagnostics_.Error(pos(), "method has no receiver");
    return Add(Kind::kField, pos(), kNone, Bad());
  }
  if (fields.size() > 1 || tree_->List(Get(fields[0]).a).size() > 1) {
    diagnostics_.Error(pos(), "method has multiple receivers");
  }
  return fields[0];
}

NodeId Parser::FuncBody() {
  ++function_depth_;
  int outer_bracket_depth = std::exchange(bracket_depth_, 0);
  NodeId block = Block("");
  bracket_depth_ = outer_bracket_depth;
  --function_depth_;
  return block;
}

NodeId Parser::SeparatePart(Kind kind) {
  Pos start = pos();
  Part part{.offset = tree_->source().OffsetOf(start), .is_initializer = kind == Kind::kInitializer};
  size_t earlier_types = file_->local_types.size();
  if (kind == Kind::kFuncBody && file_->bodies_skipped) {
    scanner_.SkipBlock();
    part.size = tree_->source().OffsetOf(pos()) - part.offset;
    Expect(Token::kRBrace);
  } else {
    part.tree = kind == Kind::kFuncBody ? std::move(spare_tree_) : nullptr;
    if (!part.tree) (part.tree = std::make_unique<Tree>(tree_->source()))->Reserve(16);
    Tree* outer = std::exchange(tree_, part.tree.get());
    skips_elements_ = file_->bodies_skipped;
    tree_->set_root(kind == Kind::kFuncBody ? FuncBody() : Expression());
    skips_elements_ = false;
    if (std::exchange(has_skipped_elements_, false)) part.outline = std::move(part.tree);
    tree_ = outer;
    part.size = tree_->source().OffsetOf(scanner_.previous_pos()) - part.offset;
  }
  part.is_self_contained = part.tree ? file_->local_types.size() == earlier_types
                                     : !MayDeclareType(tree_->source().text().substr(part.offset, part.size));
  if (!part.tree && !part.is_self_contained) {
    file_->local_types.resize(earlier_types);
    part.tree = std::make_unique<Tree>(tree_->source());
    Parser whole(Scanner(tree_->source(), diagnostics_, part.offset), diagnostics_, *part.tree, file_);
    if (!whole.LonePart(part.is_initializer)) ++error_count_;
  }
  // The trees of all bodies at once would be a third of a build's memory, and parsing is quick.
  bool is_dropped = !part.is_initializer || (part.is_large() && !file_->bodies_skipped);
  if (part.tree && part.is_self_contained && is_dropped) (spare_tree_ = std::move(part.tree))->Clear();
  file_->parts.push_back(std::move(part));
  return Add(kind, start, static_cast<NodeId>(file_->parts.size() - 1));
}

}  // namespace goral::syntax
