// goral mod.
#include <algorithm>

#include "driver/command/build_flags.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "driver/load/source_tree.h"

namespace goral::driver {

int ModVerb(const Arguments& arguments) {
  if (arguments.empty()) UsageError("mod", "it needs a subcommand");
  if (arguments[0] != "download") {
    fmt::print(stderr,
               "goral mod {0}: Goral leaves this to the go command; run 'go mod {0}' on the same tree.\n",
               arguments[0]);
    return 2;
  }
  Flags flags("mod");
  BuildFlags build(flags);
  Arguments patterns = flags.Parse({arguments.begin() + 1, arguments.end()});
  LoadSettings settings = build.Settings();
  settings.mod = "mod";
  Modules modules(settings);
  if (modules.all().empty()) Fatal("go.mod file not found in current directory or any parent directory");
  for (const std::string& pattern : patterns.empty() ? Arguments{"all"} : patterns) {
    bool found = false;
    for (const Module& module : modules.all()) {
      // go.sum has only the modules whose packages the main one needs.
      bool has_sum =
          module.is_main || module.replacement || !modules.Sum({module.path, module.version}).empty();
      if (pattern == "all" ? !has_sum : !MatchesPattern(pattern, module.path)) continue;
      found = true;
      if (std::string error = modules.Prepare(module); !error.empty()) Fatal("{}", error);
    }
    if (!found)
      Fatal("module {} is not a dependency of the main module; to add it:\n\tgo get {}", pattern, pattern);
  }
  return 0;
}

}  // namespace goral::driver
