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

  // Waits until no other process has any of the keys. It may be called once, and takes them in the same order
  // in every process, so none wait for each other.
  void Take(std::vector<Digest> keys) const;
  void Drop(Digest key) const;

 private:
  void Lock(Digest key, short type) const;

  int file_;
};

}  // namespace goral::driver
