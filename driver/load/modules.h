// The modules of a build, and the packages that they provide.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/load/module_query.h"
#include "driver/load/settings.h"

namespace goral::driver {

struct Module {
  std::string path;
  std::string version;  // Empty for a main module.
  std::string folder;
  int language_version = 0;
  std::string sum;                  // Of its replacement, if it has one.
  std::string replacement_path;     // Empty if it has none.
  std::string replacement_version;  // Empty for a folder.

  bool is_main() const { return version.empty(); }
  // Whether the user has it in a folder of their own.
  bool IsLocal() const { return is_main() || (!replacement_path.empty() && replacement_version.empty()); }
};

// The nearest file of this name in the folder or above it, or the empty string.
std::string FindAbove(std::string folder, std::string_view name);

// All that takes knowledge of modules is the go command's answer. It is not asked in GOPATH mode, in GOROOT,
// or about a module that has nothing but a name and a language version.
class Modules {
 public:
  struct Package {
    std::string folder;
    const Module* module = nullptr;
    std::string error;  // Why no module provides it.
  };

  explicit Modules(const LoadSettings& settings);

  // Comes before all else, and only once. The arguments name the packages of the command.
  Expected<void> Resolve(const std::vector<std::string>& arguments);

  // False in GOPATH mode.
  bool enabled() const { return enabled_; }
  // The main modules come first.
  const std::deque<Module>& all() const { return modules_; }
  // Of the workspace or the main module: the N of go1.N, or 0 if there is neither.
  int language_version() const { return language_version_; }
  const std::vector<std::string>& debug_settings() const { return debug_settings_; }
  bool IsTool(const std::string& import_path) const { return tools_.contains(import_path); }

  // Whether the go command was asked. The members below hold its answer.
  bool is_answered() const { return is_answered_; }
  // The import paths that the arguments name, unless they are files.
  const std::vector<std::string>& named() const { return named_; }
  // Null for one that it did not meet.
  const Package* Find(const std::string& import_path) const;

 private:
  bool ReadPlainModule();
  void Take(const Record& record);

  const LoadSettings& settings_;
  std::string mod_file_;
  bool has_workspace_ = false;
  bool enabled_ = true;
  bool is_answered_ = false;
  std::deque<Module> modules_;
  int language_version_ = 0;
  std::vector<std::string> debug_settings_;
  std::set<std::string> tools_;
  std::vector<std::string> named_;
  std::map<std::string, Package> packages_;
};

}  // namespace goral::driver
