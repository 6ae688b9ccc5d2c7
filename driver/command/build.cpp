// goral build, install and run.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>

#include "driver/command/builder.h"
#include "driver/command/environment.h"
#include "driver/command/output.h"
#include "driver/command/target_table.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "driver/load/process.h"
#include "support/files.h"

namespace goral::driver {
namespace {

bool IsCommand(const SourceTree& tree, const Site& site) { return tree.Read(site, false).name == "main"; }

int ExitStatus(bool ok) { return ok ? 0 : 1; }

int Compile(const SourceTree& tree, const BuildFlags& flags, const std::vector<Site>& sites) {
  Builder& builder = Builder::Make(tree, flags);
  for (const Site& site : sites) builder.loader().Add(site);
  return ExitStatus(builder.Compile());
}

int Link(const SourceTree& tree, const BuildFlags& flags, const Site& site, const std::string& output) {
  Builder& builder = Builder::Make(tree, flags);
  return ExitStatus(builder.Link(builder.loader().Add(site), output));
}

// Links each command into the folder, and compiles the other packages.
int BuildInto(const SourceTree& tree, const BuildFlags& flags, const std::vector<Site>& sites,
              const std::string& folder) {
  std::vector<Site> libraries;
  bool ok = true;
  for (const Site& site : sites) {
    if (IsCommand(tree, site)) {
      ok &= Wait(Fork([&] { return Link(tree, flags, site, JoinPath(folder, ExecutableName(site))); })) == 0;
    } else {
      libraries.push_back(site);
    }
  }
  return ok && !libraries.empty() ? Compile(tree, flags, libraries) : ExitStatus(ok);
}

// One step of a build for several targets: a command, or all the other packages.
struct Step {
  const SourceTree* tree;
  std::vector<Site> sites;
};

bool Take(const Step& step, const BuildFlags& flags, const std::string& output, size_t done, size_t total) {
  const ssa::Target& target = *step.tree->settings().target;
  const Site& first = step.sites[0];
  std::string log = JoinPath(WorkFolder(), "messages");
  int status = 0;
  {
    Progress progress(done, total, first.import_path, target);
    status = Wait(Fork([&] {
      dup2(CreateLog(log), STDERR_FILENO);
      if (!IsCommand(*step.tree, first)) return Compile(*step.tree, flags, step.sites);
      std::string path =
          fmt::format("{}/{}_{}/{}", output, target.goos, target.goarch, ExecutableName(first));
      return Link(*step.tree, flags, first, output.empty() ? "/dev/null" : path);
    }));
  }
  std::string messages = ReadFile(log).value_or("");
  if (!messages.empty()) fmt::print(stderr, "{}:\n{}", TargetName(target), messages);
  return status == 0;
}

// Says nothing, since a step has already printed the errors.
bool CompilesAlone(const SourceTree& tree, const BuildFlags& flags, const Site& site) {
  return Wait(Fork([&] {
           dup2(CreateLog("/dev/null"), STDERR_FILENO);
           return Compile(tree, flags, {site});
         })) == 0;
}

int BuildForAll(const std::vector<const ssa::Target*>& targets, const BuildFlags& flags,
                const Arguments& patterns, const std::string& output) {
  std::deque<LoadSettings> settings;
  std::deque<SourceTree> trees;
  std::vector<Step> steps;
  for (const ssa::Target* target : targets) {
    SourceTree& tree = trees.emplace_back(settings.emplace_back(flags.Settings(*target)));
    Step libraries{&tree};
    for (Site& site : tree.Match(patterns))
      (IsCommand(tree, site) ? steps.emplace_back(Step{&tree}) : libraries).sites.push_back(std::move(site));
    if (!libraries.sites.empty()) steps.push_back(std::move(libraries));
  }
  TargetTable table(targets);
  bool ok = true;
  for (size_t done = 0; const Step& step : steps) {
    bool built = Take(step, flags, output, done++, steps.size());
    for (const Site& site : step.sites) {
      bool passed = built || (step.sites.size() > 1 && CompilesAlone(*step.tree, flags, site));
      table.Add(site.import_path, *step.tree->settings().target, passed ? Result::kPassed : Result::kFailed);
    }
    ok &= built;
  }
  table.Print();
  return ExitStatus(ok);
}

int BuildForOne(const BuildFlags& build, const Arguments& patterns, const std::string& output) {
  LoadSettings settings = build.Settings();
  SourceTree tree(settings);
  std::vector<Site> sites = tree.Match(patterns);
  if (sites.empty()) return 0;
  if (output.ends_with('/') || IsFolder(output)) return BuildInto(tree, build, sites, output);
  if (sites.size() == 1 && IsCommand(tree, sites[0])) {
    return Link(tree, build, sites[0], output.empty() ? ExecutableName(sites[0]) : output);
  }
  if (!output.empty() && output != "/dev/null") {
    if (sites.size() > 1) Fatal("cannot write multiple packages to non-directory {}", output);
    if (Compile(tree, build, sites) != 0) return 1;
    Fatal("cannot write {}: {} is not a main package, and Goral writes no archives", output,
          sites[0].import_path);
  }
  return Compile(tree, build, sites);
}

// QEMU's debugging stub serves for this machine too.
Arguments DebugLauncher(const ssa::Target& target, const std::string& socket) {
  if (target.host_machine.empty())
    Fatal("-debug needs QEMU, which does not run programs for {}", TargetName(target));
  std::string emulator = FindProgram(std::string(target.emulator));
  if (emulator.empty())
    Fatal("-debug needs {}; install it, on Debian with: apt install qemu-user", target.emulator);
  return {emulator, "-g", socket};
}

}  // namespace

int BuildVerb(const Arguments& arguments) {
  Flags flags("build");
  BuildFlags build(flags);
  std::string output;
  std::string targets;
  flags.String("o", output);
  flags.String("targets", targets);
  Arguments patterns = flags.Parse(arguments);
  return targets.empty()
             ? BuildForOne(build, patterns, output)
             : BuildForAll(FindTargets(targets), build, patterns, output == "/dev/null" ? "" : output);
}

int InstallVerb(const Arguments& arguments) {
  Flags flags("install");
  BuildFlags build(flags);
  Arguments patterns = flags.Parse(arguments);
  LoadSettings settings = build.Settings();
  std::string folder = GoVariable("GOBIN");
  bool is_foreign = !IsHost(*settings.target);
  if (!folder.empty() && is_foreign) Fatal("cannot install cross-compiled binaries when GOBIN is set");
  if (folder.empty() && settings.gopath.empty())
    Fatal("set GOBIN or GOPATH to say where commands are installed");
  if (folder.empty()) folder = settings.gopath[0] + "/bin";
  if (is_foreign) folder += fmt::format("/{}_{}", settings.target->goos, settings.target->goarch);
  SourceTree tree(settings);
  return BuildInto(tree, build, tree.Match(patterns), folder);
}

int RunVerb(const Arguments& arguments) {
  Flags flags("run");
  BuildFlags build(flags);
  std::string exec;
  bool debug = false;
  flags.String("exec", exec);
  flags.Bool("debug", debug);
  Arguments rest = flags.Parse(arguments);
  if (build.version_control == "auto") build.version_control = "false";
  if (rest.empty()) Fatal("no go files listed");
  auto files_end = std::ranges::find_if(rest, [](const std::string& word) { return !word.ends_with(".go"); });
  auto program_arguments = std::max(files_end, rest.begin() + 1);
  LoadSettings settings = build.Settings();
  SourceTree tree(settings);
  std::vector<Site> sites = tree.Match({rest.begin(), program_arguments});
  if (sites.size() != 1) Fatal("pattern {} must name one package, but names {}", rest[0], sites.size());
  if (Contents contents = tree.Read(sites[0], false); !contents.name.empty() && contents.name != "main") {
    Fatal("package {} is not a main package", sites[0].import_path);
  }
  Command command{Launcher(*settings.target, exec)};
  std::string executable = JoinPath(WorkFolder(), ExecutableName(sites[0]));
  std::string socket = JoinPath(WorkFolder(), "gdb.socket");
  if (debug) command.arguments = DebugLauncher(*settings.target, socket);
  command.arguments.push_back(executable);
  // In a process of its own, the compiler's memory is free again while the program runs.
  if (Wait(Fork([&] { return Link(tree, build, sites[0], executable); })) != 0) return 1;
  command.arguments.insert(command.arguments.end(), program_arguments, rest.end());
  if (build.print_commands || build.dry_run) fmt::print(stderr, "{}\n", ShellWords(command.arguments));
  if (build.dry_run) return 0;
  if (debug) {
    fmt::print(stderr, "Waiting for the debugger. To attach:\n\t{}\n",
               ShellWords({"gdb-multiarch", executable, "-ex", "target remote " + socket}));
  }
  pid_t program = Start(command);
  // The terminal sends these to the program too, which decides what they mean.
  for (int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  int status = Wait(program);
  if (status != 0) fmt::print(stderr, "{}\n", DescribeStatus(status));
  return ExitStatus(status == 0);
}

}  // namespace goral::driver
