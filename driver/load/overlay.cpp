#include "driver/load/overlay.h"

#include <algorithm>

#include "driver/load/tools.h"
#include "runtime/embedded.h"
#include "support/files.h"
#include "support/permanent.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// The description's constants, and structs with a field for each argument register of the build's level.
std::string_view TargetSource(const LoadSettings& settings) {
  const ssa::Target& target = *settings.target;
  std::string source = fmt::format("{}\nconst positionIndependent = {}\n", target.runtime_source,
                                   settings.is_position_independent);
  auto add_struct = [&](std::string_view name, int count, std::string_view type) {
    source += fmt::format("\ntype {} struct {{\n", name);
    for (int index = 0; index < count; ++index) source += fmt::format("\tr{} {}\n", index, type);
    source += "}\n";
  };
  add_struct("intRegs", target.int_arg_registers, "uintptr");
  add_struct("floatRegs", target.float_arg_registers, "float64");
  return PermanentText(source);
}

}  // namespace

Expected<Overlay> Overlay::Read(const LoadSettings& settings) {
  Overlay overlay;
  overlay.goroot_source_ = settings.goroot + "/src";
  overlay.list_of_system_ = fmt::format("overlay/{}_overlay.txt", settings.target->goos);
  overlay.is_external_ = !settings.runtime_folder.empty();
  GORAL_TRY(overlay.AddAll(settings));
  return overlay;
}

Expected<void> Overlay::AddAll(const LoadSettings& settings) {
  const ssa::Target& target = *settings.target;
  const std::string& folder = settings.runtime_folder;
  std::string rules = fmt::format("rules/{}/", target.folder);
  packages_["runtime"].replaces_all = packages_["runtime"].is_assembled = true;
  if (!target.runtime_source.empty())
    GORAL_TRY(Add("core/target.go", "goral/" + rules + "target.go", TargetSource(settings)));
  if (is_external_) {
    if (!IsFolder(folder + "/core"))
      return Error("GORAL_RUNTIME_DIR is {}, which has no folder named core", folder);
    if (!IsFolder(JoinPath(folder, "../rules")))
      return Error("GORAL_RUNTIME_DIR is {}, which has no folder named rules beside it", folder);
    for (const std::string& root : {folder, JoinPath(folder, "../" + rules)}) {
      GORAL_TRY(AddFolder(root, "core"));
      GORAL_TRY(AddFolder(root, "overlay"));
    }
    return {};
  }
  std::vector<std::string> roots = {"runtime/", rules};
  if (std::ranges::count(settings.tags, kToolTag) > 0) roots.emplace_back("driver/tools/");
  for (const std::string& root : roots) {
    for (const EmbeddedFile& file : EmbeddedFiles()) {
      std::string_view name = file.path;
      if (CutPrefix(name, root)) GORAL_TRY(Add(name, fmt::format("goral/src/{}", file.path), file.text));
    }
  }
  return {};
}

Expected<void> Overlay::AddFolder(const std::string& root, const std::string& name) {
  for (const FolderEntry& entry : ListFolder(JoinPath(root, name))) {
    std::string inner = JoinPath(name, entry.name);
    std::string path = JoinPath(root, inner);
    GORAL_TRY(entry.is_folder ? AddFolder(root, inner)
                              : Add(inner, path, PermanentText(ReadFile(path).value_or(""))));
  }
  return {};
}

Expected<void> Overlay::Add(std::string_view name, const std::string& path, std::string_view text) {
  if (name == "overlay/overlay.txt" || name == list_of_system_) return ReadList(path, text);
  if (!name.ends_with(".go") && !name.ends_with(".s") && !name.ends_with(".c") && !name.ends_with(".h"))
    return {};
  PackageOverlay& package = packages_[CutPrefix(name, "overlay/") ? ParentPath(name) : "runtime"];
  // A target's file takes the place of the common one.
  if (!package.hidden.emplace(BaseName(name)).second)
    std::erase_if(package.added,
                  [&](const PackageOverlay::File& file) { return BaseName(file.path) == BaseName(name); });
  package.added.push_back({path, text});
  return {};
}

Expected<void> Overlay::ReadList(const std::string& path, std::string_view text) {
  for (std::string_view line : Split(text, "\n")) {
    std::vector<std::string_view> words = Split(CutAt(line, "#"));
    if (words.empty()) continue;
    if (words.size() == 3 && words[0] == "wrap") {
      GORAL_TRY(Wrap(std::string(words[1]), words[2]));
      continue;
    }
    if (words.size() == 2 && (words[0] == "assemble" || words[0] == "replace")) {
      if (!IsFolder(JoinPath(goroot_source_, words[1])))
        return Error("{}: {} has no {}", path, goroot_source_, words[1]);
      PackageOverlay& package = packages_[std::string(words[1])];
      (words[0] == "assemble" ? package.is_assembled : package.replaces_all) = true;
      continue;
    }
    if (words.size() != 2 || (words[0] != "hide" && words[0] != "force")) {
      return Error("{}: a line that starts with {} is neither `hide FILE` nor `force FILE`", path, words[0]);
    }
    if (!IsFile(JoinPath(goroot_source_, words[1]))) {
      if (words[1].ends_with("_test.go")) continue;  // A tree may come without its tests.
      return Error("{}: {} has no {}", path, goroot_source_, words[1]);
    }
    PackageOverlay& package = packages_[ParentPath(words[1])];
    (words[0] == "hide" ? package.hidden : package.forced).emplace(BaseName(words[1]));
  }
  return {};
}

// Renames a function or method of GOROOT's, so that one of the overlay can take its place and call it.
Expected<void> Overlay::Wrap(const std::string& file, std::string_view function) {
  std::string path = JoinPath(goroot_source_, file);
  const std::vector<PackageOverlay::File>& added = packages_[ParentPath(file)].added;
  auto earlier = std::ranges::find(added, path, &PackageOverlay::File::path);
  std::string text = earlier != added.end() ? std::string(earlier->text) : ReadFile(path).value_or("");
  for (std::string_view line : Split(text, "\n")) {
    if (!CutPrefix(line, "func ")) continue;
    if (line.starts_with('(')) CutAt(line, ") ");
    if (!line.starts_with(fmt::format("{}(", function))) continue;
    text.replace(line.data() - text.data(), 1, fmt::format("stock{:c}", std::toupper(function[0])));
    return Add("overlay/" + file, path, PermanentText(text));
  }
  return Error("{} has no function {}, which Goral relies on", path, function);
}

const PackageOverlay* Overlay::Find(std::string_view import_path) const {
  auto found = packages_.find(import_path);
  return found == packages_.end() ? nullptr : &found->second;
}

}  // namespace goral::driver
