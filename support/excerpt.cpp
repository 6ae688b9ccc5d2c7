#include "support/excerpt.h"

#include <utf8proc.h>

#include <algorithm>
#include <vector>

namespace goral {
namespace {

constexpr utf8proc_int32_t kReplacement = 0xfffd;

// Calls visit(character, its bytes).
template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &character);
    size_t taken = size > 0 ? size : 1;
    visit(size > 0 ? character : kReplacement, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

std::vector<int> Folded(std::string_view text) {
  std::vector<int> characters;
  ForEachCharacter(
      text, [&](int character, std::string_view) { characters.push_back(utf8proc_tolower(character)); });
  return characters;
}

// A slip inserts, drops or replaces a character, or exchanges two neighbours.
bool IsWithin(std::span<const int> a, std::span<const int> b, size_t slips) {
  size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a = a.subspan(same);
  b = b.subspan(same);
  if (a.empty() || b.empty()) return a.size() + b.size() <= slips;
  if (slips-- == 0) return false;
  bool is_exchanged = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return IsWithin(a.subspan(1), b, slips) || IsWithin(a, b.subspan(1), slips) ||
         IsWithin(a.subspan(1), b.subspan(1), slips) ||
         (is_exchanged && IsWithin(a.subspan(2), b.subspan(2), slips));
}

}  // namespace

std::string Excerpt(std::string_view text, size_t offset) {
  constexpr size_t kContext = 100;
  size_t begin = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  std::string line = offset - begin > kContext ? "\t..." : "\t";
  std::string caret = offset - begin > kContext ? "\t   " : "\t";
  const char* first = text.data() + std::max(begin, offset - std::min(offset, kContext));
  const char* at = text.data() + offset;
  ForEachCharacter(text.substr(begin, std::min(end, offset + 2 * kContext) - begin),
                   [&](int character, std::string_view bytes) {
                     if (bytes.data() < first || bytes.data() > at + kContext || character == 0xfeff) return;
                     utf8proc_category_t category = utf8proc_category(character);
                     bool is_replaced = character == kReplacement || category == UTF8PROC_CATEGORY_CF ||
                                        (category == UTF8PROC_CATEGORY_CC && character != '\t');
                     line += is_replaced ? "\uFFFD" : bytes;
                     if (bytes.data() < at)
                       caret += character == '\t'
                                    ? "\t"
                                    : std::string(is_replaced ? 1 : utf8proc_charwidth(character), ' ');
                   });
  return line + (end - offset > kContext + 1 ? "...\n" : "\n") + caret + "^\n";
}

std::string_view NearestSpelling(std::string_view typed, std::span<const std::string_view> candidates) {
  std::vector<int> wanted = Folded(typed);
  size_t best_slips = std::min<size_t>(wanted.size() / 3, 2);
  std::string_view best;
  for (std::string_view candidate : candidates) {
    std::vector<int> characters = Folded(candidate);
    for (size_t slips = 0; slips <= best_slips && candidate != typed; ++slips) {
      if (!IsWithin(wanted, characters, slips)) continue;
      if (best.empty() || slips < best_slips || candidate < best) best = candidate;
      best_slips = slips;
    }
  }
  return best;
}

}  // namespace goral
