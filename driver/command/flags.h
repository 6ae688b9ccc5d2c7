// Command-line flags as the go command spells them: -name, -name=value or -name value, with one dash or two.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace goral::driver {

using Arguments = std::vector<std::string>;

// Prints the message and where to find help, and exits with status 2.
[[noreturn]] void UsageError(std::string_view verb, std::string_view message);

class Flags {
 public:
  using Setter = std::function<void(const std::string& value)>;

  explicit Flags(std::string verb) : verb_(std::move(verb)) {}

  const std::string& verb() const { return verb_; }
  void Bool(const std::string& name, bool& value);
  void String(const std::string& name, std::string& value);
  void Add(const std::string& name, bool takes_value, Setter set) {
    flags_[name] = {takes_value, std::move(set)};
  }

  // Applies the flags of GOFLAGS that this verb has.
  void ParseEnvironment();
  // Applies the flag at the front and removes it. Returns false, and changes nothing, if it is not a known
  // flag.
  bool ParseOne(Arguments& arguments);
  // Applies GOFLAGS and the leading flags, and returns what follows them.
  Arguments Parse(Arguments arguments);

 private:
  struct Flag {
    bool takes_value;
    Setter set;
  };

  std::string verb_;
  std::map<std::string, Flag, std::less<>> flags_;
};

inline bool IsFlag(std::string_view argument) { return argument.size() > 1 && argument[0] == '-'; }
// Splits at blanks, except inside quotes. Nothing results if a quote is left open.
std::optional<Arguments> SplitQuoted(std::string_view text);

}  // namespace goral::driver
