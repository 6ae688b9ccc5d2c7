#include "support/name.h"

#include <algorithm>
#include <atomic>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/check.h"
#include "support/intern_table.h"
#include "support/permanent.h"

namespace goral {
namespace {

constexpr uint32_t kMaxNames = 1 << 24;
std::atomic<uint32_t> next_id{1};

// Never destroyed, so that names stay valid while other statics are.
InternTable<uint32_t>& Ids() {
  static auto* ids = new InternTable<uint32_t>;
  return *ids;
}

uint64_t HashOf(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace

Name::Text Name::texts[kMaxNames];

Name::Name(std::string_view text) : Name(text, HashOf(text)) {}

Name::Name(std::string_view text, uint64_t hash) {
  if (text.empty()) return;
  id_ = Ids().Intern(
      hash, [&](uint32_t id) { return FromId(id).text() == text; },
      [&] {
        uint32_t id = next_id++;
        GORAL_CHECK(id < kMaxNames);
        texts[id] = {PermanentText(text).data(), text.size(), hash};
        return id;
      });
}

std::vector<Name> Name::OfAll(std::span<const std::string_view> all) {
  constexpr size_t kBatch = 16;
  std::vector<Name> names;
  names.reserve(all.size());
  while (!all.empty()) {
    size_t count = std::min(kBatch, all.size());
    uint64_t hashes[kBatch];
    uint32_t likely[kBatch];
    for (size_t i = 0; i < count; ++i) Ids().Prefetch(hashes[i] = HashOf(all[i]));
    for (size_t i = 0; i < count; ++i)
      __builtin_prefetch(&texts[likely[i] = Ids().Find(hashes[i], [](uint32_t) { return true; })]);
    for (size_t i = 0; i < count; ++i) __builtin_prefetch(texts[likely[i]].data);
    for (size_t i = 0; i < count; ++i) names.push_back(Name(all[i], hashes[i]));
    all = all.subspan(count);
  }
  return names;
}

}  // namespace goral
