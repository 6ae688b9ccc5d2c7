// Ends the command over a problem that has no place in the source.
#pragma once

#include <fmt/core.h>

#include <string>

namespace goral::driver {

// Flushes the output and removes the work folder, but runs no destructor.
[[noreturn]] void Exit(int status);
// Exit calls it first, if it is set.
inline void (*before_exit)() = nullptr;

template <typename... Args>
[[noreturn]] void Fatal(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "goral: {}\n", fmt::vformat(format, fmt::make_format_args(args...)));
  Exit(1);
}

// A temporary folder, made when first asked for. Exit removes it in the process that made it.
const std::string& WorkFolder();
void KeepWorkFolder();

}  // namespace goral::driver
