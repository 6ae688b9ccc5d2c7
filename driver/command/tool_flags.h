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
  std::optional<bool> lists_locations;
  std::string path_rewrites;  // Of -trimpath: a list of FOLDER or FOLDER=>NEW, parted by semicolons.
};

struct LinkerFlags {
  std::string pattern;
  std::optional<bool> strip;
  std::optional<bool> strip_debug_info;
  std::optional<std::string> build_id;
  std::map<std::string, std::string> strings;  // Of -X, by importpath.name.
  std::string header;                          // Of -H: a GOOS, or windowsgui.
  std::string link_mode = "auto";
  std::string external_linker;  // Empty for the C compiler.
  Arguments external_flags;
  std::string archiver = "ar";

  // Unless -w is given, it follows -s.
  bool StripsDebugInfo() const { return strip_debug_info.value_or(strip.value_or(false)); }
};

struct AssemblerFlags {
  std::string pattern;
  Arguments words;
};

// Each is called by a setter of `flags`.
CompilerFlags ParseCompilerFlags(Flags& flags, std::string_view value);
LinkerFlags ParseLinkerFlags(Flags& flags, std::string_view value);
AssemblerFlags ParseAssemblerFlags(Flags& flags, std::string_view value);

}  // namespace goral::driver
