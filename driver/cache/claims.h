// Lets the builds of one command agree on which of them makes an entry of the cache that several lack.
#pragma once

#include <string>
#include <vector>

#include "support/digest.h"

namespace goral::driver {

// Each claim is a lock on one byte of a file, so it ends with its process at the latest. A claim that cannot
// be made costs only time: two builds then do the same work.
class Claims {
 public:
  explicit Claims(const std::string& path);
  Claims(const Claims&) = delete;
  ~Claims();

  // Waits until no other process has any of the keys, and returns those that it waited for. Every process
  // takes its keys in one call and in the same order, so none can deadlock.
  std::vector<Digest> Take(std::vector<Digest> keys) const;
  void Drop(Digest key) const;

 private:
  bool Lock(Digest key, int command, short type) const;

  int file_;
};

}  // namespace goral::driver
