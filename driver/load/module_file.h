// Reads go.mod and go.work files, and compares module versions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace goral::driver {

struct ModuleVersion {
  std::string path;
  std::string version;  // Empty for a folder, and on the left of a replacement that covers all versions.
  auto operator<=>(const ModuleVersion&) const = default;
};

struct Replacement {
  ModuleVersion old;
  ModuleVersion with;   // A folder's path is absolute.
  std::string written;  // The right side's path, as the file has it.
};

struct ModuleFile {
  std::string module;
  std::string go;  // Such as 1.26.0. Empty if the file does not say.
  std::vector<ModuleVersion> requirements;
  std::vector<ModuleVersion> exclusions;
  std::vector<Replacement> replacements;
  std::vector<std::string> debug_settings;  // key=value
  std::vector<std::string> uses;            // Absolute.
  std::vector<std::string> ignored;
  std::string error;  // With the file and line.

  // The N of go1.N.
  int language_version() const;
};

// Directives that are unknown are errors only if `strict`, since a dependency may be newer than Goral.
ModuleFile ParseModuleFile(const std::string& path, std::string_view text, bool strict);
// Orders semantic versions such as v1.2.3-rc.1.
bool VersionLess(std::string_view a, std::string_view b);
// As the module cache spells a path or version: an upper-case letter becomes ! and the lower-case one.
std::string EscapeCase(std::string_view text);

}  // namespace goral::driver
