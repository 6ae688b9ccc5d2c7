#include "driver/load/embed.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "frontend/syntax/unicode.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// Whether a module's archive could hold the name, on every system.
bool IsPortableName(std::string_view name) {
  if (name == ".bzr" || name == ".git" || name == ".hg" || name == ".svn" || name.ends_with('.'))
    return false;
  std::string stem(name.substr(0, name.find('.')));
  std::ranges::transform(stem, stem.begin(), [](unsigned char c) { return std::toupper(c); });
  bool is_port = stem.size() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT")) && stem[3] >= '1' &&
                 stem[3] <= '9';
  if (is_port || stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL") return false;
  while (!name.empty()) {
    auto [rune, size, is_valid] = syntax::DecodeRune(name);
    bool is_allowed = rune >= 0x80
                          ? syntax::IsLetter(rune)
                          : std::isalnum(static_cast<int>(rune)) != 0 ||
                                std::strchr("!#$%&()+,-.=@[]^_{}~ ", static_cast<int>(rune)) != nullptr;
    if (!is_allowed) return false;
    name.remove_prefix(size);
  }
  return true;
}

// One element of a pattern of path.Match, as fnmatch spells it. Empty if it is malformed.
std::string ForFnmatch(std::string_view element) {
  std::string result;
  bool in_class = false;
  for (size_t i = 0; i < element.size(); ++i) {
    char c = element[i];
    bool is_first = in_class && (result.ends_with('[') || result.ends_with("[^"));
    if (c == '\\') {
      if (++i == element.size()) return "";
      result += {'\\', element[i]};
    } else if (is_first && (c == ']' || c == '-')) {
      return "";
    } else {
      // To Go, these have no meaning in a class.
      if (in_class && (c == '!' || c == '[')) result += '\\';
      result += c;
      in_class = c == '[' || (in_class && c != ']');
    }
  }
  return in_class ? "" : result;
}

class Matcher {
 public:
  Matcher(const LoadSettings& settings, const std::string& root, bool includes_hidden)
      : settings_(settings), files_(settings.files), root_(root), includes_hidden_(includes_hidden) {}

  // Matches the elements in the folder, whose name is relative to the root. `obstacle` says why nothing in
  // that folder may be embedded.
  void Match(const std::string& folder, std::span<const std::string> elements, const std::string& obstacle) {
    for (const FolderEntry& entry : files_.List(JoinPath(root_, folder))) {
      if (fnmatch(elements[0].c_str(), entry.name.c_str(), 0) != 0) continue;
      std::string name = JoinPath(folder, entry.name);
      bool is_last = elements.size() == 1;
      std::string why = obstacle;
      if (!IsPortableName(entry.name))
        why = (is_last ? "invalid name " : "in invalid directory ") + entry.name;
      if (entry.is_link && !is_last) why = "in non-directory " + name;
      if (IsModule(name)) why = "in different module";
      if (!is_last) {
        Match(name, elements.subspan(1), why);
      } else if (!why.empty()) {
        error = fmt::format("cannot embed {} {}: {}", entry.is_folder ? "directory" : "file", name, why);
      } else {
        Add(name, entry);
      }
    }
  }

  std::vector<std::string> found;
  std::string error;

 private:
  bool IsModule(const std::string& folder) const {
    return files_.IsFile(JoinPath(root_, folder + "/go.mod"));
  }

  void Add(const std::string& name, const FolderEntry& entry) {
    size_t before = found.size();
    if (entry.is_folder) {
      AddTree(name);
      if (found.size() == before && error.empty())
        error = fmt::format("cannot embed directory {}: contains no embeddable files", name);
    } else if ((entry.is_link && !settings_.embeds_links) || !files_.IsFile(JoinPath(root_, name))) {
      error = "cannot embed irregular file " + name;
    } else {
      found.push_back(name);
    }
  }

  void AddTree(const std::string& folder) {
    for (const FolderEntry& entry : files_.List(JoinPath(root_, folder))) {
      bool is_hidden = entry.name[0] == '.' || entry.name[0] == '_';
      if (is_hidden && !includes_hidden_) continue;
      std::string name = JoinPath(folder, entry.name);
      if (!IsPortableName(entry.name)) {
        if (!entry.is_folder && !is_hidden)
          error = fmt::format("cannot embed file {}: invalid name {}", name, entry.name);
      } else if (entry.is_folder) {
        if (!IsModule(name)) AddTree(name);
      } else if (!entry.is_link && files_.IsFile(JoinPath(root_, name))) {
        found.push_back(name);
      }
    }
  }

  const LoadSettings& settings_;
  const SourceFiles& files_;
  const std::string& root_;
  bool includes_hidden_;
};

// Empty if the pattern is malformed.
std::vector<std::string> ElementsOf(std::string_view pattern) {
  if (pattern.ends_with('/')) return {};
  std::vector<std::string> elements;
  while (!pattern.empty()) {
    const std::string& element = elements.emplace_back(ForFnmatch(CutAt(pattern, "/")));
    if (element.empty() || element == "." || element == "..") return {};
  }
  return elements;
}

}  // namespace

std::string FindEmbeddedFiles(const LoadSettings& settings, const std::string& folder, types::Embed& embed) {
  std::set<std::string> names;
  for (const std::string& written : embed.patterns) {
    std::string_view pattern = written;
    Matcher matcher(settings, folder, CutPrefix(pattern, "all:"));
    if (std::vector<std::string> elements = ElementsOf(pattern); elements.empty()) {
      matcher.error = "invalid pattern syntax";
    } else {
      matcher.Match("", elements, "");
    }
    if (matcher.error.empty() && matcher.found.empty()) matcher.error = "no matching files found";
    if (!matcher.error.empty()) return fmt::format("pattern {}: {}", written, matcher.error);
    names.insert(matcher.found.begin(), matcher.found.end());
  }
  for (const std::string& name : names) {
    std::optional<std::string> bytes = settings.files.Read(JoinPath(folder, name));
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
