#include "support/name.h"

#include <array>
#include <atomic>
#include <memory_resource>
#include <mutex>
#include <vector>

#include "support/check.h"

namespace goral {
namespace {

constexpr uint32_t kShards = 64;
constexpr uint32_t kMaxNames = 1 << 24;

// Untouched pages cost nothing, and a fixed array lets text() go without a lock.
struct Text {
  const char* data;
  size_t size;
};
Text texts[kMaxNames];
std::atomic<uint32_t> next_id{1};

// An open-addressed table of the names whose hashes select it.
class alignas(64) Shard {
 public:
  uint32_t Intern(std::string_view text, uint32_t hash) {
    std::lock_guard lock(mutex_);
    size_t mask = entries_.size() - 1;
    size_t at = hash & mask;
    for (; entries_[at].id != 0; at = (at + 1) & mask) {
      if (entries_[at].hash == hash && Name::FromId(entries_[at].id).text() == text) return entries_[at].id;
    }
    uint32_t id = next_id++;
    GORAL_CHECK(id < kMaxNames);
    char* copy = static_cast<char*>(bytes_.allocate(text.size(), 1));
    text.copy(copy, text.size());
    texts[id] = {copy, text.size()};
    entries_[at] = {hash, id};
    if (++count_ * 2 > entries_.size()) Grow();
    return id;
  }

 private:
  struct Entry {
    uint32_t hash;
    uint32_t id;
  };

  void Grow() {
    std::vector<Entry> wider(entries_.size() * 4);
    size_t mask = wider.size() - 1;
    for (Entry entry : entries_) {
      if (entry.id == 0) continue;
      size_t at = entry.hash & mask;
      while (wider[at].id != 0) at = (at + 1) & mask;
      wider[at] = entry;
    }
    entries_ = std::move(wider);
  }

  std::mutex mutex_;
  std::vector<Entry> entries_ = std::vector<Entry>(1024);
  size_t count_ = 0;
  std::pmr::monotonic_buffer_resource bytes_;
};

}  // namespace

Name::Name(std::string_view text) {
  if (text.empty()) return;
  // Never destroyed, so that names stay valid while other statics are.
  static auto* shards = new std::array<Shard, kShards>;
  size_t hash = std::hash<std::string_view>()(text);
  id_ = (*shards)[hash % kShards].Intern(text, static_cast<uint32_t>(hash / kShards));
}

std::string_view Name::text() const { return {texts[id_].data, texts[id_].size}; }

}  // namespace goral
