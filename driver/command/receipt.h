// The result of the last build of some packages, which a build of the same inputs takes without parsing any.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "driver/cache/disk_cache.h"
#include "driver/load/loader.h"

namespace goral::driver {

class Receipt {
 public:
  // `slot` says what is built, and `inputs` covers all that it is built from except embedded files and
  // C libraries.
  Receipt(const DiskCache& cache, Digest slot, Digest inputs) : cache_(cache), slot_(slot), inputs_(inputs) {}

  // The digest of all inputs, if they are those of the last build.
  std::optional<Digest> Match(const LoadSettings& settings) const;
  std::optional<std::string> Result(Digest all) const { return cache_.Get(slot_.With("result"), all); }
  std::optional<Digest> DigestOfResult(Digest all) const;
  void NoteDigestOfResult(Digest all, Digest digest) const;
  // The loader has checked its packages. Returns the digest of all inputs.
  Digest Store(const Loader& loader, std::span<const std::string> libraries = {}) const;
  void StoreResult(Digest all, std::string_view result) const {
    cache_.Put(slot_.With("result"), result, all);
  }

  // Whether the file is still as a build left it that had these inputs. If so, it gets the present time.
  bool Refresh(Digest all, const std::string& output) const;
  void NoteOutput(Digest all, const std::string& output, Digest identity) const;

 private:
  const DiskCache& cache_;
  Digest slot_;
  Digest inputs_;
};

}  // namespace goral::driver
