// The verbs of the goral command. Each takes the arguments after its name, and returns the exit status.
#pragma once

#include "driver/command/flags.h"

namespace goral::driver {

int BuildVerb(const Arguments& arguments);
int InstallVerb(const Arguments& arguments);
int RunVerb(const Arguments& arguments);
int TestVerb(const Arguments& arguments);
int VersionVerb(const Arguments& arguments);
int ToolVerb(const Arguments& arguments);
int HelpVerb(const Arguments& arguments);

// Leaves a whole command line to GOROOT's go command.
int GoVerb(const Arguments& arguments);
// What Goral is when it is started as gofmt.
int GofmtCommand(const Arguments& arguments);

}  // namespace goral::driver
