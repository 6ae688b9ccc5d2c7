// What earlier builds found out about symbols. The records of one package share an entry of the disk cache.
#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <optional>

#include "driver/cache/claims.h"
#include "driver/cache/codec.h"
#include "driver/cache/disk_cache.h"
#include "driver/cache/newest_entries.h"
#include "driver/cache/stamps.h"
#include "support/thread_pool.h"

namespace goral::driver {

enum class RecordKind : uint8_t {
  kSymbol,   // Its code or data.
  kSummary,  // Of a function, with the first member of its recursive group and whether it may be inlined.
  kInlined,  // Of a function that may be inlined: those that it inlined itself.
  kGroup,    // Under the first member's name: all members.
  kEffects,  // Under a package's prefix and a dot: its initializers that must run.
  kOrder,    // Likewise: the order of its initializers.
  // Never stored: a symbol of the package's newest entry, for other source or another system, if this build
  // found none of its own.
  kEarlierSymbol,
  kCount,
};

class RecordCache {
 public:
  using Writer = std::function<void(Encoder&)>;

  // It holds nothing and keeps nothing.
  RecordCache() = default;
  // Reads all records whose stamps still hold. With a file of claims, it first waits for the builds that are
  // making entries that it lacks, and others then wait for its Store. Builds of one `kind` learn of each
  // other's earlier symbols.
  void Open(const DiskCache& disk, Stamps stamps, Digest kind, const std::string& claims_path,
            ThreadPool& pool);
  bool is_open() const { return disk_ != nullptr; }

  // Any thread may call these three.
  std::optional<Decoder> Find(RecordKind kind, Name name) const;
  // -1 for a name that mentions no package.
  int HomeOf(Name name) const { return stamps_.Of(name).home; }
  // `write` runs in Store.
  void Add(RecordKind kind, Name name, int home, Writer write);

  // Rewrites the entries that have gained records. Nothing may be looked for afterwards.
  void Store(ThreadPool& pool);

 private:
  struct Record {
    RecordKind kind;
    Name name;
    std::string_view bytes;
  };
  struct Addition {
    RecordKind kind;
    Name name;
    Writer write;
  };
  struct Entry {
    std::string bytes;
    std::vector<Name> names;
    std::vector<Record> records;
    bool is_claimed = false;
    bool is_earlier = false;  // The above are another entry's.
    std::mutex mutex;
    std::vector<Addition> additions;
  };
  struct Place {
    const Entry* entry = nullptr;
    const Record* record = nullptr;
  };

  void ClaimAbsent(const std::string& path);
  void Read(size_t home);
  void ReadEarlier(ThreadPool& pool);
  void Write(size_t home);

  const DiskCache* disk_ = nullptr;
  Stamps stamps_;
  std::optional<Claims> claims_;
  std::optional<NewestEntries> newest_;
  std::deque<Entry> entries_;  // By home.
  std::vector<Place> places_;
  // For each kind, by the id of the name: 1 + the index in places_, or 0.
  std::array<std::vector<uint32_t>, static_cast<size_t>(RecordKind::kCount)> indices_;
};

}  // namespace goral::driver
