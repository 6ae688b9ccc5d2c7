#include "driver/command/build_info.h"

#include <algorithm>
#include <set>

#include "driver/command/environment.h"
#include "driver/load/fatal.h"
#include "frontend/syntax/literal.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// The text after `key` in a line of GOROOT's table of settings, without its quotes.
std::string_view FieldOf(std::string_view line, std::string_view key) {
  CutAt(line, key);
  return CutAt(line, CutPrefix(line, "\"") ? "\"" : ",");
}

// A program keeps the behaviour of the Go version that it names, unless it says otherwise.
std::string DefaultGodebug(const SourceTree& tree, const Loader& loader, const LoadedPackage& main) {
  auto refuse = [&](const std::string& problem) {
    if (loader.GoRefuses()) Exit(1);
    Fatal("{}: invalid //go:debug: {}", main.site.import_path, problem);
  };
  constexpr int kOldestVersion = 20;
  const Modules& modules = tree.modules();
  int version = modules.language_version();
  // Outside any module, a command that is named with a version follows its own.
  if (version == 0) version = main.site.module ? main.site.module->language_version : types::kLanguageVersion;
  if (!modules.enabled() && !main.site.in_goroot) version = kOldestVersion;
  std::string table;
  if (version < types::kLanguageVersion || !modules.debug_settings().empty() ||
      !main.contents.debug_settings.empty())
    table = ReadFile(tree.settings().goroot + "/src/internal/godebugs/table.go").value_or("");
  std::map<std::string, std::string> settings;
  for (const std::vector<std::string>* list : {&modules.debug_settings(), &main.contents.debug_settings}) {
    bool is_directive = list == &main.contents.debug_settings;
    std::set<std::string> seen;
    for (std::string_view setting : *list) {
      if (setting.find('=') == std::string_view::npos ||
          setting.find_first_of(" \t,") != std::string_view::npos)
        refuse("missing key=value, without spaces or commas");
      std::string key(CutAt(setting, "="));
      if (key != "default" && table.find(fmt::format("{{Name: \"{}\"", key)) == std::string::npos)
        refuse("unknown setting " + key);
      // A package's tests may override it.
      if (!seen.insert(key).second && is_directive && !main.is_test_main) refuse("repeated setting " + key);
      if (key != "default") {
        settings[key] = setting;
      } else if (CutPrefix(setting, "go1.")) {
        version = LeadingNumber(setting);
      }
    }
  }
  if (version < types::kLanguageVersion) {
    for (std::string_view line : Split(table, "\n")) {
      if (Trim(line).starts_with("{Name:") &&
          LeadingNumber(FieldOf(line, "Changed: ")) > std::max(version, kOldestVersion)) {
        settings.emplace(FieldOf(line, "Name: "), FieldOf(line, "Old: "));
      }
    }
  }
  std::vector<std::string> pairs;
  pairs.reserve(settings.size());
  for (const auto& [key, value] : settings) pairs.push_back(fmt::format("{}={}", key, value));
  return Join(pairs, ",");
}

std::string ModuleLines(std::string_view word, const Module& module, std::string_view version) {
  auto shown = [](std::string_view text) { return text.empty() ? "(devel)" : text; };
  std::string text = fmt::format("{}\t{}\t{}", word, module.path, shown(version));
  if (module.replacement_path.empty()) return fmt::format("{}\t{}\n", text, module.sum);
  return fmt::format("{}\n=>\t{}\t{}\t{}\n\n", text, module.replacement_path,
                     shown(module.replacement_version), module.sum);
}

// In the format that debug.ParseBuildInfo reads.
std::string BuildInfo(const SourceTree& tree, const BuildFlags& flags, const Loader& loader,
                      const LoadedPackage& main, const std::string& godebug,
                      const std::optional<Checkout>& checkout) {
  std::string text = fmt::format("path\t{}\n", main.site.import_path);
  const Module* own = main.site.listed_files.empty() ? main.site.module : nullptr;
  if (own) text += ModuleLines("mod", *own, checkout ? checkout->version : own->version);
  std::map<std::string_view, const Module*> dependencies;
  for (const LoadedPackage* loaded : loader.packages()) {
    const Module* module = loaded->site.module;
    if (module && module != own && loaded != &main) dependencies[module->path] = module;
  }
  for (const auto& [path, module] : dependencies) text += ModuleLines("dep", *module, module->version);
  auto add = [&](std::string_view key, std::string_view value) {
    bool is_plain = value.find_first_of(" \t\r\n\"`") == std::string_view::npos;
    text += fmt::format("build\t{}={}\n", key, is_plain ? std::string(value) : syntax::Quote(value));
  };
  add("-buildmode", flags.build_mode);
  add("-compiler", "gc");
  for (const auto& [key, value] : flags.recorded) {
    if (key != "-ldflags" || !flags.trim_paths) add(key, value);
  }
  if (std::string profile = ProfilePath(flags, &main); !profile.empty())
    add("-pgo", flags.trim_paths ? std::string(BaseName(profile)) : RealPath(profile));
  if (flags.trim_paths) add("-trimpath", "true");
  if (!godebug.empty()) add("DefaultGODEBUG", godebug);
  add("CGO_ENABLED", "0");
  const ssa::Target& target = *tree.settings().target;
  add("GOARCH", target.goarch);
  add("GOOS", target.goos);
  if (!target.levels.empty()) add(target.level_variable, target.level);
  if (!checkout) return text;
  add("vcs", checkout->system);
  if (!checkout->revision.empty()) add("vcs.revision", checkout->revision);
  if (!checkout->time.empty()) add("vcs.time", checkout->time);
  add("vcs.modified", checkout->is_modified ? "true" : "false");
  return text;
}

}  // namespace

std::string ProfilePath(const BuildFlags& flags, const LoadedPackage* main) {
  if (flags.profile != "auto") return flags.profile == "off" ? "" : flags.profile;
  std::string path = main != nullptr ? JoinPath(main->site.folder, "default.pgo") : "";
  return IsFile(path) ? path : "";
}

std::map<std::string, std::string, std::less<>> LinkedStrings(const SourceTree& tree, const BuildFlags& flags,
                                                              const Loader& loader, const LoadedPackage& main,
                                                              const std::optional<Checkout>& checkout) {
  // debug.ReadBuildInfo drops this many bytes from each end.
  const std::string frame(16, '\n');
  std::string godebug = DefaultGodebug(tree, loader, main);
  std::map<std::string, std::string, std::less<>> strings = flags.strings;
  strings.emplace("runtime.buildVersion", GoVersion(tree.settings().goroot));
  strings.emplace("runtime.defaultGOROOT", flags.trim_paths ? "" : tree.settings().goroot);
  strings.emplace("runtime.buildMode", flags.build_mode);
  strings.emplace("runtime.godebugDefault", godebug);
  strings.emplace("runtime.modinfo", frame + BuildInfo(tree, flags, loader, main, godebug, checkout) + frame);
  if (main.is_test_main) strings.emplace("testing.testBinary", "1");
  return strings;
}

}  // namespace goral::driver
