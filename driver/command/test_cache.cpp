#include "driver/command/test_cache.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "driver/cache/codec.h"
#include "driver/command/environment.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

Digest VariableDigest(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return Digest().With(value != nullptr, value != nullptr ? value : "");
}

Digest Opened(const std::string& path) {
  Digest digest = FileIdentity(path);
  if (IsFile(path)) return digest.With(ReadFile(path).value_or(""));
  for (const FolderEntry& entry : ListFolder(path))
    digest = digest.With(entry.name, FileIdentity(path + "/" + entry.name));
  return digest;
}

}  // namespace

bool AllowsCaching(const std::vector<std::string>& flags) {
  static const std::set<std::string_view> kAllowed = {"benchtime", "cpu",          "failfast", "fullpath",
                                                      "list",      "paniconexit0", "parallel", "run",
                                                      "short",     "skip",         "timeout",  "v"};
  return std::ranges::all_of(flags, [](std::string_view flag) {
    return CutPrefix(flag, "-test.") && kAllowed.contains(CutAt(flag, "="));
  });
}

std::string TestCacheFolder() { return CacheFolder().empty() ? "" : CacheFolder() + "/tests"; }

TestCache::TestCache(const Site& site, const std::string& executable,
                     const std::vector<std::string>& arguments, std::string log_path)
    : site_(site),
      disk_(TestCacheFolder(), true),
      key_(Digest().With(site.folder)),
      log_path_(std::move(log_path)) {
  for (const std::string& word : arguments)
    key_ = key_.With(word == executable ? ReadFile(word).value_or("") : word);
}

// Files outside the module are taken to be temporary, or to stay as they are.
Digest TestCache::InputsOf(std::string_view log) const {
  Digest digest = VariableDigest("GODEBUG");
  std::string folder = site_.folder;
  for (std::string_view line : Split(log, "\n")) {
    std::string_view action = CutAt(line, " ");
    std::string path = JoinPath(folder, line);
    if (action == "getenv") {
      digest = digest.With(VariableDigest(std::string(line)));
    } else if (action == "chdir") {
      folder = path;
    } else if (action != "#" && IsWithin(path, site_.module ? site_.module->folder : site_.folder)) {
      digest = digest.With(action == "open" ? Opened(path) : FileIdentity(path));
    }
  }
  return digest;
}

std::optional<std::string> TestCache::Find() const {
  std::optional<std::string> entry = disk_.Get(key_);
  if (!entry) return std::nullopt;
  Decoder in(*entry);
  std::string_view log = in.Bytes();
  if (in.Bytes() != InputsOf(log).Hex()) return std::nullopt;
  return std::string(in.Bytes());
}

void TestCache::Store(std::string_view output) const {
  std::optional<std::string> log = ReadFile(log_path_);
  if (!log || !log->starts_with("# test log\n")) return;
  Encoder out;
  out.Bytes(*log);
  out.Bytes(InputsOf(*log).Hex());
  out.Bytes(output);
  disk_.Put(key_, out.Take());
  disk_.Trim();
}

}  // namespace goral::driver
