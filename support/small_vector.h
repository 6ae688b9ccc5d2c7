// A vector that keeps its first few items inline, for the many short lists of a compiler.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace goral {

template <typename T, uint32_t kInline>
class SmallVector {
  static_assert(std::is_trivial_v<T>);

 public:
  using value_type = T;

  SmallVector() : inline_{} {}
  SmallVector(std::initializer_list<T> items) : SmallVector() { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) : SmallVector() { append(items); }
  SmallVector(const SmallVector& other) : SmallVector() { append(other); }
  SmallVector(SmallVector&& other) noexcept : SmallVector() { Take(other); }
  ~SmallVector() { Release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      Release();
      Take(other);
    }
    return *this;
  }

  T* data() { return capacity_ > kInline ? heap_ : inline_; }
  const T* data() const { return capacity_ > kInline ? heap_ : inline_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }

  void push_back(T item) {
    if (size_ == capacity_) Grow(size_ + 1);
    data()[size_++] = item;
  }
  // The items must not lie in this vector.
  void append(std::span<const T> items) {
    if (size_ + items.size() > capacity_) Grow(size_ + items.size());
    for (const T& item : items) data()[size_++] = item;
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }
  void resize(size_t size, T fill = T()) {
    while (size_ < size) push_back(fill);
    size_ = static_cast<uint32_t>(size);
  }
  bool operator==(const SmallVector& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  [[gnu::noinline]] void Grow(size_t needed) {
    size_t capacity = std::max<size_t>(needed, size_t{2} * capacity_);
    T* items = new T[capacity];
    std::copy(begin(), end(), items);
    Release();
    heap_ = items;
    capacity_ = static_cast<uint32_t>(capacity);
  }
  void Release() {
    if (capacity_ > kInline) delete[] heap_;
  }
  void Take(SmallVector& other) {
    std::memcpy(static_cast<void*>(this), &other, sizeof(SmallVector));
    other.size_ = 0;
    other.capacity_ = kInline;
  }

  uint32_t size_ = 0;
  uint32_t capacity_ = kInline;
  union {
    T inline_[kInline];
    T* heap_;
  };
};

}  // namespace goral
