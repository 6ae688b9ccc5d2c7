#include "driver/load/portable.h"

#include <algorithm>
#include <unordered_set>

#include "frontend/syntax/file.h"
#include "frontend/syntax/views.h"
#include "frontend/types/type.h"
#include "support/text.h"

namespace goral::driver {
namespace {

using syntax::Kind;
using syntax::NodeId;
using syntax::Tree;

// The names in some files. A method counts under its bare name.
class NameSurvey {
 public:
  void Add(const GoFile& file) {
    SourceFile* source = sources_.Add(Name(file.path), file.text);
    if (source == nullptr) return;
    std::unique_ptr<syntax::File> parsed = ParseFile(*source, diagnostics_, syntax::Bodies::kParse);
    const Tree& tree = parsed->tree;
    for (NodeId declaration : parsed->declarations) {
      for (NodeId name : syntax::Decl(tree, declaration).names()) {
        if (tree.KindOf(name) == Kind::kName && !tree.IsBlank(name)) declared_.insert(tree.NameOf(name));
      }
    }
    NoteMentions(tree);
    for (syntax::Part& part : parsed->parts) {
      if (!part.tree) ParseBody(*source, part, diagnostics_);
      NoteMentions(*part.tree);
    }
  }

  const std::unordered_set<Name>& declared() const { return declared_; }
  bool Mentions(Name name) const { return mentioned_.contains(name); }

 private:
  void NoteMentions(const Tree& tree) {
    for (size_t index = 0; index < tree.size(); ++index) {
      auto id = static_cast<NodeId>(index);
      if (tree.KindOf(id) == Kind::kName) mentioned_.insert(tree.NameOf(id));
    }
  }

  SourceMap sources_;
  Diagnostics diagnostics_{sources_};  // Errors are left to the build.
  std::unordered_set<Name> declared_;
  std::unordered_set<Name> mentioned_;
};

bool HasFile(const Contents& contents, const GoFile& file) {
  return std::ranges::count(contents.files, file.path, &GoFile::path) > 0;
}

}  // namespace

bool IsTiedToGc(std::string_view import_path) {
  // In GOPATH mode, a vendored copy has the folder in its path.
  if (size_t at = import_path.rfind("/vendor/"); at != std::string_view::npos)
    import_path.remove_prefix(at + std::size("/vendor"));
  return std::ranges::any_of(Split(kTiedToGc),
                             [&](std::string_view path) { return IsWithin(import_path, path); });
}

bool CanStandIn(const Contents& portable, const Contents& native) {
  auto is_native = [&](const GoFile& file) { return HasFile(native, file); };
  if (!portable.error.empty() || std::ranges::all_of(portable.files, is_native)) return false;
  NameSurvey lost;
  NameSurvey common;
  NameSurvey gained;
  for (const GoFile& file : native.files) (HasFile(portable, file) ? common : lost).Add(file);
  for (const GoFile& file : portable.files) {
    if (!is_native(file)) gained.Add(file);
  }
  return std::ranges::all_of(lost.declared(), [&](Name name) {
    bool is_needed = name.text() != "init" && (types::IsExported(name) || common.Mentions(name));
    return !is_needed || gained.declared().contains(name) || common.declared().contains(name);
  });
}

}  // namespace goral::driver
