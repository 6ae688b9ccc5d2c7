// The main modules of a build, and the version of each other module that it uses.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "driver/load/module_file.h"
#include "driver/load/settings.h"

namespace goral::driver {

struct Module {
  std::string path;
  std::string version;  // Empty for a main module.
  std::string folder;   // It may be absent from the module cache.
  // Of a dependency, these two are known only after Modules::Prepare.
  mutable std::string go;
  mutable int language_version = 0;
  bool is_main = false;
  const Replacement* replacement = nullptr;
  std::vector<std::string> ignored;  // Folders that patterns skip.
};

// The nearest file of this name in the folder or above it, or the empty string.
std::string FindAbove(std::string folder, std::string_view name);

// Ends the command if a go.mod or go.work is malformed.
class Modules {
 public:
  explicit Modules(const LoadSettings& settings);

  // False in GOPATH mode.
  bool enabled() const { return enabled_; }
  // The main modules come first.
  const std::deque<Module>& all() const { return modules_; }
  // Each is empty if there is none.
  const std::string& mod_file() const { return mod_file_; }
  const std::string& work_file() const { return work_file_; }
  const std::string& vendor_folder() const { return vendor_folder_; }
  // The go.work file, or else the main module's go.mod.
  const ModuleFile& top() const { return top_; }
  // The hash that go.sum records for a module, or the empty string.
  std::string Sum(const ModuleVersion& module) const;
  // Makes the module's source ready for use, by downloading it if need be. Returns a message if that fails.
  std::string Prepare(const Module& module) const;

 private:
  ModuleFile AddMain(const std::string& folder);
  void ReadVendorList();
  const Replacement* ReplacementOf(const ModuleVersion& module) const;
  Module Locate(const ModuleVersion& module) const;
  // What a dependency's go.mod says.
  ModuleFile FileOf(const ModuleVersion& module) const;
  void SelectVersions();
  std::string DownloadPath(const ModuleVersion& module, std::string_view suffix) const;
  // Each returns a message if it fails. The first fetches the whole module, or only its go.mod.
  std::string Download(const ModuleVersion& module, bool whole) const;
  std::string ReadGoVersion(const Module& module) const;

  const LoadSettings& settings_;
  bool enabled_ = true;
  std::string mod_file_;
  std::string work_file_;
  std::string vendor_folder_;
  ModuleFile top_;
  std::vector<ModuleVersion> roots_;
  std::vector<ModuleVersion> exclusions_;
  std::vector<Replacement> replacements_;  // The first that fits applies.
  bool lists_all_dependencies_ = true;
  std::deque<Module> modules_;
  mutable std::mutex mutex_;
  mutable std::map<const Module*, std::string> prepared_;
};

}  // namespace goral::driver
