#include "driver/command/target_table.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "driver/command/environment.h"

namespace goral::driver {

void TargetTable::Add(const std::string& package, const ssa::Target& target, Result result) {
  rows_[package][&target] = result;
}

void TargetTable::Print() const {
  size_t width = 0;
  for (const auto& [package, results] : rows_) width = std::max(width, package.size());
  fmt::print("\n{:{}}", "", width);
  for (const ssa::Target* target : targets_) fmt::print("  {}", TargetName(*target));
  for (const auto& [package, results] : rows_) {
    fmt::print("\n{:{}}", package, width);
    for (const ssa::Target* target : targets_) {
      Result result = results.contains(target) ? results.at(target) : Result::kNothingToDo;
      fmt::print("  {:>{}}",
                 result == Result::kPassed   ? "ok"
                 : result == Result::kFailed ? "FAIL"
                                             : "-",
                 TargetName(*target).size());
    }
  }
  fmt::print("\n");
}

// The line is kept short, since one that wraps cannot be erased.
Progress::Progress(size_t done, size_t total, const std::string& package, const ssa::Target& target) {
  if (isatty(STDERR_FILENO) != 0)
    fmt::print(stderr, "[{}/{}] {} {:.50}", done + 1, total, TargetName(target), package);
}

Progress::~Progress() {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K");
}

}  // namespace goral::driver
