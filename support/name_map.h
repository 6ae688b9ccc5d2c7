// A hash table by name, for the lookups that are too many for std::unordered_map's nodes.
#pragma once

#include <utility>
#include <vector>

#include "support/intern_table.h"
#include "support/name.h"

namespace goral {

// It cannot be iterated, since its order would depend on the names' ids.
template <typename T>
class NameMap {
 public:
  // Like try_emplace. The reference lasts until the next call.
  std::pair<T&, bool> Add(Name name, T value) {
    if (2 * count_ >= entries_.size()) Grow();
    Entry& entry = entries_[PlaceOf(name.id())];
    bool is_new = entry.id == kFree;
    if (is_new) entry = {name.id(), std::move(value)};
    count_ += is_new ? 1 : 0;
    return {entry.value, is_new};
  }

  // Null if there is none.
  const T* Find(Name name) const {
    const Entry* entry = entries_.empty() ? nullptr : &entries_[PlaceOf(name.id())];
    return entry != nullptr && entry->id != kFree ? &entry->value : nullptr;
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Entry {
    uint32_t id = kFree;
    T value{};
  };

  size_t PlaceOf(uint32_t id) const {
    for (size_t at = Scatter(id);; ++at) {
      at &= entries_.size() - 1;
      if (entries_[at].id == id || entries_[at].id == kFree) return at;
    }
  }

  void Grow() {
    std::vector<Entry> larger(entries_.empty() ? 64 : 4 * entries_.size());
    for (Entry& entry : std::exchange(entries_, std::move(larger))) {
      if (entry.id != kFree) entries_[PlaceOf(entry.id)] = std::move(entry);
    }
  }

  std::vector<Entry> entries_;
  size_t count_ = 0;
};

}  // namespace goral
