// A folder of checksummed entries, shared by all builds of a user.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/digest.h"

namespace goral::driver {

// A store that other machines use too. Nothing that it returns is trusted. Any thread may call any member.
class SharedCache {
 public:
  virtual ~SharedCache() = default;

  // Asks without waiting, for a later Get.
  virtual void Request(Digest key) = 0;
  virtual std::optional<std::string> Get(Digest key) = 0;
  virtual void Put(Digest key, std::string bytes) = 0;
  // Waits until all is stored. After it, the store holds nothing and keeps nothing.
  virtual void Close() = 0;
};

// An entry appears whole or not at all, and one that is damaged counts as absent. Failing to write is no
// error: the next build does the work again. Any thread may call any member.
class DiskCache {
 public:
  // Without a folder, nothing is kept. Entries are private to this very executable.
  DiskCache(std::string folder, bool reads);

  // A cache of the same folder that also uses `shared`, if that is not null. It is for keys that mean the
  // same on any machine.
  DiskCache SharedThrough(SharedCache* shared) const;
  // Likewise one that uses only the folder.
  DiskCache Unshared() const;

  bool enabled() const { return !folder_.empty(); }
  // A key has one entry at a time, which is found only with the seal that it was put with.
  std::optional<std::string> Get(Digest key, Digest seal = {}) const;
  // Whether the folder has an entry, which may yet be damaged.
  bool Has(Digest key) const;
  // Spares later calls of Get from waiting for the shared store one by one.
  void Prefetch(std::span<const Digest> keys) const;
  void Put(Digest key, std::string_view contents, Digest seal = {}) const;
  // Likewise, but only in the folder.
  void Keep(Digest key, std::string_view contents, Digest seal = {}) const;
  // Removes what has not been used for days, and then the oldest entries while there are too many bytes. It
  // looks at most once an hour.
  void Trim() const;

 private:
  std::string PathOf(Digest key) const;

  std::string folder_;
  bool reads_;
  Digest compiler_;
  SharedCache* shared_ = nullptr;
  Digest shared_compiler_;  // Of the executable's bytes, since its identity is this machine's.
};

// Changes whenever the file is written or replaced.
Digest FileIdentity(const std::string& path);
Digest FileIdentity(int file);
Digest FileIdentity(const struct stat& status);

}  // namespace goral::driver
