// The state of one run of the command. Whatever needs it is handed it, most often in the LoadSettings.
#pragma once

#include <fmt/core.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "driver/load/process.h"
#include "support/expected.h"

namespace goral::driver {

class Context {
 public:
  // These are set before there is a second thread.
  std::string name = "goral";  // For messages. Through a link, it may be go.
  std::string path;
  std::string folder;
  std::vector<std::string> arguments;
  std::string verb;
  std::string work_folder_parent = "/tmp";
  std::function<void()> before_exit;
  bool builds_side_by_side = false;  // Set in a copy of the process that builds beside other copies.

  template <typename... Args>
  void Warn(fmt::format_string<Args...> format, Args&&... args) const {
    fmt::print(stderr, "{}: warning: {}\n", name, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  // Prints a failure's message, and returns the exit status that the result calls for.
  int Report(const Expected<void>& result) const;

  // A temporary folder, made when first asked for. Any thread may ask. A signal that ends the command removes
  // it too.
  Expected<std::string> WorkFolder();
  // A path in it that no other call gives, in any process of the command.
  Expected<std::string> NewWorkPath(std::string_view suffix);
  // Prints the folder's name, and lets it outlast the command.
  Expected<void> KeepWorkFolder();

  // The standard output of a program, if it succeeds. Its standard error is dropped.
  Expected<std::optional<std::string>> OutputOf(Command command);
  // Runs the function in a copy of this process, which must have no other thread, and reports its result.
  Expected<pid_t> Fork(const std::function<Expected<void>()>& work);
  // Also waits for the copy, and says so if it was killed. Returns the status as Wait does.
  Expected<int> RunInCopy(const std::function<Expected<void>()>& work);
  // Leaves the rest to another program, whose exit status is then this command's.
  Expected<void> Become(const Command& command) const;
  // Starts this command anew, with one more NAME=value in its environment. It returns only if it cannot.
  Failure StartAgain(const std::string& variable) const;
  // Flushes the output and removes the work folder, if this process made it, but runs no destructor.
  [[noreturn]] void Exit(int status) const;

 private:
  static void EndBySignal(int signal);

  std::mutex mutex_;
  std::string work_folder_;
  pid_t work_folder_owner_ = 0;
  std::atomic<int> work_paths_ = 0;
};

}  // namespace goral::driver
