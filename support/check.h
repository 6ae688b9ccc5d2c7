// Stops the compiler when one of its own invariants is broken.
#pragma once

#include <string_view>

namespace goral {

// Prints an internal error, with whatever the thread's Activity objects say, and aborts.
[[noreturn]] void InternalError(std::string_view message, const char* file = __builtin_FILE(),
                                int line = __builtin_LINE());

// Names what this thread is doing while the object lives, for InternalError. Both strings must outlive it.
class Activity {
 public:
  Activity(std::string_view what, std::string_view subject);
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

 private:
  friend void InternalError(std::string_view message, const char* file, int line);
  std::string_view what_;
  std::string_view subject_;
  const Activity* outer_;
};

}  // namespace goral

// Checked in every build.
#define GORAL_CHECK(condition) \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() : ::goral::InternalError("failed: " #condition))
