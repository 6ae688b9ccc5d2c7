// A folder of checksummed entries, shared by all builds of a user.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/digest.h"

namespace goral::driver {

// An entry appears whole or not at all, and one that is damaged counts as absent. Failing to write is no
// error: the next build does the work again. Any thread may call any member.
class DiskCache {
 public:
  // Without a folder, nothing is kept. Entries are private to this very executable.
  DiskCache(std::string folder, bool reads);

  bool enabled() const { return !folder_.empty(); }
  std::optional<std::string> Get(Digest key) const;
  void Put(Digest key, std::string contents) const;
  // Removes what has not been used for days, and then the oldest entries while there are too many bytes. It
  // looks at most once an hour.
  void Trim() const;

 private:
  std::string PathOf(Digest key) const;

  std::string folder_;
  bool reads_;
  Digest compiler_;
};

// Changes whenever the file is written or replaced.
Digest FileIdentity(const std::string& path);

}  // namespace goral::driver
