// The flags that all verbs which compile have in common.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/command/environment.h"
#include "driver/command/flags.h"
#include "driver/command/tool_flags.h"
#include "driver/load/source_tree.h"

namespace goral::driver {

struct BuildFlags {
  // Adds the flags to `flags`, which must not outlive this. A test has its own meaning for -v and -json.
  explicit BuildFlags(Flags& flags);
  BuildFlags(const BuildFlags&) = delete;
  BuildFlags& operator=(const BuildFlags&) = delete;

  // Its settings are the environment's, with what the flags change. Null stands for the default target.
  Expected<std::unique_ptr<SourceTree>> OpenTree(const ssa::Target* target = nullptr) const;
  // The packages that the arguments name, to which -gcflags and -ldflags without a pattern then apply.
  Expected<std::vector<Site>> Match(SourceTree& tree, const Arguments& arguments);

  Context& context;
  int threads;
  bool verbose = false;
  bool json = false;
  bool print_commands = false;
  bool dry_run = false;
  bool rebuild_all = false;
  bool keeps_work = false;
  bool is_fleeting =
      false;  // The executable is only run and then removed, so as with go it needs no symbols.
  bool trim_paths = false;
  std::string mod;
  std::string mod_file;
  std::string overlay;
  bool writable_modules = false;
  std::vector<std::string> tags;
  // Of each, the last that fits a package applies.
  std::vector<CompilerFlags> compiler;
  std::vector<AssemblerFlags> assembler;
  std::vector<LinkerFlags> linker;
  size_t error_limit = 10;
  std::string profile = "auto";          // Of -pgo: auto, off or a path.
  std::string version_control = "auto";  // Of -buildvcs: auto, true or false.
  bool covers = false;
  bool checks_races = false;
  bool fuzzes = false;
  std::string cover_mode;  // Empty for the default.
  std::vector<std::string> cover_patterns;
  std::string build_mode = "exe";
  bool names_build_mode = false;
  std::map<std::string, std::string> recorded;  // The flags that build information shows.
  std::set<std::string> named;                  // The import paths that Match gave.

 private:
  void AddForPackages(Flags& flags);
  void AddForTools(Flags& flags);
  void AddForCoverage(Flags& flags);
  void AddForOutput(Flags& flags);
  Expected<void> AddInstrumentation(LoadSettings& settings) const;
};

// Adds a flag that is refused, unless it is switched off or empty.
void AddUnsupported(Flags& flags, std::string_view form);

}  // namespace goral::driver
