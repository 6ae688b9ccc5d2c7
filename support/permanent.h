// Memory that lives until the process ends, for types, objects and other data that a whole build shares.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace goral {

// Bumps a pointer of the calling thread, so it takes no lock. Aligned for pointers.
void* AllocatePermanent(size_t size);

// The destructor is never run.
template <typename T, typename... Args>
T* NewPermanent(Args&&... args) {
  static_assert(alignof(T) <= alignof(void*));
  return new (AllocatePermanent(sizeof(T))) T(std::forward<Args>(args)...);
}

template <typename Items>
std::span<const typename Items::value_type> CopyPermanent(const Items& items) {
  using T = typename Items::value_type;
  if (items.empty()) return {};
  T* copy = static_cast<T*>(AllocatePermanent(sizeof(T[1]) * items.size()));
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return {copy, items.size()};
}

inline std::string_view PermanentText(std::string_view text) {
  return {CopyPermanent(text).data(), text.size()};
}

}  // namespace goral
