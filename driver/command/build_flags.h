// The flags that all verbs which compile have in common.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/command/environment.h"
#include "driver/command/flags.h"
#include "driver/compile/compile.h"
#include "driver/load/settings.h"

namespace goral::driver {

// One -gcflags.
struct CompilerFlags {
  std::string pattern;  // Empty for the packages on the command line.
  PackageFlags package;
};

struct BuildFlags {
  // Adds the flags to `flags`, which must not outlive this.
  explicit BuildFlags(Flags& flags);
  BuildFlags(const BuildFlags&) = delete;
  BuildFlags& operator=(const BuildFlags&) = delete;

  // The environment's settings, with what the flags change.
  LoadSettings Settings(const ssa::Target& target = DefaultTarget()) const;

  int threads;
  bool verbose = false;
  bool print_commands = false;
  bool dry_run = false;
  bool rebuild_all = false;
  bool trim_paths = false;
  std::string mod;
  std::string mod_file;
  bool writable_modules = false;
  std::vector<std::string> tags;
  std::vector<CompilerFlags> compiler;  // The last that fits a package applies.
  size_t error_limit = 10;
  std::string profile = "auto";          // Of -pgo: auto, off or a path.
  std::string version_control = "auto";  // Of -buildvcs: auto, true or false.
  std::string build_mode = "exe";
  bool strip = false;
  bool strip_debug_info = false;
  std::map<std::string, std::string, std::less<>> strings;  // Of -ldflags=-X.
  std::map<std::string, std::string> recorded;              // The flags that build information shows.
};

}  // namespace goral::driver
