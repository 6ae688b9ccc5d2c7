// Lets a tracer see each Activity of check.h begin and end, on the thread that has it.
#pragma once

#include <string_view>

namespace goral {

struct ActivityObserver {
  void (*begin)() = nullptr;
  void (*end)(std::string_view what, std::string_view subject) = nullptr;
};

// Set before there is any Activity or second thread.
inline ActivityObserver activity_observer;

}  // namespace goral
