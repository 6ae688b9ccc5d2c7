// goral tool.
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "backends/backend.h"
#include "driver/command/builder.h"
#include "driver/command/environment.h"
#include "driver/command/launcher.h"
#include "driver/command/verbs.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

Expected<void> Check(Context& context, const Arguments& arguments, bool compiles) {
  Flags flags(context, "tool");
  BuildFlags build(flags);
  Arguments patterns = GORAL_TRY(flags.Parse(arguments));
  std::unique_ptr<SourceTree> tree = GORAL_TRY(build.OpenTree());
  Builder& builder = *GORAL_TRY(Builder::Make(*tree, build));
  for (const Site& site : GORAL_TRY(tree->Match(patterns))) builder.loader().Add(site);
  return compiles ? builder.Compile() : builder.Check();
}

// Takes the flags of -gcflags directly.
Expected<void> CompileFiles(Context& context, Arguments arguments) {
  std::string compiler_flags = "-gcflags=";
  for (; !arguments.empty() && IsFlag(arguments[0]); arguments.erase(arguments.begin()))
    compiler_flags += " " + arguments[0];
  if (arguments.empty()) return UsageError(context, "tool", "compile needs the names of Go files");
  arguments.insert(arguments.begin(), compiler_flags);
  return Check(context, arguments, true);
}

Expected<void> ListTargets(Context& context, const Arguments& arguments) {
  Flags flags(context, "tool");
  bool as_json = false;
  flags.Bool("json", as_json);
  if (arguments.empty() || arguments[0] != "list" ||
      !GORAL_TRY(flags.Parse({arguments.begin() + 1, arguments.end()})).empty())
    return UsageError(context, "tool", "of dist, Goral has only 'dist list [-json]'");
  std::vector<std::string> entries;
  for (const ssa::Target* target : backend::AllTargets()) {
    if (!as_json) fmt::print("{}\n", TargetName(*target));
    entries.push_back(
        fmt::format("\t{{\n\t\t\"GOOS\": \"{}\",\n\t\t\"GOARCH\": \"{}\",\n\t\t\"CgoSupported\": "
                    "{},\n\t\t\"FirstClass\": true\n\t}}",
                    target->goos, target->goarch, !GORAL_TRY(ReadForeignFacts(*target)).c_triple.empty()));
  }
  if (as_json) fmt::print("[\n{}\n]\n", Join(entries, ",\n"));
  return {};
}

// Builds cmd/NAME for this machine, whatever the environment asks of the user's programs.
Expected<void> BuildTool(Context& context, const std::string& name, const std::string& output) {
  std::string goroot = GORAL_TRY(FindGoroot(context));
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable, std::strcspn(*variable, "="));
  for (const std::string& variable : variables) {
    if ((variable.starts_with("GO") && variable != "GOTMPDIR") || variable.starts_with("CGO_"))
      unsetenv(variable.c_str());
  }
  setenv("GOROOT", goroot.c_str(), 1);
  for (const char* variable : {"GOCACHE", "GOENV", "GO111MODULE"}) setenv(variable, "off", 1);
  setenv("CGO_ENABLED", "0", 1);
  return BuildVerb(
      context, {fmt::format("-tags={},{}", kToolTag, name == "asm" ? kPortableTag : ""),
                "-ldflags=-s -w -X=runtime.isTool=1", "-trimpath", "-pgo=off", "-o", output, "cmd/" + name});
}

Expected<void> Make(Context& context, const Arguments& arguments) {
  if (arguments.empty() || arguments.size() > 2)
    return UsageError(context, "tool", "make needs a tool's name, and perhaps a file's");
  if (arguments[0] == "link") return Error("Goral links with lld, and has no tool link");
  if (arguments.size() == 2) return BuildTool(context, arguments[0], arguments[1]);
  LoadSettings settings = GORAL_TRY(SettingsForTools(context));
  std::string path = GORAL_TRY(FindTool(settings, arguments[0]));
  if ((settings.cache_folder.empty() || !IsWithin(path, settings.cache_folder)) &&
      ParentPath(path) != InstalledTools())
    return Error("cmd/{} is kept in the build cache, and GOCACHE names none that can be written",
                 arguments[0]);
  fmt::print("{}\n", path);
  return {};
}

}  // namespace

Expected<void> ToolVerb(Context& context, const Arguments& arguments) {
  std::string name = arguments.empty() ? "" : arguments[0];
  Arguments rest(arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end());
  if (name == "check") return Check(context, rest, false);
  if (name == "compile") return CompileFiles(context, rest);
  if (name == "dist") return ListTargets(context, rest);
  if (name == "make") return Make(context, rest);
  if (name == kWine) {
    LoadSettings settings = GORAL_TRY(SettingsForTools(context));
    rest.insert(rest.begin(), GORAL_TRY(FindTool(settings, name)));
    return Execute({rest});
  }
  return GoVerb(context, context.arguments);
}

}  // namespace goral::driver
