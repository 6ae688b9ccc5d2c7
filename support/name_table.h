// A pointer for each name, which any thread may read, and set once.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "support/name.h"
#include "support/permanent.h"

namespace goral {

// Ids are dense, so finding one takes no hash and no comparison.
template <typename T>
class NameTable {
 public:
  // Null if there is none.
  T* Find(Name name) const {
    const Page* page = pages_[name.id() / kPageSize].load(std::memory_order_acquire);
    return page != nullptr ? (*page)[name.id() % kPageSize].load(std::memory_order_acquire) : nullptr;
  }

  // `make` runs if there is none, under a lock, so it must not add to this table.
  template <typename Make>
  T* Intern(Name name, Make make) {
    if (T* known = Find(name)) return known;
    std::lock_guard lock(mutexes_[name.id() / kPageSize % mutexes_.size()]);
    std::atomic<Page*>& page = pages_[name.id() / kPageSize];
    if (page == nullptr) page = NewPermanent<Page>();
    std::atomic<T*>& item = (*page)[name.id() % kPageSize];
    if (item == nullptr) item.store(make(), std::memory_order_release);
    return item;
  }

 private:
  static constexpr uint32_t kPageSize = 512;
  using Page = std::array<std::atomic<T*>, kPageSize>;

  std::array<std::atomic<Page*>, (1 << 24) / kPageSize> pages_{};
  std::array<std::mutex, 64> mutexes_;
};

}  // namespace goral
