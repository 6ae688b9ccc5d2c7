#include "driver/load/watched_paths.h"

#include <sys/stat.h>

#include <tuple>

#include "driver/cache/disk_cache.h"
#include "driver/load/constraints.h"
#include "support/files.h"

namespace goral::driver {
namespace {

Digest FingerprintOf(const WatchedPath& watched) {
  struct stat status {};
  if (stat(watched.path.c_str(), &status) != 0) return {};
  Digest digest = Digest().With(status.st_mode & S_IFMT);
  if (watched.aspect == WatchedPath::Aspect::kPresence) return digest;
  if (S_ISDIR(status.st_mode)) {
    for (const FolderEntry& entry : ListFolder(watched.path)) {
      bool is_source = entry.name.ends_with(".go") || entry.name.ends_with(".s") || entry.name == "go.mod";
      if (is_source || (entry.is_folder && watched.aspect == WatchedPath::Aspect::kSubfolders))
        digest = digest.With(entry.name);
    }
    return digest;
  }
  std::string text = S_ISREG(status.st_mode) ? ReadFile(watched.path).value_or("") : "";
  if (!watched.path.ends_with(".go")) return digest.With(text);
  FileHeader header = ReadHeader(text);
  digest = digest.With(header.package, header.constraint, header.error);
  for (const std::string& path : header.imports) digest = digest.With(path);
  return digest;
}

}  // namespace

bool WatchedPath::IsNewerThan(timespec time) const {
  struct stat status {};
  return aspect != Aspect::kPresence && stat(path.c_str(), &status) == 0 &&
         std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >= std::tie(time.tv_sec, time.tv_nsec);
}

void WatchedPath::Record(Encoder& out) const {
  out.Bytes(path);
  out.Number(static_cast<uint64_t>(aspect));
  out.Bytes(FileIdentity(path).Hex());
  out.Bytes(FingerprintOf(*this).Hex());
}

bool WatchedPath::IsUnchanged(Decoder& in) {
  WatchedPath watched{std::string(in.Bytes()), static_cast<Aspect>(in.Number())};
  std::string_view identity = in.Bytes();
  std::string_view fingerprint = in.Bytes();
  return FileIdentity(watched.path).Hex() == identity || FingerprintOf(watched).Hex() == fingerprint;
}

}  // namespace goral::driver
