#include "support/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace goral {

std::optional<std::string> ReadFile(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  struct stat status {};
  fstat(file, &status);
  std::string text(status.st_size, '\0');
  size_t done = 0;
  ssize_t count = 0;
  while (done < text.size() && (count = read(file, &text[done], text.size() - done)) > 0) done += count;
  close(file);
  if (count < 0) return std::nullopt;
  text.resize(done);
  return text;
}

bool WriteFile(const std::string& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (!file) return false;
  bool complete = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && complete;
}

bool ExchangeFile(const std::string& from, const std::string& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0 ||
         rename(from.c_str(), to.c_str()) == 0;
}

std::vector<FolderEntry> ListFolder(const std::string& path) {
  std::vector<FolderEntry> entries;
  // std::filesystem would take each entry's whole path apart, for a tenth of a build that changes nothing.
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return entries;
  while (const dirent* entry = readdir(folder)) {
    std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    struct stat status {};
    status.st_mode = DTTOIF(entry->d_type);
    if (entry->d_type == DT_UNKNOWN) fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    entries.push_back({std::string(name), S_ISDIR(status.st_mode), S_ISLNK(status.st_mode)});
  }
  closedir(folder);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

bool IsFolder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool IsFile(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool MakeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  errno = error.value();
  return !error;
}

void RemoveTree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

std::string RealPath(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

std::string JoinPath(std::string_view base, std::string_view path) {
  std::string joined = (std::filesystem::path(base) / path).lexically_normal();
  if (joined.size() > 1 && joined.back() == '/') joined.pop_back();
  return joined;
}

std::string ParentPath(std::string_view path) {
  size_t slash = path.rfind('/');
  if (slash == std::string_view::npos || path == "/") return "";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool IsWithin(std::string_view path, std::string_view ancestor) {
  return path.starts_with(ancestor) &&
         (path.size() == ancestor.size() || path[ancestor.size()] == '/' || ancestor.ends_with('/'));
}

std::string_view PathBelow(std::string_view path, std::string_view ancestor) {
  path.remove_prefix(ancestor.size());
  return path.substr(path.starts_with('/') ? 1 : 0);
}

}  // namespace goral
