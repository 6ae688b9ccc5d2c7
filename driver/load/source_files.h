// The files that a build sees: those on disk, with the changes that -overlay asks for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace goral::driver {

// Its members do what the functions of support/files.h do. Paths are absolute and clean.
class SourceFiles {
 public:
  SourceFiles() = default;
  // Each path takes the contents of another, or is hidden if that is empty.
  explicit SourceFiles(std::map<std::string, std::string> replacements)
      : replacements_(std::move(replacements)) {}

  std::optional<std::string> Read(const std::string& path) const { return ReadFile(OnDisk(path)); }
  std::vector<FolderEntry> List(const std::string& folder) const;
  bool IsFile(const std::string& path) const { return !HasAdditions(path) && goral::IsFile(OnDisk(path)); }
  bool IsFolder(const std::string& path) const {
    return HasAdditions(path) || (OnDisk(path) == path && goral::IsFolder(path));
  }
  // Empty for a path that is hidden.
  std::string OnDisk(const std::string& path) const;

 private:
  // Whether the overlay puts a file somewhere below the path.
  bool HasAdditions(const std::string& folder) const;

  std::map<std::string, std::string> replacements_;
};

}  // namespace goral::driver
