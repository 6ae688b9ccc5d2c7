#include "support/digest.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace goral {

Digest Digest::Of(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Digest Digest::Then(Digest next) const {
  const uint64_t both[] = {low, high, next.low, next.high};
  XXH128_hash_t hash = XXH3_128bits(both, sizeof(both));
  return {hash.low64, hash.high64};
}

std::string Digest::Hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace goral
