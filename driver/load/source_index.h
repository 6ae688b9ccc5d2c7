// What earlier builds learnt from reading the Go files of a folder that users do not edit: one of GOROOT's or
// of a dependency's. A file counts as unchanged while its inode, size and times of change are.
#pragma once

#include <map>
#include <string>

#include "driver/cache/disk_cache.h"
#include "driver/load/constraints.h"

namespace goral::driver {

class SourceIndex {
 public:
  struct Entry {
    Digest identity;
    Digest digest;
    size_t size = 0;
    FileHeader header;
  };

  SourceIndex(const DiskCache& cache, const std::string& folder);

  // Null if the file must be read. Then pass `identity` to Note.
  const Entry* Find(const std::string& path, Digest& identity) const;
  void Note(const std::string& path, Entry entry);
  void Store() const;

 private:
  const DiskCache& cache_;
  Digest key_;
  std::map<std::string, Entry, std::less<>> entries_;  // By the file's name.
  bool has_changed_ = false;
};

// Ends the build if the file no longer has that digest.
std::string ReadUnchanged(const std::string& path, Digest digest);

}  // namespace goral::driver
