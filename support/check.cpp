#include "support/check.h"

#include <fmt/core.h>

#include <cstdlib>

#include "support/activity_observer.h"

namespace goral {
namespace {
thread_local const Activity* innermost = nullptr;
}

Activity::Activity(std::string_view what, std::string_view subject)
    : what_(what), subject_(subject), outer_(innermost) {
  innermost = this;
  if (activity_observer.begin != nullptr) activity_observer.begin();
}

Activity::~Activity() {
  innermost = outer_;
  if (activity_observer.end != nullptr) activity_observer.end(what_, subject_);
}

void InternalError(std::string_view message, const char* file, int line) {
  fmt::print(stderr, "goral: internal error: {} ({}:{})\n", message, file, line);
  for (const Activity* activity = innermost; activity != nullptr; activity = activity->outer_) {
    fmt::print(stderr, "\tin {} {}\n", activity->what_, activity->subject_);
  }
  fmt::print(stderr, "This is a bug in Goral. Please report it with this text and the program's source.\n");
  std::abort();
}

}  // namespace goral
