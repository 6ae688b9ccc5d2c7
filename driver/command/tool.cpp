// goral tool.
#include "backends/backend.h"
#include "driver/command/builder.h"
#include "driver/command/environment.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"

namespace goral::driver {
namespace {

int Check(const Arguments& arguments) {
  Flags flags("tool");
  BuildFlags build(flags);
  Arguments patterns = flags.Parse(arguments);
  LoadSettings settings = build.Settings();
  SourceTree tree(settings);
  Builder& builder = Builder::Make(tree, build);
  for (const Site& site : tree.Match(patterns)) builder.loader().Add(site);
  return builder.Check() ? 0 : 1;
}

// Takes the flags of -gcflags directly.
int CompileFiles(Arguments arguments) {
  std::string compiler_flags = "-gcflags=";
  for (; !arguments.empty() && IsFlag(arguments[0]); arguments.erase(arguments.begin()))
    compiler_flags += " " + arguments[0];
  if (arguments.empty()) UsageError("tool", "compile needs the names of Go files");
  Flags flags("tool");
  BuildFlags build(flags);
  flags.Parse({compiler_flags});
  LoadSettings settings = build.Settings();
  SourceTree tree(settings);
  Builder& builder = Builder::Make(tree, build);
  for (const Site& site : tree.Match(arguments)) builder.loader().Add(site);
  return builder.Compile() ? 0 : 1;
}

}  // namespace

int ToolVerb(const Arguments& arguments) {
  if (arguments.empty()) {
    fmt::print("check\ncompile\ndist\n");
    return 0;
  }
  Arguments rest(arguments.begin() + 1, arguments.end());
  if (arguments[0] == "check") return Check(rest);
  if (arguments[0] == "compile") return CompileFiles(rest);
  if (arguments != Arguments{"dist", "list"}) UsageError("tool", "no such tool: " + arguments[0]);
  for (const ssa::Target* target : backend::AllTargets()) fmt::print("{}\n", TargetName(*target));
  return 0;
}

}  // namespace goral::driver
