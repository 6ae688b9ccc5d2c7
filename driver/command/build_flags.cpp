#include "driver/command/build_flags.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/command/json.h"
#include "driver/command/library_settings.h"
#include "driver/command/progress.h"
#include "driver/command/trace.h"
#include "driver/load/coverage.h"
#include "support/text.h"

namespace goral::driver {
namespace {

int ProcessorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

Failure Unsupported(std::string_view flag) {
  return Error("-{} is not supported by Goral; use the go command for it", flag);
}

// The list has commas, or in its old form blanks.
Arguments ParseTags(Flags& flags, const std::string& value) {
  if (value.find_first_of(" '") == std::string::npos) {
    std::vector<std::string_view> list = Split(value, ",");
    return {list.begin(), list.end()};
  }
  std::optional<Arguments> words = SplitQuoted(value);
  if (!words) flags.Reject("a quote is not closed");
  if (value.find(',') != std::string::npos) flags.Reject("-tags space-separated list contains comma");
  return words.value_or(Arguments());
}

}  // namespace

void AddUnsupported(Flags& flags, std::string_view form) {
  flags.Add(form, "", [&flags, form](const std::string& value) {
    size_t blank = form.find(' ');
    if (blank == std::string_view::npos ? flags.ToBool(value) : !value.empty())
      flags.Require(Unsupported(form.substr(0, blank)));
  });
}

BuildFlags::BuildFlags(Flags& flags) : context(flags.context()), threads(ProcessorCount()) {
  WatchForProgress();
  flags.Group("Build flags");
  flags.Add("C dir", "change to dir; this must be the first flag", [&flags](const std::string& folder) {
    if (!flags.is_first()) flags.Reject("-C flag must be first flag on command line");
    if (chdir(folder.c_str()) != 0) flags.Require(Error("chdir {}: {}", folder, std::strerror(errno)));
  });
  flags.Bool("a", rebuild_all, "take nothing from the cache");
  flags.Add("p n", "use n threads, and test n packages at once", [&](const std::string& value) {
    constexpr int64_t kMaxThreads = 256;
    if (flags.ToInteger(value) < 1) flags.Require(Error("-p must be a positive integer: {}", value));
    threads = static_cast<int>(std::min(flags.ToInteger(value), kMaxThreads));
  });
  flags.Bool("race", checks_races, "detect data races");
  AddForPackages(flags);
  AddForTools(flags);
  AddForCoverage(flags);
  AddForOutput(flags);
  for (const char* form : {"msan", "asan", "linkshared", "toolexec command", "debug-actiongraph file",
                           "debug-runtime-trace file"}) {
    AddUnsupported(flags, form);
  }
}

void BuildFlags::AddForPackages(Flags& flags) {
  flags.Add("tags list", "comma-separated build tags", [&](const std::string& value) {
    tags = ParseTags(flags, value);
    recorded["-tags"] = Join(tags, ",");
    if (tags.empty()) recorded.erase("-tags");
  });
  flags.Add("mod mode", "readonly, vendor, or mod to update go.mod", [&](const std::string& value) {
    if (!value.empty() && value != "mod" && value != "readonly" && value != "vendor")
      flags.Require(Error("-mod={} not supported (can be '', 'mod', 'readonly', or 'vendor')", value));
    mod = value;
  });
  flags.String("modfile file", mod_file, "read this file in place of go.mod");
  flags.Bool("modcacherw", writable_modules, "leave new directories of the module cache writable");
  flags.String("overlay file", overlay, "replace, add and hide files as {\"Replace\": {path: path}} says");
}

void BuildFlags::AddForTools(Flags& flags) {
  flags.Add("gcflags [pat=]flags",
            "-N no optimization, -l no inlining, -B no bounds checks,\n"
            "-S print assembly, -e report all errors,\n"
            "-m print decisions on inlining and escapes, -m=2 with reasons,\n"
            "-d=ssa/check_bce/debug=1 print the bounds checks that stay,\n"
            "-trimpath=dir[=>new] cut or replace the start of file names",
            [&](const std::string& value) {
              compiler.push_back(ParseCompilerFlags(flags, recorded["-gcflags"] = value));
              if (compiler.back().shows_all_errors) error_limit = 0;
            });
  flags.Add("ldflags [pat=]flags",
            "-s no symbol table, -w no DWARF,\n-X importpath.name=value set a string,\n"
            "-H windowsgui open no console,\n"
            "-extldflags flags pass them to the C compiler that links",
            [&](const std::string& value) {
              linker.push_back(ParseLinkerFlags(flags, recorded["-ldflags"] = value));
            });
  flags.String("pgo file", profile,
               "optimize by a CPU profile; auto (the default) takes default.pgo\n"
               "from the main package's directory, and off takes none");
  flags.Bool("trimpath", trim_paths, "record import paths in place of directories");
  flags.Add("buildvcs", "record the commit in the executable: auto, true or false",
            [&](const std::string& value) {
              std::optional<bool> truth = ParseBool(value);
              if (!truth && !value.empty() && value != "auto")
                flags.Reject("value is neither 'auto' nor a valid bool");
              version_control = !truth ? "auto" : *truth ? "true" : "false";
            });
  flags.Add("buildmode mode", "exe, pie, c-shared or c-archive", [&](const std::string& value) {
    names_build_mode = value != "default";
    build_mode = names_build_mode ? value : "exe";
    if (build_mode != "exe" && build_mode != "pie" && build_mode != "c-shared" && build_mode != "c-archive")
      flags.Require(Unsupported("buildmode=" + value));
  });
  flags.Add("compiler name", "", [&](const std::string& value) {
    if (value != "gc") flags.Require(Unsupported("compiler=" + value));
  });
  flags.Add("asmflags [pat=]flags", "flags of the assembler, such as -D name=value",
            [&](const std::string& value) {
              assembler.push_back(ParseAssemblerFlags(flags, recorded["-asmflags"] = value));
            });
  // These have nothing to act on, as with gc they have not in a build without gccgo or archives.
  flags.Add("gccgoflags flags", "", [this](const std::string&) {
    context.Warn(
        "-gccgoflags is for gccgo; pass compiler flags with -gcflags, and linker flags with -ldflags");
  });
  for (const char* form : {"installsuffix suffix", "pkgdir dir"})
    flags.Add(form, "", [](const std::string&) {});
}

void BuildFlags::AddForCoverage(Flags& flags) {
  flags.Bool("cover", covers, "count the statements that run");
  flags.Add("covermode mode",
            "set, count, or atomic for counts that threads share;\nthe default is set, and with -race atomic",
            [&](const std::string& value) {
              if (!value.empty() && value != "set" && value != "count" && value != "atomic")
                flags.Reject(R"(valid modes are "set", "count", or "atomic")");
              cover_mode = value;
              covers = true;
            });
  flags.Add("coverpkg list", "count in the packages that fit these comma-separated patterns",
            [this](const std::string& value) {
              std::vector<std::string_view> list = Split(value, ",");
              cover_patterns.assign(list.begin(), list.end());
              covers = true;
            });
}

void BuildFlags::AddForOutput(Flags& flags) {
  if (flags.verb() != "test") {
    flags.Bool("v", verbose, "print the names of packages as they are compiled");
    flags.Bool("json", json, "print messages as events in JSON; see the topic buildjson");
  }
  flags.Bool("n", dry_run, "print the commands, but do not run them");
  flags.Bool("x", print_commands, "print the commands");
  flags.Add("work", "print the temporary directory's name, and keep it", [&](const std::string& value) {
    keeps_work = flags.ToBool(value);
    if (keeps_work) flags.Require(context.KeepWorkFolder());
  });
  flags.Add("debug-trace file", "write the build's phases and passes for Chrome's trace viewer",
            [&](const std::string& path) { flags.Require(StartTrace(context, path)); });
}

Expected<void> BuildFlags::AddInstrumentation(LoadSettings& settings) const {
  const ssa::Target& target = *settings.target;
  if (covers) {
    settings.cover_mode = !cover_mode.empty() ? cover_mode : checks_races ? "atomic" : "set";
    settings.cover_patterns = cover_patterns;
    if (checks_races && settings.cover_mode != "atomic")
      return Error(R"(-covermode must be "atomic", not "{}", when -race is enabled)", cover_mode);
  }
  if (checks_races) {
    if (target.word_size != 8 || target.single_threaded)
      return Error("-race is not supported on {}: it needs 64 bits and threads", TargetName(target));
    settings.checks_races = true;
    settings.tags.insert(settings.tags.end(), {"race", "goral.race"});
  }
  if (fuzzes && target.has_host) return Error("-fuzz flag is not supported on {}", TargetName(target));
  bool is_stripped = !linker.empty() && linker.back().pattern.empty() && linker.back().StripsDebugInfo();
  settings.describes_data =
      !is_stripped && !target.has_host && std::ranges::any_of(compiler, [](const CompilerFlags& given) {
        return !given.package.optimize && given.has_debug_info;
      });
  if (settings.describes_data) settings.tags.emplace_back("goral.debug");
  return {};
}

Expected<std::unique_ptr<SourceTree>> BuildFlags::OpenTree(const ssa::Target* target) const {
  if (target == nullptr) target = GORAL_TRY(DefaultTarget());
  LoadSettings settings = GORAL_TRY(SettingsFromEnvironment(context, *target));
  settings.mod = mod;
  if (!mod_file.empty()) settings.module_flags.push_back("-modfile=" + mod_file);
  if (writable_modules) settings.module_flags.emplace_back("-modcacherw");
  if (!overlay.empty()) {
    settings.module_flags.push_back("-overlay=" + overlay);
    settings.files = SourceFiles(GORAL_TRY(ReadOverlayFile(overlay, settings.current_folder)));
  }
  settings.tags = tags;
  settings.trim_paths = trim_paths;
  settings.has_json_messages = json;
  GORAL_TRY(AddInstrumentation(settings));
  for (const CompilerFlags& given : compiler)
    settings.path_rewrites.emplace_back(given.pattern, given.path_rewrites);
  settings.is_c_library = !target->has_host && build_mode.starts_with("c-");
  settings.is_position_independent = settings.is_c_library || build_mode == "pie";
  settings.threads = threads;
  settings.prints_commands = print_commands;
  if (std::ranges::count(linker, "internal", &LinkerFlags::link_mode) > 0) settings.c.is_in_library = false;
  GORAL_TRY(AddLibrarySettings(settings));
  return SourceTree::Open(std::move(settings));
}

Expected<std::vector<Site>> BuildFlags::Match(SourceTree& tree, const Arguments& arguments) {
  std::vector<Site> sites = GORAL_TRY(tree.Match(arguments));
  for (const Site& site : sites) named.insert(site.import_path);
  if (covers) recorded["-cover"] = "true";
  if (checks_races) recorded["-race"] = "true";
  WarnOfIdlePatterns(tree, sites);
  return sites;
}

}  // namespace goral::driver
