#include "driver/command/output.h"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/cache/disk_cache.h"
#include "support/files.h"

namespace goral::driver {
namespace {

// The file is known by its descriptor, since another build may replace it at any time.
bool PutInPlace(const std::string& draft, const std::string& path, const std::string& bytes,
                Digest* identity) {
  int file = open(draft.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0777);
  if (file < 0) return false;
  bool is_done = WriteFile(draft, bytes) && rename(draft.c_str(), path.c_str()) == 0;
  if (is_done && identity != nullptr) *identity = FileIdentity(file);
  close(file);
  return is_done;
}

// Only a new file gets the group or the access list of a folder that hands those down.
bool TakesFilesAsTheyAre(const std::string& folder) {
  struct stat status {};
  return stat(folder.c_str(), &status) == 0 && (status.st_mode & S_ISGID) == 0 &&
         getxattr(folder.c_str(), "system.posix_acl_default", nullptr, 0) <= 0;
}

}  // namespace

bool MayOverwrite(const std::string& path) {
  std::FILE* file = IsFile(path) ? std::fopen(path.c_str(), "rbe") : nullptr;
  if (!file) return true;
  // ELF, wasm, PE, Mach-O of both sizes, and archives: what this command or the go command may have written.
  using namespace std::string_view_literals;
  constexpr std::string_view kMagics[] = {"\177ELF",          "\0asm"sv,          "MZ\x90\0"sv, "MZx\0"sv,
                                          "\xCF\xFA\xED\xFE", "\xCE\xFA\xED\xFE", "!<ar"};
  std::string magic(4, '\0');
  magic.resize(std::fread(magic.data(), 1, magic.size(), file));
  std::fclose(file);
  return magic.empty() || std::ranges::count(kMagics, magic) > 0;
}

bool IsDevice(const std::string& path) { return access(path.c_str(), F_OK) == 0 && !IsFile(path); }

Expected<void> CheckOutput(const std::string& path) {
  if (IsFolder(path)) return Error("build output \"{}\" already exists and is a directory", path);
  if (!MayOverwrite(path)) return Error("build output \"{}\" already exists and is not an object file", path);
  return {};
}

Expected<void> WriteOutput(const std::string& path, const std::string& bytes, Digest* identity) {
  if (std::string folder = ParentPath(path); !folder.empty() && !MakeFolders(folder))
    return Error("cannot make directory {}: {}", folder, std::strerror(errno));
  std::string draft = fmt::format("{}.{}.tmp", path, getpid());
  if (IsDevice(path) ? WriteFile(path, bytes) : PutInPlace(draft, path, bytes, identity)) return {};
  Failure failure = Error("cannot write {}: {}", path, std::strerror(errno));
  unlink(draft.c_str());
  return failure;
}

Expected<void> CopyOutput(const std::string& executable, const std::string& path, Digest* identity) {
  std::optional<std::string> bytes = ReadFile(executable);
  if (!bytes) return Error("cannot read {}: {}", executable, std::strerror(errno));
  return WriteOutput(path, *bytes, identity);
}

Expected<void> MoveOutput(const std::string& executable, const std::string& path, Digest* identity) {
  bool may_move = !IsDevice(path) && TakesFilesAsTheyAre(JoinPath(path, ".."));
  int file = open(executable.c_str(), O_RDONLY | O_CLOEXEC);
  bool is_moved = may_move && ExchangeFile(executable, path);  // The old file goes with the work folder.
  if (identity != nullptr) *identity = FileIdentity(file);
  close(file);
  return is_moved ? Expected<void>() : CopyOutput(executable, path, identity);
}

}  // namespace goral::driver
