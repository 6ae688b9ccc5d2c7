// One entry lists the last few logs of an executable with its flags: what each run looked at. The output of a
// run lies under the state of those things, so there is a result for every state that has passed.
#include "driver/command/test_cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/codec.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

constexpr size_t kMostLogs = 4;

Digest VariableDigest(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return Digest().With(value != nullptr, value != nullptr ? value : "");
}

// What os.Stat and os.Lstat can tell.
Digest StatusDigest(const std::string& path) {
  Digest digest;
  for (auto* look : {stat, lstat}) {
    struct stat status {};
    look(path.c_str(), &status);
    digest = digest.With(status.st_mode, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return digest;
}

Digest OpenedDigest(const std::string& path) {
  Digest digest = StatusDigest(path);
  if (IsFile(path)) return digest.With(ReadFile(path).value_or(""));
  for (const FolderEntry& entry : ListFolder(path))
    digest = digest.With(entry.name, StatusDigest(path + "/" + entry.name));
  return digest;
}

bool IsFileNewerThan(const std::string& path, timespec time) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) > std::pair(time.tv_sec, time.tv_nsec);
}

std::string RootOf(const LoadSettings& settings, const Site& site) {
  if (site.module) return site.module->folder;
  if (site.in_goroot) return settings.goroot;
  auto root = std::ranges::find_if(settings.gopath,
                                   [&](const std::string& each) { return IsWithin(site.folder, each); });
  return root == settings.gopath.end() ? site.folder : *root;
}

}  // namespace

bool AllowsCaching(const std::vector<std::string>& flags) {
  static const std::set<std::string_view> kAllowed = {"benchtime", "cpu",       "failfast", "fullpath",
                                                      "list",      "outputdir", "parallel", "run",
                                                      "short",     "skip",      "timeout",  "v"};
  return std::ranges::all_of(flags, [](std::string_view flag) {
    return CutPrefix(flag, "-test.") && kAllowed.contains(CutAt(flag, "="));
  });
}

TestCache::TestCache(const LoadSettings& settings, const Site& site,
                     const std::vector<std::string>& arguments, std::string log_path)
    : site_(site),
      root_(RootOf(settings, site)),
      real_root_(RealPath(root_)),
      disk_(settings.cache_folder.empty() ? "" : settings.cache_folder + "/tests", true),
      key_(Digest().With(site.folder)),
      log_path_(std::move(log_path)) {
  for (const std::string& word : arguments) key_ = key_.With(word);
  clock_gettime(CLOCK_REALTIME, &start_);
}

// A test may come to a file by any of its names, and the file need not exist.
bool TestCache::IsWatched(const std::string& path) const {
  if (IsWithin(JoinPath("", path), root_)) return true;
  for (std::string above = path; !above.empty(); above = ParentPath(above)) {
    if (std::string real = RealPath(above); !real.empty() && IsWithin(real, real_root_)) return true;
  }
  return false;
}

std::optional<Digest> TestCache::InputsOf(std::string_view log) const {
  Digest digest = key_.With(log, VariableDigest("GODEBUG"));
  // T.Chdir goes back with File.Chdir, which is not logged. So a name may lie in any earlier folder.
  std::set<std::string> folders = {site_.folder};
  std::set<std::pair<std::string_view, std::string>> seen;
  for (std::string_view line : Split(log, "\n")) {
    std::string_view action = CutAt(line, " ");
    if (action == "#") continue;
    if (action == "getenv") {
      if (seen.emplace(action, line).second) digest = digest.With(VariableDigest(std::string(line)));
      continue;
    }
    for (const std::string& folder : folders) {
      // It is not cleaned, since .. after a link leads elsewhere.
      std::string path = line.starts_with('/') ? std::string(line) : folder + "/" + std::string(line);
      if (!seen.emplace(action, path).second || !IsWatched(path)) continue;
      if (IsFileNewerThan(path, start_)) return std::nullopt;
      digest = digest.With(action == "open" ? OpenedDigest(path) : StatusDigest(path));
    }
    // Package os logs the new folder's whole path. One that is gone was temporary.
    if (action == "chdir" && IsFolder(std::string(line))) folders.emplace(line);
  }
  return digest;
}

std::vector<std::string> TestCache::KnownLogs() const {
  std::string entry = disk_.Get(key_).value_or("");
  std::vector<std::string> logs;
  for (Decoder in(entry); !in.done();) logs.emplace_back(in.Bytes());
  return logs;
}

std::optional<std::string> TestCache::Find() const {
  for (const std::string& log : KnownLogs()) {
    std::optional<Digest> inputs = InputsOf(log);
    if (std::optional<std::string> output = inputs ? disk_.Get(*inputs) : std::nullopt) return output;
  }
  return std::nullopt;
}

void TestCache::Store(std::string_view output) const {
  std::string log = ReadFile(log_path_).value_or("");
  std::optional<Digest> inputs =
      log.starts_with("# test log\n") && log.ends_with('\n') ? InputsOf(log) : std::nullopt;
  if (!inputs) return;
  disk_.Put(*inputs, output);
  std::vector<std::string> logs = KnownLogs();
  std::erase(logs, log);
  logs.insert(logs.begin(), log);
  Encoder out;
  for (size_t i = 0; i < std::min(logs.size(), kMostLogs); ++i) out.Bytes(logs[i]);
  disk_.Put(key_, out.Take());
  disk_.Trim();
}

}  // namespace goral::driver
