// Reads the files of a package that belong to the build.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "driver/load/cgo.h"
#include "driver/load/foreign_files.h"
#include "driver/load/portable.h"
#include "driver/load/source_tree.h"
#include "support/files.h"

namespace goral::driver {
namespace {

class ContentsReader {
 public:
  ContentsReader(const LoadSettings& settings, const Site& site, const BuildTags& tags, bool is_portable,
                 bool with_tests, SourceIndex* index, Contents& contents)
      : settings_(settings),
        site_(site),
        tags_(tags),
        is_portable_(is_portable),
        with_tests_(with_tests),
        index_(index),
        contents_(contents) {}

  // `text` is null for a file that has to be read. A forced file belongs whatever its constraints.
  void Add(const std::string& path, const std::string_view* text, bool forced) {
    std::string name(BaseName(path));
    if (!forced && !tags_.MatchesName(name)) return contents_.excluded.push_back(name);
    bool is_test = name.ends_with("_test.go");
    if (is_test && !with_tests_) {
      contents_.has_tests = true;
      return;
    }
    GoFile file{path};
    FileHeader header;
    if (text != nullptr) {
      header = ReadHeader(file.text = *text);
    } else if (!Read(file, header)) {
      return Fail(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    }
    Verdict verdict = tags_.Evaluate(header.constraint, is_portable_);
    if (verdict.malformed) header.error = "malformed //go:build line: " + header.constraint;
    if (!forced && !header.error.empty()) return Fail(fmt::format("{}: {}", path, header.error));
    bool holds = (forced || verdict.holds) && header.package != "documentation";
    bool imports_c = std::ranges::count(header.imports, "C") > 0;
    if (imports_c && settings_.c.is_wanted && !settings_.c.is_enabled && !site_.in_goroot &&
        (forced || tags_.With("cgo").Evaluate(header.constraint, is_portable_).holds)) {
      contents_.cgo_files.push_back(name);
      return Fail(
          fmt::format("Goral has no cgo for {}/{}, and {} imports \"C\"; to build without such files, set "
                      "CGO_ENABLED=0",
                      settings_.target->goos, settings_.target->goarch, path));
    }
    if (holds && imports_c && is_test) return Fail(fmt::format("use of cgo in test {} not supported", path));
    bool lacks_c = imports_c && !(settings_.c.is_enabled && tags_.Has("cgo", false));
    if (holds && lacks_c) contents_.cgo_files.push_back(name);
    if (!holds || lacks_c) return contents_.excluded.push_back(name);
    if (std::erase(header.imports, "C") > 0)
      std::ranges::move(ImportsOfCgo(site_), std::back_inserter(header.imports));

    bool is_external = is_test && header.package.ends_with("_test") && header.package != contents_.name;
    if (is_external) header.package.resize(header.package.size() - 5);
    // A missing package clause is left for the parser to report.
    if (!header.package.empty()) SetName(header.package, name);
    contents_.has_tests |= is_test;
    for (std::string& setting : header.debug_settings) contents_.debug_settings.push_back(std::move(setting));
    file.language_version = verdict.language_version;
    file.likely_imports = std::move(header.imports);
    file.imports_c = imports_c;
    (is_external ? contents_.external_tests
     : is_test   ? contents_.tests
                 : contents_.files)
        .push_back(std::move(file));
  }

 private:
  bool Read(GoFile& file, FileHeader& header) {
    bool is_indexed = index_ != nullptr && settings_.files.OnDisk(file.path) == file.path;
    Digest identity;
    if (const SourceIndex::Entry* known = is_indexed ? index_->Find(file.path, identity) : nullptr) {
      file.unread_digest = known->digest;
      file.unread_size = known->size;
      header = known->header;
      return true;
    }
    std::optional<std::string> text = settings_.files.Read(file.path);
    if (!text) return false;
    header = ReadHeader(file.text = std::move(*text));
    if (is_indexed && std::ranges::count(header.imports, "C") == 0)
      index_->Note(file.path, {identity, Digest::Of(file.text), file.text.size(), header});
    return true;
  }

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
  bool is_portable_;
  bool with_tests_;
  SourceIndex* index_;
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

Contents SourceTree::Read(const Site& site, bool with_tests, SourceIndex* index) const {
  if (!site.error.empty()) return {.error = site.error};
  const PackageOverlay* overlay = site.in_goroot ? overlay_.Find(site.import_path) : nullptr;
  std::vector<FolderEntry> entries;
  for (const std::string& name : site.listed_files) entries.push_back({name});
  if (overlay && overlay->replaces_all) {
    for (const std::string& name : overlay->forced) entries.push_back({name});
  } else if (entries.empty()) {
    entries = settings_.files.List(site.folder);
  }
  std::erase_if(entries, [](const FolderEntry& entry) {
    return entry.is_folder || entry.name[0] == '.' || entry.name[0] == '_';
  });
  if (!site.in_goroot && IsTiedToGc(site.import_path))
    return ReadFiles(site, entries, tags_.WithoutMachine().With("purego"), false, with_tests);
  // GOROOT's commands are programs like any other, but much of the library's assembly is tied to gc's
  // runtime.
  bool is_library = site.in_goroot && !IsWithin(site.import_path, "cmd");
  bool has_c =
      is_library && site.import_path != kCgoRuntime ? settings_.c.is_in_library : settings_.c.is_enabled;
  const BuildTags& tags = has_c ? tags_with_c_ : tags_;
  bool builds_assembly =
      settings_.foreign.has_assembly && (!is_library || (overlay && overlay->is_assembled));
  if (builds_assembly || site.in_goroot || !SelectsAssembly(settings_.files, site, entries, tags))
    return ReadFiles(site, entries, tags, builds_assembly, with_tests, index);
  Contents native = ReadFiles(site, entries, tags, false, with_tests);
  if (native.UsesC()) return native;
  Contents portable = ReadFiles(site, entries, tags.WithoutMachine(), false, with_tests);
  return CanStandIn(portable, native) ? portable : native;
}

Contents SourceTree::ReadFiles(const Site& site, const std::vector<FolderEntry>& entries,
                               const BuildTags& tags, bool builds_assembly, bool with_tests,
                               SourceIndex* index) const {
  const PackageOverlay* overlay = site.in_goroot ? overlay_.Find(site.import_path) : nullptr;
  auto for_each_file = [&](auto visit) {
    for (const FolderEntry& entry : entries) {
      std::string path = site.folder + "/" + entry.name;
      if ((overlay && overlay->hidden.contains(entry.name)) || (entry.is_link && IsFolder(path))) continue;
      visit(path, nullptr, !site.listed_files.empty() || (overlay && overlay->forced.contains(entry.name)));
    }
    for (size_t at = 0; overlay && at < overlay->added.size(); ++at)
      visit(overlay->added[at].path, &overlay->added[at].text, false);
  };
  Contents contents{.has_assembly = std::ranges::any_of(entries, IsAssembly)};
  ContentsReader reader(settings_, site, tags, contents.has_assembly && !builds_assembly, with_tests, index,
                        contents);
  for_each_file([&](const std::string& path, const std::string_view* text, bool forced) {
    if (path.ends_with(".go")) reader.Add(path, text, forced);
  });
  ForeignFilesReader others(settings_, site, tags, builds_assembly, contents);
  for_each_file([&](const std::string& path, const std::string_view* text, bool) { others.Add(path, text); });
  others.Finish();
  return contents;
}

}  // namespace goral::driver
