// The output of tests that have passed, for as long as nothing that they looked at changes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/cache/disk_cache.h"
#include "driver/load/source_tree.h"

namespace goral::driver {

// Whether a run with these flags of the test executable may stand for a later one.
bool AllowsCaching(const std::vector<std::string>& flags);
std::string TestCacheFolder();

class TestCache {
 public:
  // `arguments` is the command that runs `executable`. It will list in `log_path` the files and variables it
  // uses.
  TestCache(const Site& site, const std::string& executable, const std::vector<std::string>& arguments,
            std::string log_path);

  std::string LogFlag() const { return "-test.testlogfile=" + log_path_; }
  std::optional<std::string> Find() const;
  void Store(std::string_view output) const;

 private:
  Digest InputsOf(std::string_view log) const;

  const Site& site_;
  DiskCache disk_;
  Digest key_;
  std::string log_path_;
};

}  // namespace goral::driver
