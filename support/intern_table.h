// A hash table that any thread may use, and from which nothing is ever taken out.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <forward_list>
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
    return shards_[hash % kShards].Probe(Tag(hash), matches).second;
  }

  void Prefetch(uint64_t hash) {
    const Entries& entries = *shards_[hash % kShards].newest.load(std::memory_order_acquire);
    __builtin_prefetch(&entries[Tag(hash) & (entries.size() - 1)]);
  }

  // `make` runs if there is none, under a lock, so it must not add to this table.
  template <typename Matches, typename Make>
  T Intern(uint64_t hash, Matches matches, Make make) {
    if (T known = Find(hash, matches); known != T()) return known;
    Shard& shard = shards_[hash % kShards];
    std::lock_guard lock(shard.mutex);
    auto [entry, item] = shard.Probe(Tag(hash), matches);
    if (item != T()) return item;
    item = make();
    entry->tag = Tag(hash);
    entry->item.store(item, std::memory_order_release);
    if (++shard.count * 2 > shard.arrays.front().size()) shard.Grow();
    return item;
  }

 private:
  // Each has its own lock and cache line, so that threads seldom meet.
  static constexpr size_t kShards = 64;

  // Its item is written last, and then it never changes. So only those who add need a lock.
  struct Entry {
    uint32_t tag = 0;
    std::atomic<T> item{};
  };
  using Entries = std::vector<Entry>;

  // The entry that matches with its item, or else the empty one where it belongs.
  template <typename Matches>
  static std::pair<Entry*, T> Search(Entries& entries, uint32_t tag, Matches matches) {
    for (size_t at = tag;; ++at) {
      Entry& entry = entries[at & (entries.size() - 1)];
      T item = entry.item.load(std::memory_order_acquire);
      if (item == T() || (entry.tag == tag && matches(item))) return {&entry, item};
    }
  }

  struct alignas(64) Shard {
    template <typename Matches>
    std::pair<Entry*, T> Probe(uint32_t tag, Matches matches) {
      return Search(*newest.load(std::memory_order_acquire), tag, matches);
    }

    void Grow() {
      const Entries& old = arrays.front();
      Entries& larger = arrays.emplace_front(old.size() * 4);
      for (const Entry& entry : old) {
        T item = entry.item.load(std::memory_order_relaxed);
        if (item == T()) continue;
        Entry* room = Search(larger, entry.tag, [](T) { return false; }).first;
        room->tag = entry.tag;
        room->item.store(item, std::memory_order_relaxed);
      }
      newest.store(&larger, std::memory_order_release);
    }

    std::forward_list<Entries> arrays;  // The older ones stay, since a thread may still be searching them.
    std::atomic<Entries*> newest = &arrays.emplace_front(128);
    std::mutex mutex;
    size_t count = 0;
  };

  static uint32_t Tag(uint64_t hash) { return static_cast<uint32_t>(hash / kShards); }

  std::array<Shard, kShards> shards_;
};

// A hash for a small number, such as a name's id.
constexpr uint64_t Scatter(uint64_t number) { return number * 0x9e3779b97f4a7c15 >> 24; }

}  // namespace goral
