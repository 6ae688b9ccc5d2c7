// Interned strings: identifiers, file names and the names of symbols.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace goral {

// Equal texts have equal ids. The table is shared by all threads, locks for itself and only grows. Ids depend
// on thread timing, so they must never decide an order, a hash or a name in the output: sort with ByText.
class Name {
 public:
  constexpr Name() = default;  // The empty string.
  explicit Name(std::string_view text);
  // Quicker than one by one, since it waits for the memory of several at once.
  static std::vector<Name> OfAll(std::span<const std::string_view> all);

  // Valid until the process ends.
  std::string_view text() const { return {texts[id_].data, texts[id_].size}; }
  // Of the text, so it is the same in every process.
  uint64_t hash() const { return texts[id_].hash; }
  bool empty() const { return id_ == 0; }
  uint32_t id() const { return id_; }
  static constexpr Name FromId(uint32_t id) {
    Name name;
    name.id_ = id;
    return name;
  }
  bool operator==(const Name&) const = default;
  static bool ByText(Name a, Name b) { return a.text() < b.text(); }

 private:
  Name(std::string_view text, uint64_t hash);

  struct Text {
    const char* data;
    size_t size;
    uint64_t hash;
  };
  // Untouched pages cost nothing, and a fixed array lets text() go without a lock.
  static Text texts[];  // NOLINT(readability-identifier-naming)

  uint32_t id_ = 0;
};

}  // namespace goral

template <>
struct std::hash<goral::Name> {
  size_t operator()(goral::Name name) const noexcept { return name.id(); }
};
