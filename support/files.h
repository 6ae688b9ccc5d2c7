// Files, folders and slash-separated paths. After a failure, errno tells why.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace goral {

struct FolderEntry {
  std::string name;
  bool is_folder = false;  // Never set for a link.
  bool is_link = false;
};

std::optional<std::string> ReadFile(const std::string& path);
bool WriteFile(const std::string& path, std::string_view text);
// Renames a file. One that had the new name may get the old: ext4 starts to write a file to the disk if it
// simply replaces another, which takes a tenth of a rebuild.
bool ExchangeFile(const std::string& from, const std::string& to);
// Sorted by name. Empty if the folder cannot be read.
std::vector<FolderEntry> ListFolder(const std::string& path);
bool IsFolder(const std::string& path);
bool IsFile(const std::string& path);
bool MakeFolders(const std::string& path);
void RemoveTree(const std::string& path);
// Absolute and without links. Empty if there is no such file.
std::string RealPath(const std::string& path);

// `path` itself if it is absolute. The result has no "." or ".." that can be left out, and no final slash.
std::string JoinPath(std::string_view base, std::string_view path);
// Empty for a root, and for a lone name.
std::string ParentPath(std::string_view path);
std::string_view BaseName(std::string_view path);
// Whether the path is `ancestor` or lies below it.
bool IsWithin(std::string_view path, std::string_view ancestor);
// What follows `ancestor` and its slash, in a path that is within it.
std::string_view PathBelow(std::string_view path, std::string_view ancestor);

}  // namespace goral
