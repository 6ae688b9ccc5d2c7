// The result of the last build of some packages, which a build of the same inputs takes without parsing any.
#pragma once

#include <optional>
#include <string>

#include "driver/cache/disk_cache.h"
#include "driver/load/loader.h"

namespace goral::driver {

class Receipt {
 public:
  // `slot` says what is built, and `inputs` covers all that it is built from except embedded files.
  Receipt(const DiskCache& cache, Digest slot, Digest inputs) : cache_(cache), slot_(slot), inputs_(inputs) {}

  std::optional<std::string> Find(const LoadSettings& settings) const;
  // The loader has checked its packages.
  void Store(const Loader& loader, std::string_view result) const;

 private:
  const DiskCache& cache_;
  Digest slot_;
  Digest inputs_;
};

}  // namespace goral::driver
