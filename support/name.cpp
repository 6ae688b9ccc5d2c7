#include "support/name.h"

#include <atomic>

#include "support/check.h"
#include "support/intern_table.h"
#include "support/permanent.h"

namespace goral {
namespace {

constexpr uint32_t kMaxNames = 1 << 24;

// Untouched pages cost nothing, and a fixed array lets text() go without a lock.
struct Text {
  const char* data;
  size_t size;
};
Text texts[kMaxNames];
std::atomic<uint32_t> next_id{1};

}  // namespace

Name::Name(std::string_view text) {
  if (text.empty()) return;
  // Never destroyed, so that names stay valid while other statics are.
  static auto* ids = new InternTable<uint32_t>;
  id_ = ids->Intern(
      std::hash<std::string_view>()(text), [&](uint32_t id) { return FromId(id).text() == text; },
      [&] {
        uint32_t id = next_id++;
        GORAL_CHECK(id < kMaxNames);
        texts[id] = {PermanentText(text).data(), text.size()};
        return id;
      });
}

std::string_view Name::text() const { return {texts[id_].data, texts[id_].size}; }

}  // namespace goral
