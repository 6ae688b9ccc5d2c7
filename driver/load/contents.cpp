// Reads the files of a package that belong to the build.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "driver/load/portable.h"
#include "driver/load/source_tree.h"
#include "support/files.h"

namespace goral::driver {
namespace {

class ContentsReader {
 public:
  ContentsReader(const LoadSettings& settings, const Site& site, const BuildTags& tags, bool with_tests,
                 Contents& contents)
      : settings_(settings), site_(site), tags_(tags), with_tests_(with_tests), contents_(contents) {}

  // `text` is null for a file that has to be read. A forced file belongs whatever its constraints.
  void Add(const std::string& path, const std::string_view* text, bool forced) {
    std::string name(BaseName(path));
    if (!forced && !tags_.MatchesName(name)) return contents_.excluded.push_back(name);
    bool is_test = name.ends_with("_test.go");
    if (is_test && !with_tests_) {
      contents_.has_tests = true;
      return;
    }
    std::optional<std::string> read = text ? std::string(*text) : settings_.files.Read(path);
    if (!read) return Fail(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    FileHeader header = ReadHeader(*read);
    Verdict verdict = tags_.Evaluate(header.constraint, contents_.has_assembly);
    if (verdict.malformed) header.error = "malformed //go:build line: " + header.constraint;
    if (!forced && !header.error.empty()) return Fail(fmt::format("{}: {}", path, header.error));
    bool holds = (forced || verdict.holds) && header.package != "documentation";
    bool imports_c = std::ranges::count(header.imports, "C") > 0;
    if (imports_c && settings_.wants_cgo && !site_.in_goroot &&
        (forced || tags_.With("cgo").Evaluate(header.constraint, contents_.has_assembly).holds)) {
      contents_.cgo_files.push_back(name);
      return Fail(
          fmt::format("CGO_ENABLED=1 is not supported by Goral, and {} imports \"C\"; to build without "
                      "such files, set CGO_ENABLED=0",
                      path));
    }
    if (holds && imports_c && is_test) return Fail(fmt::format("use of cgo in test {} not supported", path));
    if (holds && imports_c) contents_.cgo_files.push_back(name);
    if (!holds || imports_c) return contents_.excluded.push_back(name);

    bool is_external = is_test && header.package.ends_with("_test") && header.package != contents_.name;
    if (is_external) header.package.resize(header.package.size() - 5);
    // A missing package clause is left for the parser to report.
    if (!header.package.empty()) SetName(header.package, name);
    contents_.has_tests |= is_test;
    for (std::string& setting : header.debug_settings) contents_.debug_settings.push_back(std::move(setting));
    (is_external ? contents_.external_tests
     : is_test   ? contents_.tests
                 : contents_.files)
        .push_back({path, std::move(*read), verdict.language_version, std::move(header.imports)});
  }

 private:
  void Fail(const std::string& message) {
    if (contents_.error.empty()) contents_.error = message;
  }

  void SetName(const std::string& package, const std::string& file) {
    if (contents_.name.empty()) {
      contents_.name = package;
      first_file_ = file;
    } else if (contents_.name != package) {
      Fail(fmt::format("found packages {} ({}) and {} ({}) in {}", contents_.name, first_file_, package, file,
                       site_.folder));
    }
  }

  const LoadSettings& settings_;
  const Site& site_;
  const BuildTags& tags_;
  bool with_tests_;
  Contents& contents_;
  std::string first_file_;
};

bool IsAssembly(const FolderEntry& entry) { return entry.name.ends_with(".s"); }

// Whether the go command would assemble one of the files.
bool SelectsAssembly(const SourceFiles& files, const Site& site, const std::vector<FolderEntry>& entries,
                     const BuildTags& tags) {
  return std::ranges::any_of(entries, [&](const FolderEntry& entry) {
    if (!IsAssembly(entry) || !tags.MatchesName(entry.name)) return false;
    std::string text = files.Read(site.folder + "/" + entry.name).value_or("");
    return tags.Evaluate(ReadHeader(text).constraint, true).holds;
  });
}

}  // namespace

Contents SourceTree::Read(const Site& site, bool with_tests) const {
  if (!site.error.empty()) return {.error = site.error};
  const PackageOverlay* overlay = site.in_goroot ? overlay_.Find(site.import_path) : nullptr;
  std::vector<FolderEntry> entries;
  for (const std::string& name : site.listed_files) entries.push_back({name});
  if (entries.empty() && !(overlay && overlay->replaces_all)) entries = settings_.files.List(site.folder);
  std::erase_if(entries, [](const FolderEntry& entry) {
    return entry.is_folder || entry.name[0] == '.' || entry.name[0] == '_';
  });
  Contents native = ReadFiles(site, entries, tags_, with_tests);
  if (site.in_goroot || !SelectsAssembly(settings_.files, site, entries, tags_)) return native;
  Contents portable = ReadFiles(site, entries, tags_.WithoutMachine(), with_tests);
  return CanStandIn(portable, native) ? portable : native;
}

Contents SourceTree::ReadFiles(const Site& site, const std::vector<FolderEntry>& entries,
                               const BuildTags& tags, bool with_tests) const {
  const PackageOverlay* overlay = site.in_goroot ? overlay_.Find(site.import_path) : nullptr;
  Contents contents{.has_assembly = std::ranges::any_of(entries, IsAssembly)};
  ContentsReader reader(settings_, site, tags, with_tests, contents);
  for (const FolderEntry& entry : entries) {
    if (!entry.name.ends_with(".go") || (overlay && overlay->hidden.contains(entry.name))) continue;
    std::string path = site.folder + "/" + entry.name;
    if (entry.is_link && IsFolder(path)) continue;
    reader.Add(path, nullptr,
               !site.listed_files.empty() || (overlay && overlay->forced.contains(entry.name)));
  }
  if (overlay) {
    for (const PackageOverlay::File& file : overlay->added) reader.Add(file.path, &file.text, false);
  }
  return contents;
}

}  // namespace goral::driver
