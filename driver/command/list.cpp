// goral list.
#include <algorithm>
#include <set>
#include <variant>

#include "driver/command/build_flags.h"
#include "driver/command/json.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "driver/load/loader.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

using Strings = std::vector<std::string>;
// The fields of a package or module, under the go command's names.
using Record = std::vector<std::pair<std::string, std::variant<std::string, bool, Strings>>>;

Strings FileNames(const std::vector<GoFile>& files) {
  Strings names;
  names.reserve(files.size());
  for (const GoFile& file : files) names.emplace_back(BaseName(file.path));
  return names;
}

void AddDependencies(const LoadedPackage& loaded, std::set<std::string>& paths) {
  for (const LoadedPackage* imported : loaded.imports) {
    if (paths.insert(imported->site.import_path).second) AddDependencies(*imported, paths);
  }
}

Record Describe(const Module& module) {
  return {{"Path", module.path},
          {"Version", module.version},
          {"Main", module.is_main},
          {"Dir", module.folder},
          {"GoVersion", module.go}};
}

Record Describe(const SourceTree& tree, const LoadedPackage& loaded) {
  const Site& site = loaded.site;
  Contents contents = tree.Read(site, true);
  Strings imports;
  for (const LoadedPackage* imported : loaded.imports) imports.push_back(imported->site.import_path);
  std::set<std::string> dependencies;
  AddDependencies(loaded, dependencies);
  return {{"Dir", site.folder},
          {"ImportPath", site.import_path},
          {"Name", contents.name},
          {"Goroot", site.in_goroot},
          {"Standard", site.in_goroot},
          {"DepOnly", !loaded.is_named},
          {"GoFiles", FileNames(contents.files)},
          {"IgnoredGoFiles", contents.excluded},
          {"Imports", imports},
          {"Deps", Strings(dependencies.begin(), dependencies.end())},
          {"TestGoFiles", FileNames(contents.tests)},
          {"XTestGoFiles", FileNames(contents.external_tests)}};
}

// Leaves out what is empty or false.
JsonObject ToJson(const Record& record) {
  JsonObject object;
  for (const auto& [key, value] : record) {
    if (const auto* text = std::get_if<std::string>(&value); text && !text->empty())
      object.String(key, *text);
    if (const auto* flag = std::get_if<bool>(&value); flag && *flag) object.Literal(key, "true");
    if (const auto* list = std::get_if<Strings>(&value); list && !list->empty()) object.List(key, *list);
  }
  return object;
}

std::string Expand(std::string_view format, const Record& record) {
  std::string text;
  while (!format.empty()) {
    text += CutAt(format, "{{");
    if (format.empty()) break;
    std::string_view action = CutAt(format, "}}");
    Arguments words = SplitQuoted(action).value_or(Arguments());
    bool joins = words.size() == 3 && words[0] == "join";
    auto field = std::ranges::find_if(record, [&](const auto& each) {
      return (joins || words.size() == 1) && words[joins ? 1 : 0] == "." + each.first;
    });
    if (field == record.end())
      Fatal("-f: cannot expand {{{{{}}}}}; see 'goral help list', or use -json", action);
    if (const auto* value = std::get_if<std::string>(&field->second)) text += *value;
    if (const auto* flag = std::get_if<bool>(&field->second)) text += *flag ? "true" : "false";
    if (const auto* list = std::get_if<Strings>(&field->second)) {
      text += joins ? Join(*list, words[2] == "\\n" ? "\n" : words[2]) : "[" + Join(*list, " ") + "]";
    }
  }
  return text;
}

void PrintLine(const std::string& text) {
  if (!text.empty()) fmt::print("{}\n", text);
}

int ListModules(const Modules& modules, const Arguments& patterns, bool as_json, const std::string& format) {
  if (modules.all().empty()) Fatal("go.mod file not found in current directory or any parent directory");
  for (const Module& module : modules.all()) {
    auto matches = [&](const std::string& pattern) {
      return pattern == "all" || MatchesPattern(pattern, module.path);
    };
    if (patterns.empty() ? !module.is_main : std::ranges::none_of(patterns, matches)) continue;
    std::string line = module.path + " " + module.version;
    if (module.replacement)
      line += " => " + module.replacement->written + " " + module.replacement->with.version;
    PrintLine(as_json          ? ToJson(Describe(module)).Indented()
              : format.empty() ? std::string(Trim(line))
                               : Expand(format, Describe(module)));
  }
  return 0;
}

}  // namespace

int ListVerb(const Arguments& arguments) {
  Flags flags("list");
  BuildFlags build(flags);
  bool as_json = false;
  bool with_dependencies = false;
  bool of_modules = false;
  std::string format;
  flags.Bool("json", as_json);
  flags.Bool("deps", with_dependencies);
  flags.Bool("m", of_modules);
  flags.String("f", format);
  Arguments patterns = flags.Parse(arguments);
  LoadSettings settings = build.Settings();
  SourceTree tree(settings);
  if (of_modules) return ListModules(tree.modules(), patterns, as_json, format);

  Loader loader(tree, build.threads);
  std::vector<LoadedPackage*> packages;
  for (const Site& site : tree.Match(patterns)) packages.push_back(&loader.Add(site));
  if (!loader.Load()) return 1;
  for (const LoadedPackage* loaded : with_dependencies ? loader.packages() : packages) {
    if (as_json) {
      JsonObject object = ToJson(Describe(tree, *loaded));
      if (loaded->site.module) object.Object("Module", ToJson(Describe(*loaded->site.module)));
      PrintLine(object.Indented());
    } else {
      PrintLine(format.empty() ? loaded->site.import_path : Expand(format, Describe(tree, *loaded)));
    }
  }
  return 0;
}

}  // namespace goral::driver
