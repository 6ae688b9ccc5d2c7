// The page's views of a function before it is SSA.
#include <algorithm>

#include "driver/report/html.h"
#include "driver/report/page.h"
#include "frontend/syntax/scanner.h"
#include "support/text.h"

namespace goral::driver {
namespace {

using ssagen::Outline;
using syntax::Kind;
using syntax::NodeId;
using syntax::Token;

// By syntax::Kind.
constexpr std::string_view kKindNames[] = {
    "None",       "Bad",           "List",        "Name",         "IntLit",     "FloatLit",
    "ImagLit",    "RuneLit",       "StringLit",   "CompositeLit", "KeyValue",   "FuncLit",
    "Paren",      "Selector",      "Index",       "Slice",        "TypeAssert", "TypeGuard",
    "Call",       "Unary",         "Binary",      "ArrayType",    "SliceType",  "DotsType",
    "StructType", "InterfaceType", "FuncType",    "MapType",      "ChanType",   "Field",
    "Empty",      "Block",         "ExprStmt",    "Send",         "IncDec",     "Assign",
    "Define",     "OpAssign",      "Go",          "Defer",        "Return",     "Break",
    "Continue",   "Goto",          "Fallthrough", "Labeled",      "If",         "For",
    "Range",      "Switch",        "TypeSwitch",  "Case",         "Select",     "CommCase",
    "DeclStmt",   "VarSpec",       "ConstSpec",   "TypeSpec",     "ImportSpec", "FuncDecl",
    "FuncBody",   "Initializer"};
static_assert(std::size(kKindNames) == Index(Kind::kInitializer) + 1);

NodeId RootOf(const Outline& outline) {
  return outline.function == NodeId::kNone ? outline.body->tree->root() : outline.function;
}

// Where the function's last token starts.
Pos EndOf(const Outline& outline) {
  const syntax::Tree& tree = *outline.body->tree;
  Pos end = outline.pos;
  for (std::vector<NodeId> work = {RootOf(outline)}; !work.empty();) {
    NodeId id = work.back();
    work.pop_back();
    Kind kind = tree.KindOf(id);
    bool is_closed = kind == Kind::kBlock || kind == Kind::kCompositeLit || kind == Kind::kCall;
    end = std::max(end, is_closed ? tree.End(id) : tree.PosOf(id));
    if (!is_closed) tree.ForEachChild(id, [&](NodeId child) { work.push_back(child); });
  }
  return end;
}

size_t LineStart(const SourceFile& source, Pos pos) {
  return source.text().rfind('\n', source.OffsetOf(pos)) + 1;
}

std::string RowAt(const SourceFile& source, Pos pos, std::string_view content) {
  Location at = source.Locate(pos);
  return Row(LineName(at.file, at.line), fmt::format("<i>{:4}</i>  {}", at.line, content));
}

std::string_view ClassOf(Token token) {
  if (token == Token::kName) return "name";
  if (token == Token::kLiteral) return "literal";
  if (token >= Token::kBreak) return "keyword";
  return token <= Token::kStar ? "operator" : "punctuation";
}

void AddSyntaxRows(const types::Body& body, NodeId id, size_t depth, std::string& rows) {
  constexpr size_t kDeepest = 40;
  const syntax::Tree& tree = *body.tree;
  const syntax::Node& node = tree[id];
  std::string_view detail = node.kind == Kind::kName        ? tree.NameOf(id).text()
                            : node.kind <= Kind::kStringLit ? tree.LiteralText(id)
                            : node.op != syntax::Op::kNone  ? syntax::OpText(node.op)
                                                            : "";
  std::string type = body.TypeOf(id) != nullptr ? types::TypeString(body.TypeOf(id)) : "";
  rows += RowAt(tree.source(), node.pos,
                fmt::format("{}<b>{}</b> {} <i>{}</i>", std::string(2 * std::min(depth, kDeepest), ' '),
                            kKindNames[Index(node.kind)], EscapeHtml(detail), EscapeHtml(type)));
  tree.ForEachChild(id, [&](NodeId child) { AddSyntaxRows(body, child, depth + 1, rows); });
}

}  // namespace

std::string SourceRows(const Outline& outline) {
  const SourceFile& source = outline.body->tree->source();
  std::string rows;
  for (size_t at = LineStart(source, outline.pos), end = source.OffsetOf(EndOf(outline)); at <= end;) {
    std::string_view line = source.text().substr(at, source.text().find('\n', at) - at);
    rows += RowAt(source, source.PosAt(at), EscapeHtml(line.substr(0, line.find_last_not_of('\r') + 1)));
    at += line.size() + 1;
  }
  return rows;
}

std::string TokenRows(const Outline& outline) {
  const SourceFile& source = outline.body->tree->source();
  // A declaration's position is that of its name.
  size_t start = LineStart(source, outline.pos);
  if (outline.function != NodeId::kNone || !source.text().substr(start).starts_with("func"))
    start = source.OffsetOf(outline.pos);
  SourceMap no_sources;
  Diagnostics ignored(no_sources);
  syntax::Scanner scanner(source, ignored, start);
  std::string rows;
  Pos end = EndOf(outline);
  for (scanner.Next(); scanner.token() != Token::kEof && scanner.pos() <= end; scanner.Next()) {
    bool is_implied = scanner.token() == Token::kSemicolon && scanner.text() != ";";
    rows += RowAt(source, scanner.pos(),
                  fmt::format("<i>{:12}</i>{}", is_implied ? "implied" : ClassOf(scanner.token()),
                              is_implied ? ";" : EscapeHtml(scanner.text())));
  }
  return rows;
}

std::string SyntaxRows(const Outline& outline) {
  std::string rows;
  AddSyntaxRows(*outline.body, RootOf(outline), 0, rows);
  return rows;
}

}  // namespace goral::driver
