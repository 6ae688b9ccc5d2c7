// Finds from a symbol's name alone all that its contents depend on.
//
// A name spells the package that declares the symbol and that of each type argument, and nothing beyond those
// packages, their imports and the runtime can change it.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/digest.h"
#include "support/name.h"

namespace goral::driver {

class Stamps {
 public:
  // The symbols that start with one package's prefix.
  struct Home {
    Digest key;      // Covers the package, and whatever else it depends on.
    int height = 0;  // Above that of each import.
    size_t declarations = 0;
    uint64_t identity = 0;  // Stays the same whatever is edited, and for every target.
  };
  struct Stamp {
    Digest digest;
    int home = -1;  // The highest of those that the name mentions, if any.
    bool mentions_others = false;
  };

  // Covers what all symbols depend on.
  void AddToAll(Digest key) { base_ = base_.With(key); }
  // May be called more than once for a prefix.
  void Add(Name prefix, Home more);

  size_t size() const { return homes_.size(); }
  Digest KeyOf(size_t home) const { return base_.With(homes_[home].key); }
  size_t DeclarationsOf(size_t home) const { return homes_[home].declarations; }
  uint64_t IdentityOf(size_t home) const { return homes_[home].identity; }
  Stamp Of(Name symbol) const;

 private:
  void NoteMentions(std::string_view word, Stamp& stamp) const;

  Digest base_;
  size_t longest_prefix_ = 0;
  std::vector<Home> homes_;
  std::unordered_map<std::string_view, int> by_prefix_;
};

}  // namespace goral::driver
