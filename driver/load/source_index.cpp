#include "driver/load/source_index.h"

#include <sys/stat.h>

#include <ctime>

#include "support/codec.h"
#include "support/files.h"
#include "support/limit.h"

namespace goral::driver {

SourceIndex::SourceIndex(const DiskCache& cache, const std::string& folder)
    : cache_(cache), key_(Digest().With("index", folder)) {
  std::string bytes = cache.Get(key_).value_or("");
  for (Decoder in(bytes); !in.done();) {
    Entry& entry = entries_[std::string(in.Bytes())];
    for (Digest* digest : {&entry.identity, &entry.digest}) *digest = in.ReadDigest();
    entry.size = in.Number();
    auto& [package, constraint, debug_settings, imports, error] = entry.header;
    for (std::string* text : {&package, &constraint, &error}) *text = in.Bytes();
    for (std::vector<std::string>* list : {&debug_settings, &imports}) {
      list->resize(in.Number());
      for (std::string& text : *list) text = in.Bytes();
    }
  }
}

const SourceIndex::Entry* SourceIndex::Find(const std::string& path, Digest& identity) const {
  // A file that has just been written may be written again within the same tick of the file system's clock.
  constexpr time_t kLongestTick = 2;
  struct stat status {};
  identity = {};
  if (stat(path.c_str(), &status) != 0 ||
      std::max(status.st_ctime, status.st_mtime) + kLongestTick >= std::time(nullptr))
    return nullptr;
  identity = FileIdentity(status).With(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  auto known = entries_.find(BaseName(path));
  return known != entries_.end() && known->second.identity == identity ? &known->second : nullptr;
}

void SourceIndex::Note(const std::string& path, Entry entry) {
  if (entry.identity == Digest()) return;
  entries_[std::string(BaseName(path))] = std::move(entry);
  has_changed_ = true;
}

void SourceIndex::Store() const {
  if (!has_changed_) return;
  Encoder out;
  for (const auto& [name, entry] : entries_) {
    out.Bytes(name);
    for (Digest digest : {entry.identity, entry.digest}) out.Write(digest);
    out.Number(entry.size);
    const auto& [package, constraint, debug_settings, imports, error] = entry.header;
    for (const std::string* text : {&package, &constraint, &error}) out.Bytes(*text);
    for (const std::vector<std::string>* list : {&debug_settings, &imports}) {
      out.Number(list->size());
      for (const std::string& text : *list) out.Bytes(text);
    }
  }
  cache_.Put(key_, out.bytes());
}

std::string ReadUnchanged(const std::string& path, Digest digest) {
  std::string text = ReadFile(path).value_or("");
  if (Digest::Of(text) != digest) PastLimit(path + " changed during the build; build again");
  return text;
}

}  // namespace goral::driver
