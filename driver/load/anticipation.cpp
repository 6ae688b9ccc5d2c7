// The part of the loader that works for several builds at once. Nothing that it leaves may show in a build
// that does not import it, so it stops short of whatever can fail or depends on which packages are named.
#include <algorithm>

#include "driver/load/loader.h"
#include "support/check.h"

namespace goral::driver {

// Those that are the same in every build, and known to be free of errors. Each follows its imports.
std::vector<LoadedPackage*> Loader::FindSettled(std::span<const Site> sites) {
  std::set<const LoadedPackage*> seen;
  for (auto& [path, loaded] : by_path_) OrderSurveyed(loaded, seen);
  std::set<std::string_view> named;
  for (const Site& site : sites) named.insert(site.import_path);
  std::set<const LoadedPackage*> is_settled;
  std::vector<LoadedPackage*> settled;
  for (LoadedPackage* loaded : std::exchange(ordered_, {})) {
    if (named.contains(loaded->site.import_path) || !loaded->contents.error.empty() ||
        loaded->contents.UsesC() ||
        !std::ranges::all_of(loaded->likely_imports,
                             [&](const LoadedPackage* imported) { return is_settled.contains(imported); }) ||
        !IsTrusted(*loaded))
      continue;
    is_settled.insert(settled.emplace_back(loaded));
  }
  return settled;
}

bool Loader::Anticipate(std::span<const Site> sites, bool with_tests,
                        std::span<const std::string_view> library) {
  Activity activity("phase", "load for all");
  for (std::string_view path : library) {
    pool_->Submit([this, path] { SurveyImport(std::string(path), {.is_test_main = true}); });
  }
  pool_->ForEach(sites.size(), [&](size_t index) {
    const LoadedPackage importer{.site = sites[index]};
    Contents contents = tree_.Read(importer.site, with_tests);
    for (const std::vector<GoFile>* files : {&contents.files, &contents.tests, &contents.external_tests}) {
      for (const GoFile& file : *files) {
        for (const std::string& path : file.likely_imports) SurveyImport(path, importer);
      }
    }
  });
  pool_->Wait();
  std::vector<LoadedPackage*> settled = FindSettled(sites);
  for (LoadedPackage* loaded : settled) loaded->is_parsed = true;
  pool_->ForEach(settled.size(), [&](size_t index) { Parse(*settled[index]); });
  // If the survey was misled, parsing has gone beyond them.
  bool is_usable = std::ranges::all_of(settled, [](const LoadedPackage* loaded) {
    return loaded->is_trusted && loaded->imports == loaded->likely_imports;
  });
  if (is_usable) DeclareAll(settled);
  for (auto& [path, loaded] : by_path_) loaded.is_anticipated = true;
  Suspend();
  return is_usable && !diagnostics_.has_errors();
}

void Loader::Resume(int threads, const DiskCache* cache, const DiskCache* own_cache) {
  Resume(threads);
  cache_ = cache;
  own_cache_ = own_cache;
}

}  // namespace goral::driver
