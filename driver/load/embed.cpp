#include "driver/load/embed.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <cstring>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

class Matcher {
 public:
  Matcher(const std::string& root, bool includes_hidden) : root_(root), includes_hidden_(includes_hidden) {}

  // Matches the rest of a pattern in the folder, whose name is relative to the root.
  void Match(const std::string& folder, std::string_view pattern) {
    std::string element(CutAt(pattern, "/"));
    for (const FolderEntry& entry : ListFolder(JoinPath(root_, folder))) {
      if (fnmatch(element.c_str(), entry.name.c_str(), 0) != 0) continue;
      std::string name = JoinPath(folder, entry.name);
      size_t before = found.size();
      if (entry.is_folder && IsModule(name)) {
        error = fmt::format("cannot embed directory {}: in different module", name);
      } else if (!pattern.empty()) {
        if (entry.is_folder) Match(name, pattern);
      } else if (entry.is_folder) {
        AddTree(name);
        if (found.size() == before)
          error = fmt::format("cannot embed directory {}: contains no embeddable files", name);
      } else if (entry.is_link || !IsFile(JoinPath(root_, name))) {
        error = "cannot embed irregular file " + name;
      } else {
        found.push_back(name);
      }
    }
  }

  std::vector<std::string> found;
  std::string error;

 private:
  bool IsModule(const std::string& folder) const { return IsFile(JoinPath(root_, folder + "/go.mod")); }

  void AddTree(const std::string& folder) {
    static const std::set<std::string> kVersionControl = {".bzr", ".git", ".hg", ".svn"};
    for (const FolderEntry& entry : ListFolder(JoinPath(root_, folder))) {
      bool is_hidden = entry.name[0] == '.' || entry.name[0] == '_';
      if ((is_hidden && !includes_hidden_) || entry.is_link || kVersionControl.contains(entry.name)) continue;
      std::string name = JoinPath(folder, entry.name);
      if (!entry.is_folder && IsFile(JoinPath(root_, name))) found.push_back(name);
      if (entry.is_folder && !IsModule(name)) AddTree(name);
    }
  }

  const std::string& root_;
  bool includes_hidden_;
};

}  // namespace

std::string FindEmbeddedFiles(const std::string& folder, types::Embed& embed) {
  std::set<std::string> names;
  for (const std::string& written : embed.patterns) {
    std::string_view pattern = written;
    Matcher matcher(folder, CutPrefix(pattern, "all:"));
    if (pattern == "." || pattern.starts_with('/') || IsWithin(pattern, "..") ||
        JoinPath("", pattern) != pattern) {
      matcher.error = "invalid pattern syntax";
    } else {
      matcher.Match("", pattern);
    }
    if (matcher.error.empty() && matcher.found.empty()) matcher.error = "no matching files found";
    if (!matcher.error.empty()) return fmt::format("pattern {}: {}", written, matcher.error);
    names.insert(matcher.found.begin(), matcher.found.end());
  }
  for (const std::string& name : names) {
    std::optional<std::string> bytes = ReadFile(JoinPath(folder, name));
    if (!bytes) return fmt::format("cannot read the embedded file {}: {}", name, std::strerror(errno));
    embed.files.push_back({name, std::move(*bytes)});
  }
  return "";
}

Digest DigestOf(const types::Embed& embed) {
  Digest digest;
  for (const types::EmbeddedFile& file : embed.files) digest = digest.With(file.name, file.bytes);
  return digest;
}

}  // namespace goral::driver
