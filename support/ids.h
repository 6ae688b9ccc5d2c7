// Containers indexed by typed 32-bit ids. An id type is `enum class XId : uint32_t {}`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace goral {

template <typename Id>
constexpr uint32_t Index(Id id) {
  return static_cast<uint32_t>(id);
}

// Owns items by id, or holds a side table under another store's ids. Ids stay valid across Add;
// references do not.
template <typename Id, typename T>
class Store {
 public:
  Store() = default;
  explicit Store(size_t size, const T& fill = T()) : items_(size, fill) {}

  Id Add(T item) {
    items_.push_back(std::move(item));
    return static_cast<Id>(items_.size() - 1);
  }
  T& operator[](Id id) { return items_[Index(id)]; }
  const T& operator[](Id id) const { return items_[Index(id)]; }
  size_t size() const { return items_.size(); }
  void resize(size_t size, const T& fill = T()) { items_.resize(size, fill); }
  void reserve(size_t size) { items_.reserve(size); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

// A set of the ids below a bound, one bit each.
template <typename Id>
class IdSet {
 public:
  explicit IdSet(size_t bound = 0) : words_((bound + 63) / 64) {}

  // Returns whether the id is new.
  bool Insert(Id id) {
    bool is_new = !Contains(id);
    words_[Index(id) / 64] |= Bit(id);
    return is_new;
  }
  void Erase(Id id) { words_[Index(id) / 64] &= ~Bit(id); }
  bool Contains(Id id) const { return (words_[Index(id) / 64] & Bit(id)) != 0; }

 private:
  static uint64_t Bit(Id id) { return uint64_t{1} << (Index(id) % 64); }
  std::vector<uint64_t> words_;
};

}  // namespace goral
