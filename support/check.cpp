#include "support/check.h"

#include <fmt/core.h>

#include <cstdlib>

namespace goral {
namespace {
thread_local const Activity* innermost = nullptr;
}

Activity::Activity(std::string_view what, std::string_view subject)
    : what_(what), subject_(subject), outer_(innermost) {
  innermost = this;
}

Activity::~Activity() { innermost = outer_; }

void InternalError(std::string_view message, const char* file, int line) {
  fmt::print(stderr, "goral: internal error: {} ({}:{})\n", message, file, line);
  for (const Activity* activity = innermost; activity != nullptr; activity = activity->outer_) {
    fmt::print(stderr, "\tin {} {}\n", activity->what_, activity->subject_);
  }
  fmt::print(stderr, "This is a bug in Goral. Please report it with this text and the program's source.\n");
  std::abort();
}

}  // namespace goral
