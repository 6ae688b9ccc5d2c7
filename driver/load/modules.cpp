#include "driver/load/modules.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "driver/load/fatal.h"
#include "frontend/types/program.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// From this version on, a go.mod lists every module that its packages need.
constexpr int kFirstCompleteVersion = 17;

ModuleFile ReadMainFile(const std::string& path) {
  std::optional<std::string> text = ReadFile(path);
  if (!text) Fatal("cannot read {}: {}", path, std::strerror(errno));
  ModuleFile file = ParseModuleFile(path, *text, true);
  if (!file.error.empty()) Fatal("errors parsing {}:\n{}", BaseName(path), file.error);
  if (file.language_version() > types::kLanguageVersion) {
    Fatal("{} requires go >= {}, but Goral compiles Go 1.{}", path, file.go, types::kLanguageVersion);
  }
  return file;
}

template <typename T>
void Append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

std::string FindAbove(std::string folder, std::string_view name) {
  for (; !folder.empty(); folder = ParentPath(folder)) {
    if (std::string path = JoinPath(folder, name); IsFile(path)) return path;
  }
  return "";
}

Modules::Modules(const LoadSettings& settings) : settings_(settings) {
  if (settings.go111module != "off") mod_file_ = FindAbove(settings.current_folder, "go.mod");
  enabled_ = settings.go111module != "off" && (settings.go111module != "auto" || !mod_file_.empty());
  // The modules of GOROOT are found without their go.mod.
  if (!enabled_ || IsWithin(mod_file_, settings.goroot + "/src")) return;
  if (settings.gowork != "off") {
    work_file_ = settings.gowork.empty() ? FindAbove(settings.current_folder, "go.work") : settings.gowork;
  }
  if (!work_file_.empty()) {
    top_ = ReadMainFile(work_file_);
    replacements_ = top_.replacements;
    for (const std::string& folder : top_.uses) AddMain(folder);
  } else if (!mod_file_.empty()) {
    top_ = AddMain(ParentPath(mod_file_));
  } else {
    return;
  }
  std::string vendor = JoinPath(ParentPath(work_file_.empty() ? mod_file_ : work_file_), "vendor");
  if (settings.mod == "vendor" ||
      (settings.mod.empty() && top_.language_version() >= 14 && IsFolder(vendor))) {
    vendor_folder_ = vendor;
    ReadVendorList();
  } else {
    SelectVersions();
  }
}

ModuleFile Modules::AddMain(const std::string& folder) {
  ModuleFile file = ReadMainFile(JoinPath(folder, "go.mod"));
  if (file.module.empty())
    Fatal("{}/go.mod has no module line; add one, such as `module example.com/app`", folder);
  modules_.push_back({.path = file.module,
                      .folder = folder,
                      .go = file.go,
                      .language_version = file.language_version(),
                      .is_main = true,
                      .ignored = file.ignored});
  Append(roots_, file.requirements);
  Append(exclusions_, file.exclusions);
  // A replacement of one version outranks that of all versions.
  std::ranges::stable_partition(file.replacements,
                                [](const Replacement& each) { return !each.old.version.empty(); });
  Append(replacements_, file.replacements);
  lists_all_dependencies_ &= file.language_version() >= kFirstCompleteVersion;
  return file;
}

void Modules::ReadVendorList() {
  std::string list = ReadFile(vendor_folder_ + "/modules.txt").value_or("");
  for (std::string_view line : Split(list, "\n")) {
    std::vector<std::string_view> words = Split(line, " ;\r");
    if (words.size() >= 3 && words[0] == "#" && words[2] != "=>") {
      ModuleVersion module{std::string(words[1]), std::string(words[2])};
      modules_.push_back({.path = module.path,
                          .version = module.version,
                          .folder = JoinPath(vendor_folder_, module.path),
                          .language_version = ModuleFile().language_version(),
                          .replacement = ReplacementOf(module)});
    } else if (words.size() >= 3 && words[0] == "##" && words[words.size() - 2] == "go") {
      modules_.back().go = words.back();
      modules_.back().language_version = ModuleFile{.go = modules_.back().go}.language_version();
    }
  }
  for (const ModuleVersion& root : roots_) {
    auto found = std::ranges::find(modules_, root.path, &Module::path);
    if (!work_file_.empty() || (found != modules_.end() && found->version == root.version)) continue;
    Fatal(
        "inconsistent vendoring in {}:\n\t{}@{} is required in go.mod, but not listed in vendor/modules.txt\n"
        "\tTo ignore the vendor directory, use -mod=mod. To sync it, run: go mod vendor",
        ParentPath(vendor_folder_), root.path, root.version);
  }
}

const Replacement* Modules::ReplacementOf(const ModuleVersion& module) const {
  auto found = std::ranges::find_if(replacements_, [&](const Replacement& each) {
    return each.old.path == module.path && (each.old.version.empty() || each.old.version == module.version);
  });
  return found == replacements_.end() ? nullptr : &*found;
}

Module Modules::Locate(const ModuleVersion& module) const {
  const Replacement* replacement = ReplacementOf(module);
  const auto& [path, version] = replacement ? replacement->with : module;
  return {
      .path = module.path,
      .version = module.version,
      .folder = version.empty() ? path : JoinPath(settings_.module_cache, EscapeCase(path + "@" + version)),
      .replacement = replacement};
}

ModuleFile Modules::FileOf(const ModuleVersion& module) const {
  Module located = Locate(module);
  const ModuleVersion& source = located.replacement ? located.replacement->with : module;
  std::string file = located.folder + "/go.mod";
  if (!source.version.empty() && !IsFolder(located.folder)) {
    file = DownloadPath(source, ".mod");
    if (std::string error = IsFile(file) ? "" : Download(source, false); !error.empty()) Fatal("{}", error);
  }
  ModuleFile parsed = ParseModuleFile(file, ReadFile(file).value_or(""), false);
  if (!parsed.error.empty()) Fatal("{}@{}: {}", module.path, module.version, parsed.error);
  return parsed;
}

// Minimal version selection: each module gets the highest version that any reachable go.mod requires.
void Modules::SelectVersions() {
  std::map<std::string, std::string> selected;
  std::set<ModuleVersion> seen(exclusions_.begin(), exclusions_.end());
  for (std::vector<ModuleVersion> work = roots_; !work.empty();) {
    ModuleVersion module = std::move(work.back());
    work.pop_back();
    if (!seen.insert(module).second) continue;
    std::string& version = selected[module.path];
    if (version.empty() || VersionLess(version, module.version)) version = module.version;
    if (!lists_all_dependencies_) Append(work, FileOf(module).requirements);
  }
  for (const Module& main : modules_) selected.erase(main.path);
  for (const auto& [path, version] : selected) modules_.push_back(Locate({path, version}));
}

std::string Modules::Sum(const ModuleVersion& module) const {
  for (const Module& main : modules_) {
    if (!main.is_main) break;
    std::string sums = "\n" + ReadFile(main.folder + "/go.sum").value_or("");
    std::string_view rest = sums;
    CutAt(rest, fmt::format("\n{} {} ", module.path, module.version));
    if (!rest.empty()) return std::string(Trim(CutAt(rest, "\n")));
  }
  return "";
}

}  // namespace goral::driver
