// Ends the command over a problem that has no place in the source.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "driver/load/process.h"

namespace goral::driver {

// How this command was started. It is set before there is a second thread.
struct Invocation {
  std::string name = "goral";  // For messages. Through a link, it may be go.
  std::string path;
  std::string folder;
  std::vector<std::string> arguments;
  std::string verb;
};
Invocation& ThisCommand();

// Leaves the rest to another program, whose exit status is then this command's.
[[noreturn]] void Become(const Command& command);
// Starts this command anew, with one more NAME=value in its environment.
[[noreturn]] void StartAgain(const std::string& variable);
// Flushes the output and removes the work folder, but runs no destructor.
[[noreturn]] void Exit(int status);
// Exit calls it first, if it is set.
inline void (*before_exit)() = nullptr;

template <typename... Args>
[[noreturn]] void Fatal(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "{}: {}\n", ThisCommand().name, fmt::vformat(format, fmt::make_format_args(args...)));
  Exit(1);
}

template <typename... Args>
void Warn(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "{}: warning: {}\n", ThisCommand().name,
             fmt::vformat(format, fmt::make_format_args(args...)));
}

// A temporary folder, made when first asked for. Exit removes it in the process that made it.
const std::string& WorkFolder();
void KeepWorkFolder();
// GOTMPDIR, where that folder is made if it is set.
inline std::string work_folder_parent;

}  // namespace goral::driver
