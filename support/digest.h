// 128-bit hashes of contents, for the keys of the build cache.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace goral {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  static Digest Of(std::string_view bytes);
  // The digest of all that this one covers, and then the items.
  template <typename... Items>
  Digest With(const Items&... items) const {
    Digest result = *this;
    ((result = result.Then(items)), ...);
    return result;
  }
  std::string Hex() const;
  auto operator<=>(const Digest&) const = default;

 private:
  Digest Then(Digest next) const;
  Digest Then(std::string_view bytes) const { return Then(Of(bytes)); }
  Digest Then(uint64_t number) const { return Then(Digest{number, 0}); }
};

}  // namespace goral
