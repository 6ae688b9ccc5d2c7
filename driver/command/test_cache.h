// The output of tests that have passed, for as long as nothing that they looked at changes.
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "driver/cache/disk_cache.h"
#include "driver/load/source_tree.h"

namespace goral::driver {

// Whether a run with these flags of the test executable may stand for a later one.
bool AllowsCaching(const std::vector<std::string>& flags);

class TestCache {
 public:
  // `arguments` stands for the test's command and executable. The test will list in `log_path` the files and
  // variables it uses.
  TestCache(const LoadSettings& settings, const Site& site, const std::vector<std::string>& arguments,
            std::string log_path);

  std::string LogFlag() const { return "-test.testlogfile=" + log_path_; }
  std::optional<std::string> Find() const;
  void Store(std::string_view output) const;

 private:
  std::vector<std::string> KnownLogs() const;
  // Nothing results if a file has changed since this cache was opened, since the test may have seen either
  // state.
  std::optional<Digest> InputsOf(std::string_view log) const;
  bool IsWatched(const std::string& path) const;

  const Site& site_;
  std::string root_;  // Files outside it are taken to be temporary, or to stay as they are.
  std::string real_root_;
  DiskCache disk_;
  Digest key_;
  std::string log_path_;
  timespec start_{};
};

}  // namespace goral::driver
