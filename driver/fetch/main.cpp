// goral-fetch: downloads one module, or its go.mod, into the module cache as the go command lays that out.
//
// It is a program of its own so that builds which download nothing never load the network libraries.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "driver/fetch/archive.h"
#include "driver/fetch/proxy.h"
#include "driver/load/fatal.h"
#include "driver/load/module_file.h"
#include "support/files.h"

namespace goral::driver {
namespace {

class Fetcher {
 public:
  Fetcher(std::string proxies, std::string cache, ModuleVersion module, std::string sum)
      : proxies_(std::move(proxies)),
        cache_(std::move(cache)),
        module_(std::move(module)),
        sum_(std::move(sum)) {}

  void ModFile() const {
    std::string text = Get(".mod");
    Verify(HashFiles({{"go.mod", text}}), "/go.mod");
    Store(".mod", text);
  }

  // Nothing is written until the whole archive has been checked.
  void Source() const {
    std::string zip = Get(".zip");
    Files files;
    if (std::string error = ReadArchive(zip, name_ + "/", files); !error.empty())
      Fatal("{}: {}", name_, error);
    Verify(HashFiles(files), "");
    Store(".zip", zip);
    Store(".ziphash", sum_);
    std::string folder = JoinPath(cache_, EscapeCase(name_));
    std::string unfinished = folder + temporary_suffix_;
    bool ok = MakeFolders(unfinished);
    for (const auto& [name, text] : files) {
      if (!ok || name.ends_with('/')) continue;
      std::string path = JoinPath(unfinished, PathBelow(name, name_));
      ok = MakeFolders(ParentPath(path)) && WriteFile(path, text) && chmod(path.c_str(), 0444) == 0;
    }
    if (ok && rename(unfinished.c_str(), folder.c_str()) == 0) return;
    std::string why = std::strerror(errno);
    RemoveTree(unfinished);
    // Another build may have been quicker.
    if (!IsFolder(folder)) Fatal("cannot write {}: {}", folder, why);
  }

 private:
  std::string Get(std::string_view suffix) const {
    std::string body;
    std::string error = AskProxies(proxies_, stem_ + std::string(suffix), body);
    if (!error.empty()) Fatal("{}: {}", name_, error);
    return body;
  }

  void Verify(const std::string& hash, std::string_view part) const {
    if (hash == sum_) return;
    Fatal(
        "verifying {}{}: checksum mismatch\n\tdownloaded: {}\n\tgo.sum:     {}\n"
        "The download is not the code that go.sum records, so it was thrown away.",
        name_, part, hash, sum_);
  }

  void Store(std::string_view suffix, std::string_view text) const {
    std::string path = fmt::format("{}/cache/download/{}{}", cache_, stem_, suffix);
    std::string unfinished = path + temporary_suffix_;
    if (MakeFolders(ParentPath(path)) && WriteFile(unfinished, text) &&
        rename(unfinished.c_str(), path.c_str()) == 0)
      return;
    std::string why = std::strerror(errno);
    RemoveTree(unfinished);
    Fatal("cannot write {}: {}", path, why);
  }

  std::string proxies_;
  std::string cache_;
  ModuleVersion module_;
  std::string sum_;
  std::string name_ = module_.path + "@" + module_.version;
  std::string stem_ = EscapeCase(module_.path + "/@v/" + module_.version);
  std::string temporary_suffix_ = fmt::format(".tmp-{}", getpid());
};

}  // namespace
}  // namespace goral::driver

int main(int argc, char** argv) {
  if (argc != 7) goral::driver::Fatal("usage: goral-fetch mod|zip PROXIES CACHE MODULE VERSION SUM");
  goral::driver::Fetcher fetcher(argv[2], argv[3], {argv[4], argv[5]}, argv[6]);
  std::string_view(argv[1]) == "mod" ? fetcher.ModFile() : fetcher.Source();
}
