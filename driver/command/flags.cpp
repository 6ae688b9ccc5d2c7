#include "driver/command/flags.h"

#include "driver/command/environment.h"
#include "driver/load/fatal.h"
#include "support/text.h"

namespace goral::driver {

void UsageError(std::string_view verb, std::string_view message) {
  fmt::print(stderr, "{0} {1}: {2}\nRun '{0} help {1}' for usage.\n", ThisCommand().name, verb, message);
  Exit(2);
}

void Flags::Bool(const std::string& name, bool& value) {
  Add(name, false, [this, name, &value](const std::string& text) {
    value = text == "true" || text == "1" || text == "t";
    if (!value && text != "false" && text != "0" && text != "f") {
      UsageError(verb_, fmt::format("invalid boolean value \"{}\" for -{}", text, name));
    }
  });
}

void Flags::String(const std::string& name, std::string& value) {
  Add(name, true, [&value](const std::string& text) { value = text; });
}

void Flags::ParseEnvironment() {
  std::optional<Arguments> words = SplitQuoted(GoVariable("GOFLAGS"));
  if (!words) Fatal("GOFLAGS has a quote that is not closed");
  for (const std::string& word : *words) {
    if (!IsFlag(word)) Fatal("GOFLAGS has {}, which is not a flag", word);
    Arguments one = {word};
    ParseOne(one);
  }
}

bool Flags::ParseOne(Arguments& arguments) {
  std::string argument = arguments[0];
  std::string_view rest = argument;
  if (!CutPrefix(rest, "--") && !CutPrefix(rest, "-")) return false;
  bool has_value = rest.find('=') != std::string_view::npos;
  auto flag = flags_.find(CutAt(rest, "="));
  if (flag == flags_.end()) return false;
  arguments.erase(arguments.begin());
  std::string value(has_value ? rest : "true");
  if (!has_value && flag->second.takes_value) {
    if (arguments.empty()) UsageError(verb_, "flag needs an argument: " + argument);
    value = arguments[0];
    arguments.erase(arguments.begin());
  }
  flag->second.set(value);
  return true;
}

Arguments Flags::Parse(Arguments arguments) {
  ParseEnvironment();
  while (!arguments.empty() && IsFlag(arguments[0])) {
    if (arguments[0] == "--") return {arguments.begin() + 1, arguments.end()};
    if (!ParseOne(arguments)) UsageError(verb_, "flag provided but not defined: " + arguments[0]);
  }
  return arguments;
}

std::optional<Arguments> SplitQuoted(std::string_view text) {
  Arguments words;
  while (!(text = Trim(text)).empty()) {
    bool is_quoted = text[0] == '"' || text[0] == '\'';
    size_t end = is_quoted ? text.find(text[0], 1) : std::min(text.find_first_of(kBlanks), text.size());
    if (end == std::string_view::npos) return std::nullopt;
    words.emplace_back(is_quoted ? text.substr(1, end - 1) : text.substr(0, end));
    text.remove_prefix(is_quoted ? end + 1 : end);
  }
  return words;
}

}  // namespace goral::driver
