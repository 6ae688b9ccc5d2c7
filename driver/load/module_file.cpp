#include "driver/load/module_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/syntax/unicode.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

using Words = std::vector<std::string>;

Words SplitLine(std::string_view line) {
  Words words;
  while (!(line = Trim(line)).empty() && !line.starts_with("//")) {
    if (line[0] == '"' || line[0] == '`') {
      std::string_view quote = line.substr(0, 1);
      line.remove_prefix(1);
      words.emplace_back(CutAt(line, quote));
    } else {
      size_t size =
          std::max<size_t>(std::min({line.find_first_of(" \t()"), line.find("//"), line.size()}), 1);
      words.emplace_back(line.substr(0, size));
      line.remove_prefix(size);
    }
  }
  return words;
}

bool IsFolderPath(std::string_view path) {
  return path == "." || path == ".." || path.starts_with("./") || path.starts_with("../") ||
         path.starts_with('/');
}

bool AddReplacement(ModuleFile& file, const Words& args, const std::string& folder) {
  size_t arrow = std::ranges::find(args, "=>") - args.begin();
  if (arrow < 1 || arrow > 2 || args.size() < arrow + 2 || args.size() > arrow + 3) return false;
  const std::string& written = args[arrow + 1];
  bool is_folder = args.size() == arrow + 2;
  if (is_folder != IsFolderPath(written)) return false;
  file.replacements.push_back(
      {{args[0], arrow == 2 ? args[1] : ""},
       {is_folder ? JoinPath(folder, written) : written, is_folder ? "" : args.back()},
       written});
  return true;
}

// Returns what is wrong with the directive, if anything.
std::string Apply(ModuleFile& file, const std::string& verb, const Words& args, const std::string& folder,
                  bool strict) {
  if (verb == "module") {
    if (args.size() != 1) return "usage: module module/path";
    file.module = args[0];
  } else if (verb == "go") {
    if (args.size() != 1 || !args[0].starts_with("1.")) return "invalid go version: must match format 1.23.0";
    file.go = args[0];
  } else if (verb == "require" || verb == "exclude") {
    if (args.size() != 2 || !args[1].starts_with('v'))
      return fmt::format("usage: {} module/path v1.2.3", verb);
    (verb == "require" ? file.requirements : file.exclusions).push_back({args[0], args[1]});
  } else if (verb == "replace") {
    if (AddReplacement(file, args, folder) || !strict) return "";
    return "usage: replace module/path [v1.2.3] => other/module v1.4, or => ../local/directory";
  } else if (verb == "godebug") {
    if (args.size() != 1 || args[0].find('=') == std::string::npos) return "usage: godebug key=value";
    file.debug_settings.push_back(args[0]);
  } else if (verb == "use" || verb == "ignore") {
    if (args.size() != 1) return fmt::format("usage: {} local/dir", verb);
    verb == "use" ? file.uses.push_back(JoinPath(folder, args[0])) : file.ignored.push_back(args[0]);
  } else if (strict && verb != "toolchain" && verb != "retract" && verb != "tool") {
    return "unknown directive: " + verb;
  }
  return "";
}

bool IsNumber(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Numbers compare by value, and come before words.
bool IdentifiersLess(std::string_view a, std::string_view b) {
  auto key = [](std::string_view part) { return std::pair(IsNumber(part) ? part.size() : SIZE_MAX, part); };
  return std::ranges::lexicographical_compare(Split(a, "."), Split(b, "."), {}, key, key);
}

}  // namespace

int ModuleFile::language_version() const {
  constexpr int kWithoutGoLine = 16;
  return go.empty() ? kWithoutGoLine : std::max(LeadingNumber(std::string_view(go).substr(2)), 1);
}

ModuleFile ParseModuleFile(const std::string& path, std::string_view text, bool strict) {
  ModuleFile file;
  std::string folder = ParentPath(path);
  std::string block;
  CutPrefix(text, syntax::kByteOrderMark);
  for (int line = 1; !text.empty() && file.error.empty(); ++line) {
    Words words = SplitLine(CutAt(text, "\n"));
    if (words.empty()) continue;
    if (words.back() == ")") {
      block.clear();
    } else if (words.back() == "(" && block.empty()) {
      block = words[0];
    } else {
      std::string verb = block.empty() ? words[0] : block;
      if (block.empty()) words.erase(words.begin());
      std::string problem = Apply(file, verb, words, folder, strict);
      if (!problem.empty()) file.error = fmt::format("{}:{}: {}", path, line, problem);
    }
  }
  if (!block.empty() && file.error.empty())
    file.error = fmt::format("{}: the {} block is not closed", path, block);
  return file;
}

bool VersionLess(std::string_view a, std::string_view b) {
  a = CutAt(a, "+");
  b = CutAt(b, "+");
  std::string_view a_release = CutAt(a, "-").substr(1);
  std::string_view b_release = CutAt(b, "-").substr(1);
  if (a_release != b_release) return IdentifiersLess(a_release, b_release);
  return !a.empty() && (b.empty() || IdentifiersLess(a, b));
}

std::string EscapeCase(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    bool is_upper = c >= 'A' && c <= 'Z';
    if (is_upper) escaped += '!';
    escaped += is_upper ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return escaped;
}

}  // namespace goral::driver
