// The values of -gcflags and -ldflags, each of the form [pattern=]flags.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/command/flags.h"
#include "driver/compile/compile.h"

namespace goral::driver {

struct CompilerFlags {
  std::string pattern;  // Empty for the packages on the command line.
  PackageFlags package;
  bool shows_all_errors = false;
  bool has_debug_info = true;
  std::string path_rewrites;  // Of -trimpath: a list of FOLDER or FOLDER=>NEW, parted by semicolons.
};

struct LinkerFlags {
  std::string pattern;
  bool strip = false;
  bool strip_debug_info = false;
  std::optional<std::string> build_id;
  std::map<std::string, std::string> strings;  // Of -X, by importpath.name.
};

// Each is called by a setter of `flags`.
CompilerFlags ParseCompilerFlags(const Flags& flags, std::string_view value);
LinkerFlags ParseLinkerFlags(const Flags& flags, std::string_view value);
// For the flags of a tool that never runs: the value need only have the right form.
void CheckToolFlags(const Flags& flags, std::string_view value);

}  // namespace goral::driver
