// A hash table that any thread may use, and from which nothing is ever taken out.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

namespace goral {

// An item is small, such as a pointer or an id, and never equal to T(). The table knows items only by their
// hashes and by a test that the caller gives.
template <typename T>
class InternTable {
 public:
  // T() if there is none.
  template <typename Matches>
  T Find(uint64_t hash, Matches matches) {
    Shard& shard = shards_[hash % kShards];
    std::lock_guard lock(shard.mutex);
    return shard.Probe(Tag(hash), matches).item;
  }

  // `make` runs if there is none, under a lock, so it must not use this table.
  template <typename Matches, typename Make>
  T Intern(uint64_t hash, Matches matches, Make make) {
    Shard& shard = shards_[hash % kShards];
    std::lock_guard lock(shard.mutex);
    Entry& entry = shard.Probe(Tag(hash), matches);
    if (entry.item != T()) return entry.item;
    T item = make();
    entry = {Tag(hash), item};
    if (++shard.count * 2 > shard.entries.size()) shard.Grow();
    return item;
  }

 private:
  // Each has its own lock and cache line, so that threads seldom meet.
  static constexpr size_t kShards = 64;

  struct Entry {
    uint32_t tag = 0;
    T item{};
  };

  struct alignas(64) Shard {
    // The entry that matches, or else the empty one where it belongs.
    template <typename Matches>
    Entry& Probe(uint32_t tag, Matches matches) {
      for (size_t at = tag;; ++at) {
        Entry& entry = entries[at & (entries.size() - 1)];
        if (entry.item == T() || (entry.tag == tag && matches(entry.item))) return entry;
      }
    }

    void Grow() {
      std::vector<Entry> old(entries.size() * 4);
      old.swap(entries);
      for (Entry entry : old) {
        if (entry.item != T()) Probe(entry.tag, [](T) { return false; }) = entry;
      }
    }

    std::mutex mutex;
    std::vector<Entry> entries = std::vector<Entry>(128);
    size_t count = 0;
  };

  static uint32_t Tag(uint64_t hash) { return static_cast<uint32_t>(hash / kShards); }

  std::array<Shard, kShards> shards_;
};

// A hash for a small number, such as a name's id.
constexpr uint64_t Scatter(uint64_t number) { return number * 0x9e3779b97f4a7c15 >> 24; }

}  // namespace goral
