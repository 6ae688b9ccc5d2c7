#include "driver/cache/stamps.h"

#include <algorithm>
#include <array>

namespace goral::driver {
namespace {

// No import path has one of these.
constexpr std::array<bool, 256> kEndsWord = [] {
  std::array<bool, 256> table{};
  for (char c : std::string_view(" ,[]()*;{}:&\"=<")) table[c] = true;
  return table;
}();

}  // namespace

void Stamps::Add(Name prefix, Home more) {
  longest_prefix_ = std::max(longest_prefix_, prefix.text().size());
  auto [entry, is_new] = by_prefix_.try_emplace(prefix.text(), homes_.size());
  Home& home = is_new ? homes_.emplace_back() : homes_[entry->second];
  home = {home.key.With(prefix.text(), more.key), std::max(home.height, more.height),
          home.declarations + more.declarations, (is_new ? prefix.hash() : home.identity) + more.identity};
}

// Any dot may end a prefix. One too many costs only a needless compilation.
void Stamps::NoteMentions(std::string_view word, Stamp& stamp) const {
  // The name of a layout may have millions of them.
  word = word.substr(0, longest_prefix_ + 1);
  for (size_t dot = word.find('.'); dot != std::string_view::npos; dot = word.find('.', dot + 1)) {
    auto found = by_prefix_.find(word.substr(0, dot));
    if (found == by_prefix_.end()) continue;
    const Home& home = homes_[found->second];
    stamp.digest = stamp.digest.With(home.key);
    stamp.mentions_others |= stamp.home >= 0 && stamp.home != found->second;
    if (stamp.home < 0 || home.height > homes_[stamp.home].height) stamp.home = found->second;
  }
}

Stamps::Stamp Stamps::Of(Name symbol) const {
  Stamp stamp{base_};
  for (std::string_view text = symbol.text(); !text.empty();) {
    std::string_view word(text.begin(),
                          std::ranges::find_if(text, [](unsigned char c) { return kEndsWord[c]; }));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (!word.starts_with('.')) {
      NoteMentions(word, stamp);
      continue;
    }
    // As in ...os.Signal and type:.eq.os.File.
    for (size_t dot = 0; dot != std::string_view::npos; dot = word.find('.', dot + 1))
      NoteMentions(word.substr(dot + 1), stamp);
  }
  return stamp;
}

}  // namespace goral::driver
