// The goral command.
#include <algorithm>

#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "support/limit.h"

namespace goral::driver {
namespace {

struct Verb {
  std::string_view name;
  int (*run)(const Arguments&);
};

constexpr Verb kVerbs[] = {
    {"build", BuildVerb},     {"clean", CleanVerb}, {"env", EnvVerb},         {"help", HelpVerb},
    {"install", InstallVerb}, {"list", ListVerb},   {"mod", ModVerb},         {"run", RunVerb},
    {"test", TestVerb},       {"tool", ToolVerb},   {"version", VersionVerb},
};

// These need no compiler.
constexpr std::string_view kGoVerbs[] = {"bug", "doc",       "fix", "fmt", "generate",
                                         "get", "telemetry", "vet", "work"};

bool AsksForHelp(std::string_view argument) {
  return argument == "-h" || argument == "-help" || argument == "--help";
}

int Dispatch(Arguments arguments) {
  if (arguments.empty() || AsksForHelp(arguments[0])) {
    HelpVerb({});
    return arguments.empty() ? 2 : 0;
  }
  // -C dir may come before the verb.
  if (arguments[0] == "-C" && arguments.size() > 2)
    std::rotate(arguments.begin(), arguments.begin() + 2, arguments.begin() + 3);
  std::string name = arguments[0];
  arguments.erase(arguments.begin());
  if (const Verb* verb = std::ranges::find(kVerbs, name, &Verb::name); verb != std::end(kVerbs)) {
    return !arguments.empty() && AsksForHelp(arguments[0]) ? HelpVerb({name}) : verb->run(arguments);
  }
  if (std::ranges::count(kGoVerbs, name) > 0) {
    fmt::print(stderr, "goral {0}: Goral leaves this to the go command; run 'go {0}' on the same tree.\n",
               name);
  } else {
    fmt::print(stderr, "goral {}: unknown command\nRun 'goral help' for usage.\n", name);
  }
  return 2;
}

}  // namespace
}  // namespace goral::driver

int main(int argc, char** argv) {
  goral::exit_past_limit = goral::driver::Exit;
  goral::driver::Exit(goral::driver::Dispatch({argv + 1, argv + argc}));
}
