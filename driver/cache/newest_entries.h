// Remembers which entry of records each package was last given, for a build that lacks its own.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "driver/cache/disk_cache.h"

namespace goral::driver {

// It is only a hint, so builds that run at once may lose each other's notes.
class NewestEntries {
 public:
  struct Note {
    uint64_t package;
    Digest key;
  };

  // Builds share their notes if they give the same `kind`.
  NewestEntries(const DiskCache& disk, Digest kind) : disk_(disk.Unshared()), key_(kind.With("newest")) {}

  // The newest come first, and a package has one at most.
  std::vector<Note> Read() const;
  void Add(std::vector<Note> notes) const;
  std::optional<std::string> EntryOf(const Note& note) const { return disk_.Get(note.key); }

 private:
  DiskCache disk_;
  Digest key_;
};

}  // namespace goral::driver
