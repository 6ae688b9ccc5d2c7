// What a build has to say: text on standard error or, with -json, events on standard output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace goral::driver {

class BuildMessages {
 public:
  explicit BuildMessages(bool as_json) : as_json_(as_json) {}

  // A line "# package" says whom the lines after it concern. Those before the first concern `package`.
  void Print(std::string_view text, std::string package);
  // Says, once, that the build has failed: in the packages of the last text, or else in `package`.
  void Fail(const std::string& package);
  // The first that Fail named.
  const std::string& failed_package() const { return failed_package_; }

 private:
  bool as_json_;
  std::vector<std::string> concerned_;
  std::string failed_package_;
};

}  // namespace goral::driver
