// goral run.
#include <algorithm>
#include <csignal>

#include "driver/command/builder.h"
#include "driver/command/c_compiler.h"
#include "driver/command/launcher.h"
#include "driver/command/named_packages.h"
#include "driver/command/verbs.h"
#include "support/files.h"

namespace goral::driver {
namespace {

constexpr char kRunHelp[] =
    R"(Run builds a main package, or a list of files, and runs it. A program for another
machine runs under the target's emulator.)";

// QEMU's debugging stub serves for this machine too.
Expected<Arguments> DebugLauncher(const ssa::Target& target, const std::string& socket) {
  if (!target.emulator.starts_with("qemu-"))
    return Error("-debug needs QEMU, which does not run programs for {}", TargetName(target));
  std::string emulator = FindProgram(std::string(target.emulator));
  if (emulator.empty())
    return Error("-debug needs {}; install it, on Debian with: apt install qemu-user", target.emulator);
  return Arguments{emulator, "-g", socket};
}

Expected<Site> FindCommand(SourceTree& tree, BuildFlags& build, const Arguments& arguments) {
  for (const std::string& file : arguments) {
    if (file.ends_with("_test.go")) return Error("cannot run *_test.go files ({})", file);
  }
  NamedPackages packages = GORAL_TRY(FindNamedPackages(tree, build, arguments));
  if (packages.commands.size() == 1) return packages.commands[0];
  if (packages.commands.size() > 1) {
    std::string list;
    for (const Site& site : packages.commands) list += "\n\t" + site.import_path;
    return Error("pattern {} matches multiple packages:{}", arguments[0], list);
  }
  if (packages.libraries.size() != 1) return Error("no packages loaded from {}", arguments[0]);
  // One without a name has errors, which its build will report.
  const Site& site = packages.libraries[0];
  if (tree.Read(site, false).name.empty()) return site;
  if (tree.GoRefuses({&site})) return Reported();
  return Error("package {} is not a main package", site.import_path);
}

}  // namespace

Expected<void> RunVerb(Context& context, const Arguments& arguments) {
  Flags flags(context, "run", "[build flags] [-exec xprog] package [arguments...]", kRunHelp);
  std::string exec;
  bool debug = false;
  flags.String("exec xprog", exec, "run the executable under this program");
  flags.Bool("debug", debug, "wait for gdb, and print the command that attaches it");
  BuildFlags build(flags);
  Arguments rest = GORAL_TRY(flags.Parse(arguments));
  if (build.version_control == "auto") build.version_control = "false";
  build.is_fleeting = !debug && exec.empty() && !build.keeps_work;
  if (rest.empty()) return Error("no go files listed");
  auto files_end = std::ranges::find_if(rest, [](const std::string& word) { return !word.ends_with(".go"); });
  auto program_arguments = std::max(files_end, rest.begin() + 1);
  std::unique_ptr<SourceTree> opened = GORAL_TRY(build.OpenTree());
  SourceTree& tree = *opened;
  const LoadSettings& settings = tree.settings();
  Site site = GORAL_TRY(FindCommand(tree, build, {rest.begin(), program_arguments}));
  Command command;
  command.arguments = GORAL_TRY(Launcher(settings, ChosenExec(*settings.target, exec)));
  std::string folder = GORAL_TRY(context.WorkFolder());
  std::string executable = JoinPath(folder, "exe/" + ExecutableName(tree, site));
  std::string socket = JoinPath(folder, "gdb.socket");
  if (debug) command.arguments = GORAL_TRY(DebugLauncher(*settings.target, socket));
  command.arguments.push_back(executable);
  // In a process of its own, the compiler's memory is free again while the program runs.
  auto link = [&] { return LinkCommand(tree, build, site, executable); };
  if (GORAL_TRY(context.RunInCopy(link)) != 0) return Reported();
  command.arguments.insert(command.arguments.end(), program_arguments, rest.end());
  if (build.print_commands || build.dry_run) fmt::print(stderr, "{}\n", ShellWords(command.arguments));
  if (build.dry_run) return {};
  if (debug) {
    fmt::print(stderr, "Waiting for the debugger. To attach:\n\t{}\n",
               ShellWords({"gdb-multiarch", executable, "-ex", "target remote " + socket}));
  }
  GORAL_TRY(PutGoInPath(settings));
  OfferLibrariesToEmulator(settings);
  pid_t program = GORAL_TRY(Start(command));
  // The terminal sends these to the program too, which decides what they mean.
  for (int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  int status = Wait(program);
  if (status == 0) return {};
  fmt::print(stderr, "{}\n", DescribeStatus(status));
  return Reported();
}

}  // namespace goral::driver
