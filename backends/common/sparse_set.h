// Sets of small numbers that take room only for their words with a bit set. In a long function most values
// are live in few blocks, so whole bit vectors would make liveness quadratic.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace goral::backend {

struct SetWord {
  uint32_t index;  // Its lowest bit stands for 64 times this.
  uint64_t bits;   // Not 0.

  bool operator==(const SetWord&) const = default;
};
// In the order of their indices.
using SetView = std::span<const SetWord>;

template <typename Words>
auto FindWord(Words& words, uint32_t number) {
  return std::partition_point(words.begin(), words.end(),
                              [&](const SetWord& word) { return word.index < number / 64; });
}

inline bool Contains(SetView set, uint32_t number) {
  auto word = FindWord(set, number);
  return word != set.end() && word->index == number / 64 && (word->bits >> (number % 64) & 1) != 0;
}

template <typename Visit>
void ForEachMember(SetView set, Visit visit) {
  for (SetWord word : set) {
    for (uint64_t bits = word.bits; bits != 0; bits &= bits - 1)
      visit(word.index * 64 + std::countr_zero(bits));
  }
}

// Visits the members of `set` that `other` lacks.
template <typename Visit>
void ForEachNotIn(SetView set, SetView other, Visit visit) {
  auto next = other.begin();
  for (SetWord word : set) {
    while (next != other.end() && next->index < word.index) ++next;
    if (next != other.end() && next->index == word.index) word.bits &= ~next->bits;
    ForEachMember({&word, 1}, visit);
  }
}

class SparseSet {
 public:
  SetView view() const { return words_; }
  void Clear() { words_.clear(); }

  void Insert(uint32_t number) {
    auto word = FindWord(words_, number);
    if (word == words_.end() || word->index != number / 64) word = words_.insert(word, {number / 64, 0});
    word->bits |= uint64_t{1} << (number % 64);
  }

  void Erase(uint32_t number) {
    auto word = FindWord(words_, number);
    if (word == words_.end() || word->index != number / 64) return;
    word->bits &= ~(uint64_t{1} << (number % 64));
    if (word->bits == 0) words_.erase(word);
  }

  void Unite(SetView other) {
    if (words_.empty()) return words_.assign(other.begin(), other.end());
    merged_.clear();
    auto mine = words_.begin();
    for (SetWord word : other) {
      for (; mine != words_.end() && mine->index < word.index; ++mine) merged_.push_back(*mine);
      if (mine != words_.end() && mine->index == word.index) word.bits |= mine++->bits;
      merged_.push_back(word);
    }
    merged_.insert(merged_.end(), mine, words_.end());
    words_.swap(merged_);
  }

 private:
  std::vector<SetWord> words_;
  std::vector<SetWord> merged_;
};

// Numbered sets in one array. They start empty.
class SetTable {
 public:
  explicit SetTable(size_t count = 0) : places_(count) { words_.reserve(count); }

  // Valid until the next change.
  SetView operator[](size_t index) const {
    return {words_.data() + places_[index].start, places_[index].size};
  }

  // Returns whether that changes it. `set` must lie elsewhere.
  bool Assign(size_t index, SetView set) {
    if (std::ranges::equal(set, (*this)[index])) return false;
    Place& place = places_[index];
    if (set.size() > place.size) {
      place.start = static_cast<uint32_t>(words_.size());
      words_.insert(words_.end(), set.begin(), set.end());
    } else {
      std::ranges::copy(set, words_.begin() + place.start);
    }
    place.size = static_cast<uint32_t>(set.size());
    return true;
  }

 private:
  struct Place {
    uint32_t start = 0;
    uint32_t size = 0;
  };

  std::vector<Place> places_;
  std::vector<SetWord> words_;
};

}  // namespace goral::backend
