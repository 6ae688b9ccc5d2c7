#include "driver/command/messages.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/command/json.h"
#include "support/text.h"

namespace goral::driver {

void BuildMessages::Print(std::string_view text, std::string package) {
  if (text.empty()) return;
  if (!as_json_) fmt::print(stderr, "{}", text);
  concerned_.clear();
  while (!text.empty()) {
    std::string line(CutAt(text, "\n"));
    if (line.starts_with("# ") && !line.starts_with("# [")) package = line.substr(2);
    if (std::ranges::count(concerned_, package) == 0) concerned_.push_back(package);
    line += '\n';
    if (as_json_)
      fmt::print("{}\n", JsonLine({{"ImportPath", package}, {"Action", "build-output"}, {"Output", line}}));
  }
  std::fflush(stdout);
}

void BuildMessages::Fail(const std::string& package) {
  if (!failed_package_.empty()) return;
  if (concerned_.empty()) concerned_.push_back(package);
  failed_package_ = concerned_[0];
  if (!as_json_) return;
  for (const std::string& failed : concerned_)
    fmt::print("{}\n", JsonLine({{"ImportPath", failed}, {"Action", "build-fail"}}));
  std::fflush(stdout);
}

}  // namespace goral::driver
