#include "support/limit.h"

#include <fmt/core.h>

#include <cstdlib>
#include <mutex>

namespace goral {

void PastLimit(std::string_view message) {
  static std::mutex first;
  first.lock();
  fmt::print(stderr, "goral: {}\n", message);
  exit_past_limit(1);
  std::abort();
}

}  // namespace goral
