#include "frontend/types/plain_table.h"

#include "frontend/syntax/scanner.h"
#include "frontend/syntax/views.h"
#include "frontend/types/declaration.h"

namespace goral::types {
namespace {

bool IsVarOrFunc(const Object* object) { return object != nullptr && (object->AsVar() || object->AsFunc()); }

}  // namespace

bool IsPlainTable(const Initializer& initializer, Diagnostics& diagnostics) {
  using syntax::Token;
  const FileScope& file = *initializer.declaration->file;
  const syntax::Tree& tree = file.file->tree;
  syntax::NodeId value =
      syntax::VarSpec(tree, initializer.declaration->node).values()[initializer.declaration->index];
  const syntax::Part& part = file.file->parts[tree.PartIndex(value)];
  constexpr uint32_t kFewestBytes = 64;
  if (part.size < kFewestBytes) return false;
  const Package& package = *initializer.variables[0]->package;
  auto may_be_unhashable = [&](Name name) {
    const Object* object = package.Lookup(name);
    return IsVarOrFunc(object != nullptr ? object : file.names.Lookup(name));
  };
  syntax::Scanner scanner(tree.source(), diagnostics, part.offset);
  Pos last = tree.source().PosAt(part.offset + part.size);
  Name name;
  std::vector<const Object*> references;
  Token previous = Token::kColon;
  for (scanner.Next(); scanner.pos() <= last; previous = scanner.token(), scanner.Next()) {
    switch (scanner.token()) {
      case Token::kName:
        name = scanner.name();
        if (const Object* own = package.Lookup(name); IsVarOrFunc(own)) references.push_back(own);
        break;
      case Token::kColon:
        // The key of a map may be a variable, a function or a composite literal that cannot be hashed.
        if (previous == Token::kName ? may_be_unhashable(name) : previous != Token::kLiteral) return false;
        break;
      case Token::kLBracket:
        // It must start a type, and no index.
        if (previous == Token::kName || previous == Token::kLiteral || previous == Token::kRBrace)
          return false;
        break;
      case Token::kOperator:
        if (scanner.op() != syntax::Op::kAnd && scanner.op() != syntax::Op::kSub) return false;
        break;
      case Token::kLiteral:
      case Token::kComma:
      case Token::kLBrace:
      case Token::kRBrace:
      case Token::kRBracket:
      case Token::kDots:
      case Token::kMap: break;
      default: return false;
    }
  }
  initializer.declaration->LeaveReferences(references);
  return true;
}

}  // namespace goral::types
