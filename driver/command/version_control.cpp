// Git is asked directly, since most builds are in a git repository. All else is left to the go command.
#include "driver/command/version_control.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "driver/load/process.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

std::string Spelled(std::time_t time, const char* format) {
  std::tm parts{};
  gmtime_r(&time, &parts);
  char text[64];
  return {text, std::strftime(text, sizeof text, format, &parts)};
}

// As for the go command, the file .git of a worktree or a submodule does not count.
std::string RepositoryOf(std::string folder) {
  while (!folder.empty() && !IsFolder(JoinPath(folder, ".git"))) folder = ParentPath(folder);
  return folder;
}

bool HasOtherSystem(std::string folder) {
  for (; !folder.empty(); folder = ParentPath(folder)) {
    for (const char* name : {".hg", ".bzr", ".svn", ".fslckout", "_FOSSIL_"}) {
      if (access(JoinPath(folder, name).c_str(), F_OK) == 0) return true;
    }
  }
  return false;
}

Expected<std::optional<Checkout>> AskGo(const SourceTree& tree, const Site& main, bool is_required) {
  Checkout checkout{.system = ""};
  for (const Record& record : GORAL_TRY(AskAboutCheckout(tree.settings(), main.import_path, is_required))) {
    if (record[0] == "vcs") checkout.system = record[1];
    if (record[0] == "vcs.revision") checkout.revision = record[1];
    if (record[0] == "vcs.time") checkout.time = record[1];
    if (record[0] == "vcs.modified") checkout.is_modified = record[1] == "true";
    if (record[0] == "version") checkout.version = record[1];
  }
  return checkout.system.empty() ? std::nullopt : std::optional(checkout);
}

// Numbers compare by value, and come before words.
bool IdentifiersLess(std::string_view a, std::string_view b) {
  auto key = [](std::string_view part) {
    return std::pair(part.find_first_not_of("0123456789") == std::string_view::npos ? part.size() : SIZE_MAX,
                     part);
  };
  return std::ranges::lexicographical_compare(Split(a, "."), Split(b, "."), {}, key, key);
}

// Orders canonical versions such as v1.2.3-rc.1.
bool VersionLess(std::string_view a, std::string_view b) {
  std::string_view a_release = CutAt(a, "-").substr(1);
  std::string_view b_release = CutAt(b, "-").substr(1);
  if (a_release != b_release) return IdentifiersLess(a_release, b_release);
  return !a.empty() && (b.empty() || IdentifiersLess(a, b));
}

class Git {
 public:
  Git(Context& context, std::string program, std::string root)
      : context_(context), program_(std::move(program)), root_(std::move(root)) {}

  Expected<std::optional<std::string>> Ask(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {program_, "--no-optional-locks", "-c", "log.showsignature=false"});
    return context_.OutputOf({arguments, root_});
  }

  // The highest of the module's versions among the tags that `filter` selects.
  Expected<std::string> HighestVersion(const std::string& filter, const Module& module,
                                       std::string_view major) const {
    std::string prefix(PathBelow(module.folder, root_));
    if (!major.empty() && BaseName(prefix) == major) prefix = ParentPath(prefix);
    if (!prefix.empty()) prefix += '/';
    std::string tags = GORAL_TRY(Ask({"tag", filter})).value_or("");
    std::string highest;
    for (std::string_view tag : Split(tags, "\n")) {
      if (!CutPrefix(tag, prefix) || !IsCanonicalVersion(tag)) continue;
      std::string_view own_major = tag.substr(0, tag.find('.'));
      bool fits = major.empty() ? own_major == "v0" || own_major == "v1" : own_major == major;
      if (fits && (highest.empty() || VersionLess(highest, tag))) highest = tag;
    }
    return highest;
  }

 private:
  static bool IsNumber(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos &&
           (text.size() == 1 || text[0] != '0');
  }

  static bool IsCanonicalVersion(std::string_view tag) {
    return CutPrefix(tag, "v") && IsNumber(CutAt(tag, ".")) && IsNumber(CutAt(tag, ".")) &&
           IsNumber(CutAt(tag, "-")) && tag.find('+') == std::string_view::npos;
  }

  Context& context_;
  std::string program_;
  std::string root_;
};

// The v2 of example.com/m/v2.
std::string_view MajorOf(const Module& module) {
  std::string_view last = BaseName(module.path);
  return last.starts_with('v') && LeadingNumber(last.substr(1)) >= 2 &&
                 last.find_first_not_of("0123456789", 1) == std::string_view::npos
             ? last
             : "";
}

// What a pseudo-version starts with, so that it sorts just above `base`.
std::string Successor(const std::string& base, std::string_view major) {
  if (base.empty()) return fmt::format("{}.0.0-", major.empty() ? "v0" : major);
  if (base.find('-') != std::string::npos) return base + ".0.";
  size_t patch = base.rfind('.') + 1;
  return fmt::format("{}{}-0.", base.substr(0, patch), LeadingNumber(base.substr(patch)) + 1);
}

}  // namespace

Expected<std::optional<Checkout>> FindCheckout(const SourceTree& tree, const Site& main, bool is_required) {
  if (main.in_goroot || main.module == nullptr || !main.module->is_main() || !main.listed_files.empty())
    return {std::nullopt};
  std::string root = RepositoryOf(tree.settings().current_folder);
  if (HasOtherSystem(tree.settings().current_folder) || HasOtherSystem(main.folder))
    return AskGo(tree, main, is_required);
  if (root.empty()) return {std::nullopt};
  std::string program = FindProgram("git");
  if (program.empty() || RepositoryOf(main.folder) != root || RepositoryOf(main.module->folder) != root)
    return is_required ? AskGo(tree, main, true) : std::optional<Checkout>();
  Git git(tree.context(), program, root);
  std::optional<std::string> changes = GORAL_TRY(git.Ask({"status", "--porcelain"}));
  if (!changes) return AskGo(tree, main, is_required);
  Checkout checkout{.is_modified = !changes->empty()};
  std::optional<std::string> commit = GORAL_TRY(git.Ask({"log", "-1", "--format=%H:%ct:%D"}));
  if (!commit) return {checkout};

  std::string_view fields = *commit;
  checkout.revision = CutAt(fields, ":");
  std::time_t time = std::strtoll(std::string(CutAt(fields, ":")).c_str(), nullptr, 10);
  checkout.time = Spelled(time, "%Y-%m-%dT%H:%M:%SZ");
  if (!IsFile(root + "/go.mod")) return {checkout};
  std::string_view major = MajorOf(*main.module);
  if (fields.find("tag: ") != std::string_view::npos)
    checkout.version = GORAL_TRY(git.HighestVersion("--points-at=HEAD", *main.module, major));
  if (checkout.version.empty()) {
    checkout.version = fmt::format(
        "{}{}-{:.12}", Successor(GORAL_TRY(git.HighestVersion("--merged=HEAD", *main.module, major)), major),
        Spelled(time, "%Y%m%d%H%M%S"), checkout.revision);
  }
  if (checkout.is_modified) checkout.version += "+dirty";
  return {checkout};
}

}  // namespace goral::driver
