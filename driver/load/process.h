// Starts other programs, and copies of this one.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace goral::driver {

struct Command {
  std::vector<std::string> arguments;  // The first is the program's path.
  std::string folder;                  // Empty for the current one.
  int output = -1;                     // If set, the file that takes standard output and standard error.
  bool has_input = true;
  bool has_errors = true;                // Off to drop standard error.
  std::vector<std::string> environment;  // Each NAME=value is added to this command's, or overrides it.
  int input = -1;                        // If set, the file for standard input.
  int standard_output = -1;              // If set, the file for standard output alone.
};

// The program's path, searched for in PATH if it has no slash. Empty if there is none.
std::string FindProgram(const std::string& name);
// The path of a file in the folder of this executable.
std::string BesideThisProgram(std::string_view name);
// As a shell would read it.
std::string ShellWords(const std::vector<std::string>& words);

// No program that is started inherits either end.
struct Pipe {
  int reader = -1;
  int writer = -1;
};
Pipe MakePipe();
// What one read gives. At the end, the file is closed and becomes -1.
std::string ReadSome(int& file);

// Opens a new file for a process to write to.
int CreateLog(const std::string& path);
// Ends this command if the program cannot be started.
pid_t Start(const Command& command);
// Returns 0 if it cannot be started, and errno tells why.
pid_t TryStart(const Command& command);
// Replaces this process. Of the command, only the arguments, the folder and the environment count.
[[noreturn]] void Execute(const Command& command);
// The standard output of a program that succeeds. Its standard error is dropped.
std::optional<std::string> OutputOf(Command command);
// Runs the function in a copy of this process, which must have no other thread. Its result is the exit
// status.
pid_t Fork(const std::function<int()>& work);
// Returns the status in the form of waitpid, so 0 for success.
int Wait(pid_t process);
// Likewise for a copy that builds. It reports its own errors, but cannot say that it was killed.
int WaitForCompiler(pid_t process);
// "exit status 2" or "signal: killed".
std::string DescribeStatus(int status);

}  // namespace goral::driver
