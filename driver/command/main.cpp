// The goral command.
#include <sys/auxv.h>

#include <algorithm>

#include "driver/command/environment.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "support/files.h"
#include "support/limit.h"

namespace goral::driver {
namespace {

struct Verb {
  std::string_view name;
  int (*run)(const Arguments&);
};

// All others are those of GOROOT's go command.
constexpr Verb kVerbs[] = {
    {"build", BuildVerb}, {"help", HelpVerb}, {"install", InstallVerb}, {"run", RunVerb},
    {"test", TestVerb},   {"tool", ToolVerb}, {"version", VersionVerb},
};

constexpr std::string_view kGoVerbs[] = {"bug", "clean", "doc", "env",       "fix", "fmt", "generate",
                                         "get", "list",  "mod", "telemetry", "vet", "work"};

bool AsksForHelp(std::string_view argument) {
  return argument == "-h" || argument == "-help" || argument == "--help";
}

// How many words the flag -C takes at the front.
size_t ChangeOfFolder(const Arguments& arguments) {
  std::string_view first = arguments[0];
  if (first == "-C" || first == "--C") return 2;
  return first.starts_with("-C=") || first.starts_with("--C=") ? 1 : 0;
}

int Dispatch(Arguments arguments) {
  if (arguments.empty() || AsksForHelp(arguments[0])) {
    HelpVerb({});
    return arguments.empty() ? 2 : 0;
  }
  size_t before_verb = ChangeOfFolder(arguments) < arguments.size() ? ChangeOfFolder(arguments) : 0;
  std::string name = ThisCommand().verb = arguments[before_verb];
  if (std::ranges::count(kGoVerbs, name) > 0) return GoVerb(arguments);
  arguments.erase(arguments.begin() + static_cast<ptrdiff_t>(before_verb));
  if (const Verb* verb = std::ranges::find(kVerbs, name, &Verb::name); verb != std::end(kVerbs)) {
    return name != "version" && !arguments.empty() && AsksForHelp(arguments[0]) ? HelpVerb({name})
                                                                                : verb->run(arguments);
  }
  fmt::print(stderr, "{0} {1}: unknown command\nRun '{0} help' for usage.\n", ThisCommand().name, name);
  return 2;
}

int Main(const Arguments& words) {
  Invocation& invocation = ThisCommand();
  invocation.folder = RealPath(".");
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  invocation.path = JoinPath(invocation.folder, reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  if (RealPath(invocation.path) != RealPath("/proc/self/exe")) invocation.path = RealPath("/proc/self/exe");
  work_folder_parent = GoVariable("GOTMPDIR");
  std::string_view started_as = words.empty() ? "" : BaseName(words[0]);
  if (started_as == "go") invocation.name = "go";
  if (!words.empty()) invocation.arguments.assign(words.begin() + 1, words.end());
  return started_as == "gofmt" ? GofmtCommand(invocation.arguments) : Dispatch(invocation.arguments);
}

}  // namespace
}  // namespace goral::driver

int main(int argc, char** argv) {
  goral::exit_past_limit = goral::driver::Exit;
  goral::driver::Exit(goral::driver::Main({argv, argv + argc}));
}
