// A parsed source file, and the entry points of the parser.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/syntax/tree.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace goral::syntax {

// A //go: or //goral: comment.
struct Directive {
  Pos pos;
  std::string_view text;  // Without the slashes.
  bool alone_on_line = true;
  NodeId target = NodeId::kNone;  // The package's kName, or the kFuncDecl or kVarSpec, that follows at once.
};

// A function body or an initializer of package variables.
struct Part {
  uint32_t offset = 0;
  uint32_t size = 0;
  bool is_initializer = false;
  // It declares no type, so nothing outside it can refer to what checking it makes.
  bool is_self_contained = false;
  std::unique_ptr<Tree>
      tree;  // Null for a part that was skipped, and for most self-contained ones, until ParseBody.
  // Of an initializer that was skipped: its expression, with no elements in the composite literals.
  std::unique_ptr<Tree> outline;

  bool is_large() const { return size >= 1024; }
};

struct File {
  explicit File(const SourceFile& source) : tree(source) {}

  Tree tree;
  NodeId package_name = NodeId::kNone;
  std::vector<NodeId> imports;       // kImportSpec
  std::vector<NodeId> declarations;  // kVarSpec, kConstSpec, kTypeSpec and kFuncDecl
  std::vector<Part> parts;
  std::vector<Directive> directives;
  std::vector<Pos> local_types;  // The names of all local named types. A part with one is never skipped.
  bool bodies_skipped = false;
  bool has_errors = false;
  int language_version = 0;  // The N of a go1.N build constraint, or 0. The loader sets it.
};

enum class Bodies : uint8_t {
  kParse,
  kSkip,  // For files that are trusted to be well formed.
};

std::unique_ptr<File> ParseFile(SourceFile& source, Diagnostics& diagnostics, Bodies bodies);
// Parses a part that has no tree; returns whether it is free of errors. Threads may parse different parts at
// once.
bool ParseBody(const SourceFile& source, Part& part, Diagnostics& diagnostics);

// An expression or type as messages show it.
std::string ExprString(const Tree& tree, NodeId id);

}  // namespace goral::syntax
