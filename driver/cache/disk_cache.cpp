#include "driver/cache/disk_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <fstream>
#include <tuple>
#include <vector>

#include "support/files.h"

namespace goral::driver {
namespace {

constexpr time_t kHour = 3600;
constexpr time_t kLifetime = kHour * 24 * 5;
constexpr int64_t kMostBytes = int64_t{4} << 30;

// An entry's time of change says when it was last used, to the hour. Returns whether that was longer ago.
bool Touch(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || std::abs(std::time(nullptr) - status.st_mtime) < kHour)
    return false;
  return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0;
}

std::string Checksum(Digest key, std::string_view contents) { return key.With(contents).Hex(); }

// The checksum covers the key, so the entry of another key fails like a damaged one.
std::optional<std::string> Verified(Digest key, std::optional<std::string> entry) {
  constexpr size_t kChecksumSize = 32;
  if (!entry || entry->size() < kChecksumSize) return std::nullopt;
  size_t size = entry->size() - kChecksumSize;
  if (!entry->ends_with(Checksum(key, std::string_view(*entry).substr(0, size)))) return std::nullopt;
  entry->resize(size);
  return entry;
}

}  // namespace

Digest FileIdentity(const struct stat& status) {
  return Digest().With(status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

Digest FileIdentity(const std::string& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return FileIdentity(status);
}

Digest FileIdentity(int file) {
  struct stat status {};
  fstat(file, &status);
  return FileIdentity(status);
}

DiskCache::DiskCache(std::string folder, bool reads)
    : folder_(std::move(folder)), reads_(reads), compiler_(FileIdentity("/proc/self/exe")) {
  if (enabled() && !MakeFolders(folder_)) folder_.clear();
}

std::string DiskCache::PathOf(Digest key) const { return folder_ + "/" + compiler_.With(key).Hex(); }

DiskCache DiskCache::SharedThrough(SharedCache* shared) const {
  DiskCache cache = *this;
  if (shared == nullptr || !enabled()) return cache;
  Digest key = Digest::Of("executable");
  std::optional<std::string> hash = Get(key);
  if (!hash) {
    std::optional<std::string> bytes = ReadFile("/proc/self/exe");
    if (!bytes) return cache;
    Keep(key, hash.emplace(Digest::Of(*bytes).Hex()));
  }
  cache.shared_ = shared;
  cache.shared_compiler_ = Digest::Of(*hash);
  return cache;
}

DiskCache DiskCache::Unshared() const {
  DiskCache cache = *this;
  cache.shared_ = nullptr;
  return cache;
}

std::optional<std::string> DiskCache::Get(Digest key, Digest seal) const {
  if (!enabled() || !reads_) return std::nullopt;
  std::string path = PathOf(key);
  if (std::optional<std::string> entry = Verified(key.With(seal), ReadFile(path))) {
    Touch(path);
    return entry;
  }
  if (shared_ == nullptr) return std::nullopt;
  Digest shared_key = shared_compiler_.With(key);
  std::optional<std::string> entry = Verified(shared_key.With(seal), shared_->Get(shared_key));
  if (entry) Keep(key, *entry, seal);
  return entry;
}

bool DiskCache::Has(Digest key) const { return IsFile(PathOf(key)); }

void DiskCache::Prefetch(std::span<const Digest> keys) const {
  if (shared_ == nullptr || !reads_) return;
  for (Digest key : keys) {
    if (!Has(key)) shared_->Request(shared_compiler_.With(key));
  }
}

void DiskCache::Put(Digest key, std::string_view contents, Digest seal) const {
  if (!enabled()) return;
  if (shared_ != nullptr) {
    Digest shared_key = shared_compiler_.With(key);
    shared_->Put(shared_key, fmt::format("{}{}", contents, Checksum(shared_key.With(seal), contents)));
  }
  Keep(key, contents, seal);
}

void DiskCache::Keep(Digest key, std::string_view contents, Digest seal) const {
  std::string path = PathOf(key);
  std::string draft = fmt::format("{}.{}", path, gettid());
  std::ofstream file(draft, std::ios::binary);
  file << contents << Checksum(key.With(seal), contents);
  file.close();
  if (file) ExchangeFile(draft, path);
  unlink(draft.c_str());
}

void DiskCache::Trim() const {
  if (!enabled()) return;
  std::string marker = folder_ + "/trimmed";
  if (!IsFile(marker)) WriteFile(marker, "");
  if (!Touch(marker)) return;
  std::vector<std::tuple<time_t, int64_t, std::string>> entries;
  for (const FolderEntry& entry : ListFolder(folder_)) {
    std::string path = folder_ + "/" + entry.name;
    if (struct stat status{}; stat(path.c_str(), &status) == 0)
      entries.emplace_back(status.st_mtime, status.st_size, path);
  }
  std::ranges::sort(entries, std::greater());
  int64_t total = 0;
  for (const auto& [used, size, path] : entries) {
    total += size;
    if (total > kMostBytes || std::time(nullptr) - used > kLifetime) unlink(path.c_str());
  }
}

}  // namespace goral::driver
