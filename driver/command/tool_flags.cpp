#include "driver/command/tool_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace goral::driver {
namespace {

Arguments SplitToolFlags(Flags& flags, std::string_view value, std::string& pattern) {
  value = Trim(value);
  if (!value.empty() && value[0] != '-') {
    if (value.find('=') == std::string_view::npos) flags.Reject("missing =<value> in <pattern>=<value>");
    if (value[0] == '=') flags.Reject("missing <pattern> in <pattern>=<value>");
    if (value[0] == '\'' || value[0] == '"')
      flags.Reject(fmt::format("parameter may not start with quote character {}", value[0]));
    pattern = Trim(CutAt(value, "="));
  }
  std::optional<Arguments> words = SplitQuoted(value);
  if (!words) flags.Reject("a quote is not closed");
  return words.value_or(Arguments());
}

void ApplyToolFlags(Flags& flags, Flags& tool, std::string_view value, std::string& pattern) {
  for (Arguments words = SplitToolFlags(flags, value, pattern); !words.empty();) {
    Expected<bool> is_known = tool.ParseOne(words);
    if (!is_known.ok()) return flags.Require(is_known.failure());
    if (!is_known.value()) return flags.Reject("Goral has no flag " + words[0]);
  }
}

// Goral always does what these values ask for.
void AllowOnly(Flags& flags, Flags& tool, std::string_view form, const Arguments& allowed) {
  tool.Add(form, "", [&flags, name = form.substr(0, form.find(' ')), allowed](const std::string& value) {
    if (std::ranges::count(allowed, value) == 0)
      flags.Reject(fmt::format("-{}={} is not supported by Goral", name, value));
  });
}

}  // namespace

CompilerFlags ParseCompilerFlags(Flags& flags, std::string_view value) {
  CompilerFlags given;
  PackageFlags& package = given.package;
  Flags tool(flags.context(), flags.verb());
  // A flag that counts may also be given as a truth value.
  auto level = [&](const std::string& text) -> int64_t {
    std::optional<bool> truth = ParseBool(text);
    return truth ? static_cast<int64_t>(*truth) : flags.ToInteger(text);
  };
  tool.Add("N", "", [&](const std::string& text) { package.optimize = level(text) == 0; });
  tool.Add("l", "", [&](const std::string& text) { package.inline_calls = level(text) != 1; });
  tool.Add("B", "", [&](const std::string& text) { package.check_bounds = level(text) == 0; });
  tool.Add("e", "", [&](const std::string& text) { given.shows_all_errors = level(text) != 0; });
  tool.Add("S", "", [&](const std::string& text) { package.print_assembly = level(text) != 0; });
  tool.Add("m", "", [&](const std::string& text) {
    package.notes = std::clamp<int64_t>(text == "true" ? package.notes + 1 : level(text), 0, 2);
  });
  tool.Add("d settings", "", [&](const std::string& settings) {
    for (std::string_view setting : Split(settings, ",")) {
      std::string_view key = CutAt(setting, "=");
      if (key != "ssa/check_bce/debug" && key != "ssa/check_bce")
        flags.Reject(fmt::format("Goral has no debug key -d={}, only ssa/check_bce/debug", key));
      package.note_bounds_checks = setting != "0";
    }
  });
  tool.Bool("dwarf", given.has_debug_info);
  tool.String("trimpath rules", given.path_rewrites);
  tool.Add("dwarflocationlists", "",
           [&](const std::string& text) { given.lists_locations = level(text) != 0; });
  // They concern functions without bodies and the threads of one package.
  for (const char* form : {"complete", "c n"}) tool.Add(form, "", [](const std::string&) {});
  ApplyToolFlags(flags, tool, value, given.pattern);
  return given;
}

LinkerFlags ParseLinkerFlags(Flags& flags, std::string_view value) {
  LinkerFlags given;
  Flags tool(flags.context(), flags.verb());
  tool.Add("s", "", [&](const std::string& text) { given.strip = tool.ToBool(text); });
  tool.Add("w", "", [&](const std::string& text) { given.strip_debug_info = tool.ToBool(text); });
  tool.Add("X definition", "", [&](std::string_view definition) {
    std::string_view variable = definition.substr(0, definition.find('='));
    if (variable == definition || variable.find('.') == std::string_view::npos)
      return flags.Reject("-X flag requires argument of the form importpath.name=value");
    given.strings[std::string(variable)] = definition.substr(variable.size() + 1);
  });
  tool.Add("buildid id", "", [&](const std::string& id) { given.build_id = id; });
  tool.String("H type", given.header);
  tool.Add("linkmode mode", "", [&](const std::string& mode) {
    if (mode != "auto" && mode != "internal" && mode != "external") flags.Reject("invalid linkmode: " + mode);
    given.link_mode = mode;
  });
  AllowOnly(flags, tool, "checklinkname level", {"0", "false"});
  // As with gc, these matter only to a program with C.
  tool.String("extld program", given.external_linker);
  tool.String("extar program", given.archiver);
  tool.Add("extldflags flags", "", [&](const std::string& text) {
    std::optional<Arguments> words = SplitQuoted(text);
    if (!words) flags.Reject("a quote is not closed");
    given.external_flags = words.value_or(Arguments());
  });
  ApplyToolFlags(flags, tool, value, given.pattern);
  return given;
}

AssemblerFlags ParseAssemblerFlags(Flags& flags, std::string_view value) {
  AssemblerFlags given;
  given.words = SplitToolFlags(flags, value, given.pattern);
  return given;
}

}  // namespace goral::driver
