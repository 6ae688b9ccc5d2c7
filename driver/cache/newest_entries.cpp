#include "driver/cache/newest_entries.h"

#include <unordered_set>

#include "support/codec.h"

namespace goral::driver {

std::vector<NewestEntries::Note> NewestEntries::Read() const {
  std::string bytes = disk_.Get(key_).value_or("");
  std::vector<Note> notes;
  for (Decoder in(bytes); !in.done();) notes.push_back({in.Number(), in.ReadDigest()});
  return notes;
}

void NewestEntries::Add(std::vector<Note> notes) const {
  constexpr size_t kMostNotes = 8192;
  if (notes.empty()) return;
  std::unordered_set<uint64_t> renewed;
  for (const Note& note : notes) renewed.insert(note.package);
  for (const Note& old : Read()) {
    if (notes.size() < kMostNotes && !renewed.contains(old.package)) notes.push_back(old);
  }
  Encoder out;
  for (const auto& [package, key] : notes) {
    out.Number(package);
    out.Write(key);
  }
  disk_.Keep(key_, out.bytes());
}

}  // namespace goral::driver
