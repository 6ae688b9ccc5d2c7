#include "driver/command/build_flags.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/command/environment.h"
#include "driver/command/trace.h"
#include "driver/load/fatal.h"
#include "support/text.h"

namespace goral::driver {
namespace {

int ProcessorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// Applies a value of the form [pattern=]flags, and returns the pattern.
std::string ParseToolFlags(Flags& tool, std::string_view name, std::string_view value) {
  value = Trim(value);
  std::string pattern(value.starts_with('-') ? "" : CutAt(value, "="));
  std::optional<Arguments> words = SplitQuoted(value);
  if (!words) UsageError(tool.verb(), fmt::format("-{} has a quote that is not closed", name));
  while (!words->empty()) {
    if (!tool.ParseOne(*words))
      UsageError(tool.verb(), fmt::format("-{}: Goral has no flag {}", name, (*words)[0]));
  }
  return pattern;
}

void Ignore(Flags& flags, bool takes_value, std::initializer_list<const char*> names) {
  for (const char* name : names) flags.Add(name, takes_value, [](const std::string&) {});
}

void ParseCompilerFlags(BuildFlags& build, const std::string& verb, const std::string& value) {
  PackageFlags package;
  Flags tool(verb);
  tool.Add("N", false, [&](const std::string&) { package.optimize = false; });
  tool.Add("l", false,
           [&](const std::string& level) { package.inline_calls = level != "true" && level != "1"; });
  tool.Add("B", false, [&](const std::string&) { package.check_bounds = false; });
  tool.Add("e", false, [&](const std::string&) { build.error_limit = 0; });
  tool.Bool("S", package.print_assembly);
  tool.Add("m", false, [&](const std::string& level) {
    package.notes = std::min(level == "true" ? package.notes + 1 : LeadingNumber(level), 2);
  });
  tool.Add("d", true, [&](const std::string& settings) {
    for (std::string_view setting : Split(settings, ",")) {
      std::string_view key = CutAt(setting, "=");
      if (key != "ssa/check_bce/debug" && key != "ssa/check_bce")
        UsageError(verb,
                   fmt::format("-gcflags: Goral has no debug key -d={}, only ssa/check_bce/debug", key));
      package.note_bounds_checks = setting != "0";
    }
  });
  // These change nothing that Goral writes.
  Ignore(tool, false, {"dwarf", "dwarflocationlists", "complete"});
  Ignore(tool, true, {"c", "trimpath"});
  std::string pattern = ParseToolFlags(tool, "gcflags", value);
  build.compiler.push_back({pattern, package});
}

void ParseLinkerFlags(BuildFlags& build, const std::string& verb, const std::string& value) {
  build.strip = build.strip_debug_info = false;
  build.strings.clear();
  Flags tool(verb);
  tool.Bool("s", build.strip);
  tool.Bool("w", build.strip_debug_info);
  tool.Add("X", true, [&](std::string_view definition) {
    std::string_view symbol = definition.substr(0, definition.find('='));
    if (symbol == definition || symbol.find('.') == std::string_view::npos) {
      UsageError(verb, "-X flag requires argument of the form importpath.name=value");
    }
    build.strings[std::string(symbol)] = definition.substr(symbol.size() + 1);
  });
  // Goral's executables are always static, and have no build id.

  Ignore(tool, true, {"buildid", "extldflags", "linkmode", "checklinkname"});
  ParseToolFlags(tool, "ldflags", value);
}

}  // namespace

BuildFlags::BuildFlags(Flags& flags) : threads(ProcessorCount()) {
  const std::string& verb = flags.verb();
  flags.Bool("v", verbose);
  flags.Bool("x", print_commands);
  flags.Bool("n", dry_run);
  flags.Bool("a", rebuild_all);
  flags.Add("debug-trace", true, StartTrace);
  flags.Bool("trimpath", trim_paths);
  flags.String("pgo", profile);
  flags.Add("work", false, [](const std::string&) { KeepWorkFolder(); });
  flags.Add("C", true, [](const std::string& folder) {
    if (chdir(folder.c_str()) != 0) Fatal("cannot change to directory {}: {}", folder, std::strerror(errno));
  });
  flags.Add("p", true, [this, verb](const std::string& value) {
    constexpr int kMaxThreads = 256;
    threads = std::min(LeadingNumber(value), kMaxThreads);
    if (threads < 1) UsageError(verb, "-p must be a positive integer");
  });
  flags.Add("mod", true, [this, verb](const std::string& value) {
    if (value != "mod" && value != "readonly" && value != "vendor")
      UsageError(verb, "-mod must be mod, readonly or vendor");
    mod = value;
  });
  flags.Add("tags", true, [this](const std::string& value) {
    std::vector<std::string_view> list = Split(value, ", ");
    tags.assign(list.begin(), list.end());
    recorded["-tags"] = Join(tags, ",");
  });
  flags.Add("gcflags", true, [this, verb](const std::string& value) {
    ParseCompilerFlags(*this, verb, recorded["-gcflags"] = value);
  });
  flags.Add("ldflags", true, [this, verb](const std::string& value) {
    ParseLinkerFlags(*this, verb, recorded["-ldflags"] = value);
  });
  flags.Add("buildvcs", false, [this, verb](const std::string& value) {
    version_control = value == "0" ? "false" : value == "1" ? "true" : value;
    if (version_control != "auto" && version_control != "true" && version_control != "false")
      UsageError(verb, "-buildvcs must be auto, true or false");
  });
  flags.String("modfile", mod_file);
  flags.Bool("modcacherw", writable_modules);
  // There is no assembler.
  Ignore(flags, true, {"asmflags", "installsuffix"});
  auto allow_only = [&](const std::string& name, bool takes_value, const std::vector<std::string>& allowed) {
    flags.Add(name, takes_value, [=](const std::string& value) {
      if (std::ranges::count(allowed, value) > 0) return;
      Fatal("-{}{} is not supported by Goral; use the go command for it", name,
            takes_value ? "=" + value : "");
    });
  };
  for (const char* name : {"race", "msan", "asan", "cover", "linkshared"}) allow_only(name, false, {"false"});
  for (const char* name : {"coverprofile", "covermode", "coverpkg", "overlay", "toolexec"})
    allow_only(name, true, {""});
  flags.Add("buildmode", true, [this](const std::string& value) {
    build_mode = value == "default" ? "exe" : value;
    if (build_mode == "exe" || build_mode == "c-shared") return;
    Fatal("-buildmode={} is not supported by Goral; use the go command for it", value);
  });

  allow_only("compiler", true, {"gc"});
}

LoadSettings BuildFlags::Settings(const ssa::Target& target) const {
  LoadSettings settings = SettingsFromEnvironment(target);
  settings.mod = mod;
  if (!mod_file.empty()) settings.module_flags.push_back("-modfile=" + mod_file);
  if (writable_modules) settings.module_flags.emplace_back("-modcacherw");
  settings.tags = tags;
  settings.trim_paths = trim_paths;
  return settings;
}

}  // namespace goral::driver
