// Brings modules into the module cache when a build first needs them.
#include <fnmatch.h>

#include <algorithm>

#include "driver/load/fatal.h"
#include "driver/load/modules.h"
#include "driver/load/process.h"
#include "frontend/types/program.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// Whether a pattern of the comma-separated list matches the path or a parent of it.
bool IsListed(std::string_view patterns, const std::string& path) {
  return std::ranges::any_of(Split(patterns, ","), [&](std::string_view pattern) {
    return fnmatch(JoinPath("", pattern).c_str(), path.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
  });
}

}  // namespace

std::string Modules::DownloadPath(const ModuleVersion& module, std::string_view suffix) const {
  return fmt::format("{}/cache/download/{}/@v/{}{}", settings_.module_cache, EscapeCase(module.path),
                     EscapeCase(module.version), suffix);
}

std::string Modules::Download(const ModuleVersion& module, bool whole) const {
  std::string name = module.path + "@" + module.version;
  std::string sum = Sum({module.path, whole ? module.version : module.version + "/go.mod"});
  if (sum.empty())
    return fmt::format("missing go.sum entry for {}; to add it:\n\tgo mod download {}", name, module.path);
  if (IsListed(settings_.private_modules, module.path)) {
    return fmt::format(
        "{} is private, and Goral fetches only from proxies; to fetch it:\n\tgo mod download {}", name,
        module.path);
  }
  if (whole) fmt::print(stderr, "goral: downloading {} {}\n", module.path, module.version);
  Command fetch{{BesideThisProgram("goral-fetch"), whole ? "zip" : "mod", settings_.proxies,
                 settings_.module_cache, module.path, module.version, sum}};
  return Wait(Start(fetch)) == 0 ? "" : "cannot download " + name;
}

std::string Modules::Prepare(const Module& module) const {
  if (module.is_main || !vendor_folder_.empty()) return "";
  std::lock_guard lock(mutex_);
  auto [outcome, is_new] = prepared_.try_emplace(&module);
  std::string& error = outcome->second;
  if (!is_new) return error;
  ModuleVersion source =
      module.replacement ? module.replacement->with : ModuleVersion{module.path, module.version};
  if (source.version.empty()) {
    if (IsFolder(module.folder)) return error = ReadGoVersion(module);
    return error = fmt::format("{}@{}: replacement directory {} does not exist", module.path, module.version,
                               module.replacement->written);
  }
  if (!IsFolder(module.folder)) {
    if (!IsFile(DownloadPath(source, ".mod"))) error = Download(source, false);
    if (error.empty()) error = Download(source, true);
    if (!error.empty()) return error;
  }
  std::string cached(Trim(ReadFile(DownloadPath(source, ".ziphash")).value_or("")));
  if (std::string sum = Sum(source); !cached.empty() && !sum.empty() && cached != sum) {
    return error = fmt::format("verifying {}@{}: checksum mismatch\n\tdownloaded: {}\n\tgo.sum:     {}",
                               source.path, source.version, cached, sum);
  }
  return error = ReadGoVersion(module);
}

std::string Modules::ReadGoVersion(const Module& module) const {
  ModuleFile file = FileOf({module.path, module.version});
  module.go = file.go;
  module.language_version = file.language_version();
  if (module.language_version <= types::kLanguageVersion) return "";
  return fmt::format("{}@{} requires go >= {}, but Goral compiles Go 1.{}", module.path, module.version,
                     file.go, types::kLanguageVersion);
}

}  // namespace goral::driver
