// The verbs that GOROOT's go command carries out.
#include "driver/command/environment.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "driver/load/tools.h"
#include "frontend/types/program.h"

namespace goral::driver {

int GoVerb(const Arguments& arguments) {
  LoadSettings settings = SettingsForTools();
  Command command = GoCommand(settings, arguments);
  // These start programs of the user's, which may start go in turn.
  if (ThisCommand().verb == "generate" || ThisCommand().verb == "tool")
    command.environment.push_back("GORAL_BIN=" + GoBinFolder(settings));
  Become(command);
}

int GofmtCommand(const Arguments& arguments) {
  Command command{arguments};
  command.arguments.insert(command.arguments.begin(), FindTool(SettingsForTools(), "gofmt"));
  Become(command);
}

int VersionVerb(const Arguments& arguments) {
  // Programs that start go read this line.
  if (!arguments.empty() || ThisCommand().name == "go") return GoVerb(ThisCommand().arguments);
  const ssa::Target* host = HostTarget();
  fmt::print("goral version {} go1.{} {}\n", GORAL_VERSION, types::kLanguageVersion,
             host ? TargetName(*host) : "linux");
  return 0;
}

}  // namespace goral::driver
