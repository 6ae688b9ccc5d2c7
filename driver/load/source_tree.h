// Finds packages and their files, in GOROOT, modules and GOPATH. It starts no thread, and any thread may use
// it.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "driver/load/constraints.h"
#include "driver/load/modules.h"
#include "driver/load/overlay.h"
#include "driver/load/settings.h"
#include "driver/load/source_index.h"
#include "support/files.h"

namespace goral::driver {

// The import path of a package that is given as a list of files.
inline constexpr std::string_view kFileListPath = "command-line-arguments";

// Where a package is.
struct Site {
  std::string import_path;
  std::string folder;
  const Module* module = nullptr;
  bool in_goroot = false;
  std::vector<std::string> listed_files;  // If any, the package is these alone.
  std::string error;                      // Why it was not found.
  std::vector<std::string> arguments;     // Those that name it alone, if Match gave it.
};

struct GoFile {
  std::string path;
  std::string text;
  int language_version = 0;
  std::vector<std::string> likely_imports;  // Found without parsing.
  bool imports_c = false;
  // Of a Go file that the index knew, and whose text is therefore still to be read.
  std::optional<Digest> unread_digest;
  size_t unread_size = 0;
};

// The files of a package that belong to the build.
struct Contents {
  std::string name;
  std::vector<GoFile> files;
  std::vector<GoFile> tests;
  std::vector<GoFile> external_tests;
  std::vector<std::string> excluded;   // The names of Go files that do not belong.
  std::vector<std::string> cgo_files;  // Those among them that import "C".
  std::vector<std::string> debug_settings;
  bool has_assembly = false;  // Its folder has, whether that is built or not.
  bool has_tests = false;     // Set even if they were not read.
  std::string error;

  std::vector<GoFile> assembly;   // For Go's assembler.
  std::vector<GoFile> c_sources;  // For the C compiler and its kin.
  std::vector<GoFile> headers;
  std::vector<GoFile> objects;  // The .syso files.
  std::string included_text;    // What the assembly includes besides those headers.
  Digest foreign_key;           // Covers these, and what they include.

  bool UsesC() const { return std::ranges::any_of(files, &GoFile::imports_c); }
};

// Whether an import path fits a pattern, in which ... stands for any text.
bool MatchesPattern(std::string_view pattern, std::string_view path);

class SourceTree {
 public:
  static Expected<std::unique_ptr<SourceTree>> Open(LoadSettings settings);

  const LoadSettings& settings() const { return settings_; }
  Context& context() const { return *settings_.context; }
  const Modules& modules() const { return modules_; }
  const Overlay& overlay() const { return overlay_; }

  // `importer` is null for a path from the command line.
  Site Find(const std::string& import_path, const Site* importer) const;
  // Whether the rule on folders named internal lets the one import the other.
  bool MayImport(const Site& importer, const Site& imported) const;
  // The packages that the arguments of a command name, without repeats: patterns.cpp. It settles the modules,
  // so it comes first, and only once.
  Expected<std::vector<Site>> Match(const std::vector<std::string>& arguments);
  // Prints the go command's own refusal of packages that Match gave, and returns whether it has one.
  bool GoRefuses(const std::vector<const Site*>& sites) const;
  // Whether the package is one that the pattern names.
  bool IsNamedBy(const std::string& pattern, const Site& site) const;
  // With an index, some files may be left unread.
  Contents Read(const Site& site, bool with_tests, SourceIndex* index = nullptr) const;

 private:
  SourceTree(LoadSettings settings, Overlay overlay);

  Contents ReadFiles(const Site& site, const std::vector<FolderEntry>& entries, const BuildTags& tags,
                     bool builds_assembly, bool with_tests, SourceIndex* index = nullptr) const;
  Site InGoroot(const std::string& import_path) const;
  Site InModules(const std::string& import_path) const;
  Site InGopath(const std::string& import_path) const;
  Site OfFolder(const std::string& folder) const;
  Site OfFiles(const std::vector<std::string>& files) const;
  std::vector<Site> MatchResolved(const std::vector<std::string>& arguments) const;
  bool GoRefusesAny(const std::vector<std::string>& arguments) const;
  std::vector<Site> Expand(const std::string& pattern) const;
  void Walk(const std::string& folder, const std::string& pattern, std::vector<Site>& sites,
            bool descends = true) const;

  LoadSettings settings_;
  std::string goroot_source_;
  BuildTags tags_;
  BuildTags tags_with_c_;
  Overlay overlay_;
  Modules modules_;
  std::vector<std::string> arguments_;
};

}  // namespace goral::driver
