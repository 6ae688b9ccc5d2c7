// An entry holds the table of names, and then records: kind, name, stamp and bytes. The stamp is left out
// where the entry's key covers it, as it does for most.
#include "driver/cache/record_cache.h"

#include "support/check.h"

namespace goral::driver {
namespace {

void ForEachRecord(std::string_view entry, std::vector<Name>& names, auto visit) {
  Decoder in(entry);
  in.ReadNames(names);
  while (!in.done()) {
    auto kind = static_cast<RecordKind>(in.Number());
    Name name = in.ReadName();
    std::optional<Digest> stamp = in.Number() != 0 ? std::optional(in.ReadDigest()) : std::nullopt;
    visit(kind, name, stamp, in.Bytes());
  }
}

}  // namespace

void RecordCache::Open(const DiskCache& disk, Stamps stamps, Digest kind, const std::string& claims_path,
                       ThreadPool& pool) {
  Activity activity("phase", "read the cache");
  disk_ = &disk;
  stamps_ = std::move(stamps);
  newest_.emplace(disk, kind);
  std::vector<Digest> keys;
  for (size_t home = 0; home < stamps_.size(); ++home) {
    entries_.emplace_back();
    keys.push_back(stamps_.KeyOf(home));
  }
  disk.Prefetch(keys);
  if (!claims_path.empty()) ClaimAbsent(claims_path);
  pool.ForEach(entries_.size(), [&](size_t home) { Read(home); });
  ReadEarlier(pool);
  size_t count = 0;
  uint32_t last_name = 0;
  for (const Entry& entry : entries_) {
    count += entry.records.size();
    for (Name name : entry.names) last_name = std::max(last_name, name.id());
  }
  places_.reserve(count);
  for (const Entry& entry : entries_) {
    for (const Record& record : entry.records) {
      std::vector<uint32_t>& indices = indices_[static_cast<size_t>(record.kind)];
      if (indices.empty()) indices.resize(size_t{last_name} + 1);
      places_.push_back({&entry, &record});
      indices[record.name.id()] = places_.size();
    }
  }
}

void RecordCache::ClaimAbsent(const std::string& path) {
  // Less is sooner compiled twice than waited for.
  constexpr size_t kFewestDeclarations = 1000;
  std::vector<size_t> homes;
  std::vector<Digest> keys;
  size_t declarations = 0;
  for (size_t home = 0; home < entries_.size(); ++home) {
    if (disk_->Has(stamps_.KeyOf(home))) continue;
    homes.push_back(home);
    keys.push_back(stamps_.KeyOf(home));
    declarations += stamps_.DeclarationsOf(home);
  }
  if (declarations < kFewestDeclarations) return;
  std::vector<Digest> awaited = claims_.emplace(path).Take(std::move(keys));
  // If the other build failed or could not write, this one would only keep the next waiting for the same.
  if (!std::ranges::all_of(awaited, [&](Digest key) { return disk_->Has(key); })) return claims_.reset();
  for (size_t home : homes) entries_[home].is_claimed = true;
}

void RecordCache::Read(size_t home) {
  Entry& entry = entries_[home];
  entry.bytes = disk_->Get(stamps_.KeyOf(home)).value_or("");
  if (entry.bytes.empty()) return;
  if (std::exchange(entry.is_claimed, false)) claims_->Drop(stamps_.KeyOf(home));
  ForEachRecord(entry.bytes, entry.names,
                [&](RecordKind kind, Name name, std::optional<Digest> stamp, std::string_view bytes) {
                  if (!stamp || stamp == stamps_.Of(name).digest)
                    entry.records.push_back({kind, name, bytes});
                });
}

void RecordCache::ReadEarlier(ThreadPool& pool) {
  std::unordered_map<uint64_t, Entry*> absent;
  for (size_t home = 0; home < entries_.size(); ++home) {
    if (entries_[home].bytes.empty()) absent[stamps_.IdentityOf(home)] = &entries_[home];
  }
  if (absent.empty()) return;
  std::vector<NewestEntries::Note> notes = newest_->Read();
  std::erase_if(notes, [&](const NewestEntries::Note& note) { return !absent.contains(note.package); });
  pool.ForEach(notes.size(), [&](size_t index) {
    Entry& entry = *absent.at(notes[index].package);
    entry.bytes = newest_->EntryOf(notes[index]).value_or("");
    if (entry.bytes.empty()) return;
    entry.is_earlier = true;
    ForEachRecord(entry.bytes, entry.names, [&](RecordKind kind, Name name, auto, std::string_view bytes) {
      if (kind == RecordKind::kSymbol) entry.records.push_back({RecordKind::kEarlierSymbol, name, bytes});
    });
  });
}

std::optional<Decoder> RecordCache::Find(RecordKind kind, Name name) const {
  const std::vector<uint32_t>& indices = indices_[static_cast<size_t>(kind)];
  if (name.id() >= indices.size() || indices[name.id()] == 0) return std::nullopt;
  auto [entry, record] = places_[indices[name.id()] - 1];
  return Decoder(record->bytes, entry->names);
}

void RecordCache::Add(RecordKind kind, Name name, int home, Writer write) {
  if (home < 0 || Find(kind, name)) return;
  Entry& entry = entries_[home];
  std::lock_guard lock(entry.mutex);
  entry.additions.push_back({kind, name, std::move(write)});
}

void RecordCache::Write(size_t home) {
  Entry& entry = entries_[home];
  if (entry.additions.empty()) {
    // An empty entry tells those that wait that they need not claim it in turn.
    if (entry.is_claimed) disk_->Keep(stamps_.KeyOf(home), Encoder().TakeWithNames());
    return;
  }
  if (entry.is_earlier) {
    entry.names.clear();
    entry.records.clear();
  }
  // Old records keep their bytes, so the table of names only grows.
  Encoder out(entry.names);
  auto put = [&](RecordKind kind, Name name, auto write) {
    Stamps::Stamp stamp = stamps_.Of(name);
    bool needs_stamp = stamp.mentions_others || (stamp.home >= 0 && std::cmp_not_equal(stamp.home, home));
    out.Number(static_cast<uint64_t>(kind));
    out.Write(name);
    out.Number(needs_stamp ? 1 : 0);
    if (needs_stamp) out.Write(stamp.digest);
    out.Section(write);
  };
  for (const Record& record : entry.records) put(record.kind, record.name, [&] { out.Append(record.bytes); });
  for (const Addition& addition : entry.additions)
    put(addition.kind, addition.name, [&] { addition.write(out); });
  disk_->Put(stamps_.KeyOf(home), out.TakeWithNames());
}

void RecordCache::Store(ThreadPool& pool) {
  Activity activity("phase", "write the cache");
  pool.ForEach(entries_.size(), [&](size_t home) { Write(home); });
  std::vector<NewestEntries::Note> written;
  for (size_t home = 0; home < entries_.size(); ++home) {
    if (!entries_[home].additions.empty()) written.push_back({stamps_.IdentityOf(home), stamps_.KeyOf(home)});
  }
  newest_->Add(std::move(written));
  claims_.reset();
}

}  // namespace goral::driver
