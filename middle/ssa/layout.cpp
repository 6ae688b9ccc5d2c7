#include "middle/ssa/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <string>
#include <unordered_map>

#include "support/check.h"
#include "support/ids.h"

namespace goral::ssa {
namespace {

constexpr std::string_view kPrefix = "layout:";
constexpr size_t kMaxLayouts = 1 << 20;

struct Entry {
  Layout layout;
  Name symbol;
};
// A fixed array lets readers go without a lock.
const Entry* entries[kMaxLayouts];

// "layout:SIZE.ALIGN" and then the lengths of alternating runs of pointers and other words.
std::string Spell(const Layout& layout) {
  std::string text = fmt::format("{}{}.{}", kPrefix, layout.size, layout.align);
  bool kind = true;
  for (auto at = layout.pointers.begin(); at != layout.pointers.end(); kind = !kind) {
    auto end = std::find(at, layout.pointers.end(), !kind);
    text += '.';
    text += std::to_string(end - at);
    at = end;
  }
  return text;
}

}  // namespace

bool Layout::HasPointerIn(int64_t offset, int64_t bytes, int word_size) const {
  int64_t end = std::min(offset + bytes, std::ssize(pointers) * word_size);
  for (int64_t word = std::max<int64_t>(offset, 0) / word_size; word * word_size < end; ++word) {
    if (pointers[word]) return true;
  }
  return false;
}

LayoutId InternLayout(const Layout& layout) {
  static std::mutex mutex;
  static auto* ids = new std::unordered_map<Name, LayoutId>;
  Name symbol(Spell(layout));
  std::lock_guard lock(mutex);
  // Id 0 stays free, to mean no layout.
  auto [found, is_new] = ids->try_emplace(symbol, static_cast<LayoutId>(ids->size() + 1));
  if (is_new) {
    GORAL_CHECK(Index(found->second) < kMaxLayouts);
    entries[Index(found->second)] = new Entry{layout, symbol};
  }
  return found->second;
}

const Layout& LayoutOf(LayoutId id) { return entries[Index(id)]->layout; }

Name LayoutSymbol(LayoutId id) { return entries[Index(id)]->symbol; }

LayoutId ArrayLayout(LayoutId element, int64_t count, int word_size) {
  const Layout& one = LayoutOf(element);
  Layout all{one.size * count, one.align};
  for (int64_t index = 0; one.HasPointers() && index < count; ++index) {
    all.pointers.resize(index * one.size / word_size);
    all.pointers.insert(all.pointers.end(), one.pointers.begin(), one.pointers.end());
  }
  return InternLayout(all);
}

bool ParseLayoutSymbol(Name symbol, Layout& layout) {
  std::string_view text = symbol.text();
  if (!text.starts_with(kPrefix)) return false;
  std::vector<int64_t> numbers;
  for (const char* at = text.data() + kPrefix.size(); at < text.data() + text.size(); ++at) {
    at = std::from_chars(at, text.data() + text.size(), numbers.emplace_back()).ptr;
  }
  if (numbers.size() < 2) return false;
  layout = {numbers[0], static_cast<int32_t>(numbers[1])};
  for (size_t run = 2; run < numbers.size(); ++run) {
    layout.pointers.insert(layout.pointers.end(), numbers[run], run % 2 == 0);
  }
  return true;
}

}  // namespace goral::ssa
