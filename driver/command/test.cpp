// goral test.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <fstream>
#include <future>

#include "driver/command/builder.h"
#include "driver/command/target_table.h"
#include "driver/command/test_cache.h"
#include "driver/command/test_events.h"
#include "driver/command/test_main.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "driver/load/process.h"
#include "support/files.h"

namespace goral::driver {
namespace {

struct TestFlags {
  bool compile_only = false;
  bool is_profiled = false;  // Then pprof needs the executable.
  bool json = false;
  bool shows_output = false;  // Even that of tests which pass.
  bool is_live = false;       // The output goes out as it comes.
  std::string output;
  std::string exec;
  std::string targets;
  Arguments patterns;
  Arguments passed_on = {"-test.paniconexit0", "-test.timeout=10m0s"};
};

// Flags may follow the packages, and those that are unknown are the executable's.
void ParseTestFlags(Flags& flags, Arguments arguments, TestFlags& test) {
  flags.Bool("c", test.compile_only);
  flags.Bool("json", test.json);
  flags.String("o", test.output);
  flags.String("exec", test.exec);
  flags.String("targets", test.targets);
  flags.Add("vet", true, [](const std::string&) {});
  flags.Add("fuzz", true, [](const std::string&) {
    Fatal("-fuzz is not supported by Goral, which runs only the seed inputs");
  });
  auto pass_on = [&](const std::string& name, bool takes_value) {
    for (const std::string& spelling : {name, "test." + name}) {
      flags.Add(spelling, takes_value, [&test, name](const std::string& value) {
        test.passed_on.push_back(fmt::format("-test.{}={}", name, value));
        test.is_profiled |= name.ends_with("profile");
        test.shows_output |= name == "bench" || name == "list" || (name == "v" && value != "false");
      });
    }
  };
  for (const char* name : {"benchmem", "failfast", "fullpath", "short", "v"}) pass_on(name, false);
  for (const char* name : {"bench", "benchtime", "count", "cpu", "cpuprofile", "list", "memprofile",
                           "outputdir", "parallel", "run", "shuffle", "skip", "timeout"}) {
    pass_on(name, true);
  }
  flags.ParseEnvironment();
  Arguments rest;
  while (!arguments.empty() && arguments[0] != "-args" && arguments[0] != "--") {
    if (IsFlag(arguments[0]) && flags.ParseOne(arguments)) continue;
    (IsFlag(arguments[0]) || !rest.empty() ? rest : test.patterns).push_back(arguments[0]);
    arguments.erase(arguments.begin());
  }
  if (test.json) test.passed_on.emplace_back("-test.v=test2json");
  test.shows_output |= test.json || test.patterns.empty();
  test.passed_on.insert(test.passed_on.end(), rest.begin(), rest.end());
  if (!arguments.empty()) test.passed_on.insert(test.passed_on.end(), arguments.begin() + 1, arguments.end());
}

// Copies the process's log to standard output as it grows.
int WaitAndEcho(pid_t process, const std::string& log) {
  std::future<int> status = std::async(std::launch::async, Wait, process);
  std::ifstream in(log, std::ios::binary);
  for (bool ended = false; !ended; in.clear()) {
    ended = status.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    fmt::print("{}", std::string(std::istreambuf_iterator<char>(in), {}));
    std::fflush(stdout);
  }
  return status.get();
}

// The tests of one package on one target.
class PackageTest {
 public:
  PackageTest(const SourceTree& tree, const BuildFlags& build, const TestFlags& test, Site site,
              std::string folder)
      : tree_(tree), build_(build), test_(test), site_(std::move(site)), folder_(std::move(folder)) {}

  const Site& site() const { return site_; }
  const ssa::Target& target() const { return *tree_.settings().target; }
  Result result() const { return result_; }

  void Start() {
    MakeFolders(folder_);
    process_ = Fork([&] {
      if (!test_.is_live) {
        dup2(CreateLog(folder_ + "/stdout"), STDOUT_FILENO);
        dup2(CreateLog(folder_ + "/stderr"), STDERR_FILENO);
      }
      return static_cast<int>(BuildAndRun());
    });
  }

  // Waits for the end, and prints the report.
  void Finish(size_t done, size_t total) {
    std::optional<Progress> progress;
    if (!test_.targets.empty() && !test_.is_live) progress.emplace(done, total, site_.import_path, target());
    int status = Wait(process_);
    progress.reset();
    result_ = status == 0                                                     ? Result::kPassed
              : WEXITSTATUS(status) == static_cast<int>(Result::kNothingToDo) ? Result::kNothingToDo
                                                                              : Result::kFailed;
    fmt::print(stderr, "{}", ReadFile(folder_ + "/stderr").value_or(""));
    fmt::print("{}", ReadFile(folder_ + "/stdout").value_or(""));
    std::fflush(stdout);
  }

 private:
  Result Report(Result result, std::string output, std::string_view detail, double seconds = 0) const {
    std::string_view word = result == Result::kPassed ? "ok  " : result == Result::kFailed ? "FAIL" : "?   ";
    output += fmt::format("{}\t{}{}{}\n", word, site_.import_path,
                          test_.targets.empty() ? "" : " " + TargetName(target()), detail);
    std::string_view verdict = result == Result::kPassed   ? "pass"
                               : result == Result::kFailed ? "fail"
                                                           : "skip";
    fmt::print("{}", test_.json ? TestEvents(site_.import_path, output, verdict, seconds) : output);
    return result;
  }

  std::string ExecutablePath() const {
    std::string name =
        (site_.listed_files.empty() ? ExecutableName(site_) : tree_.Read(site_, true).name) + ".test";
    if (test_.output.empty() && !test_.compile_only && !test_.is_profiled) return JoinPath(folder_, name);
    bool is_folder = test_.output.empty() || test_.output.ends_with('/') || IsFolder(test_.output);
    return JoinPath(tree_.settings().current_folder, is_folder ? JoinPath(test_.output, name) : test_.output);
  }

  Result BuildAndRun() const {
    Contents contents = tree_.Read(site_, true);
    bool has_tests = !contents.tests.empty() || !contents.external_tests.empty();
    Command command{test_.compile_only ? Arguments() : Launcher(target(), test_.exec), site_.folder};
    std::string executable = ExecutablePath();
    int status = Wait(Fork([&] {
      Builder& builder = Builder::Make(tree_, build_);
      if (!has_tests) return builder.loader().Add(site_), builder.Check() ? 0 : 1;
      LoadedPackage* main = AddTestMain(tree_, site_, builder.loader());
      return main && builder.Link(*main, executable) ? 0 : 1;
    }));
    if (status != 0)
      return test_.compile_only ? Result::kFailed : Report(Result::kFailed, "", " [build failed]");
    if (!has_tests) return Report(Result::kNothingToDo, "", "\t[no test files]");
    if (test_.compile_only) return Result::kPassed;
    command.arguments.push_back(executable);
    if (test_.is_profiled) command.arguments.push_back("-test.outputdir=" + tree_.settings().current_folder);
    command.arguments.insert(command.arguments.end(), test_.passed_on.begin(), test_.passed_on.end());
    if (build_.print_commands || build_.dry_run) fmt::print(stderr, "{}\n", ShellWords(command.arguments));
    if (build_.dry_run) return Result::kPassed;
    setenv("PWD", site_.folder.c_str(), 1);
    // Through it, the test can start programs for its own machine.
    if (test_.exec.empty() && !IsHost(target()) && !target().has_host)
      setenv("GORAL_EMULATOR", command.arguments[0].c_str(), 1);
    if (!IsCached()) return Run(command, nullptr);
    TestCache cache(site_, executable, command.arguments, folder_ + "/inputs");
    if (std::optional<std::string> output = build_.rebuild_all ? std::nullopt : cache.Find())
      return ReportPass(*output, "\t(cached)", 0);
    command.arguments.insert(command.arguments.end() - std::ssize(test_.passed_on), cache.LogFlag());
    return Run(command, &cache);
  }

  // As with the go command, a result is kept only for packages that the command line names.
  bool IsCached() const {
    return !test_.patterns.empty() && test_.exec.empty() && AllowsCaching(test_.passed_on);
  }

  Result ReportPass(const std::string& output, std::string detail, double seconds) const {
    if (output.find("testing: warning: no tests to run\n") != std::string::npos)
      detail += " [no tests to run]";
    return Report(Result::kPassed, test_.shows_output ? output : "", detail, seconds);
  }

  Result Run(Command& command, const TestCache* cache) const {
    std::string log = folder_ + "/output";
    command.has_input = false;
    command.output = test_.is_live && !cache ? STDOUT_FILENO : CreateLog(log);
    auto start = std::chrono::steady_clock::now();
    bool is_echoed = test_.is_live && cache != nullptr;
    int status = is_echoed ? WaitAndEcho(driver::Start(command), log) : Wait(driver::Start(command));
    double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::string output = ReadFile(log).value_or("");
    std::string detail = fmt::format("\t{:.3f}s", seconds);
    if (status == 0) {
      if (cache) cache->Store(output);
      return ReportPass(is_echoed ? "" : output, detail, seconds);
    }
    if (is_echoed) output.clear();
    if (!output.empty() && !output.ends_with('\n')) output += '\n';
    if (test_.patterns.empty() || WIFSIGNALED(status)) output += DescribeStatus(status) + "\n";
    return Report(Result::kFailed, output, detail, seconds);
  }

  const SourceTree& tree_;
  const BuildFlags& build_;
  const TestFlags& test_;
  Site site_;
  std::string folder_;
  pid_t process_ = 0;
  Result result_ = Result::kFailed;
};

}  // namespace

int TestVerb(const Arguments& arguments) {
  Flags flags("test");
  BuildFlags build(flags);
  TestFlags test;
  ParseTestFlags(flags, arguments, test);
  std::vector<const ssa::Target*> targets = FindTargets(test.targets);
  std::deque<LoadSettings> settings;
  std::deque<SourceTree> trees;
  std::deque<PackageTest> tests;
  for (const ssa::Target* target : targets) {
    SourceTree& tree = trees.emplace_back(settings.emplace_back(build.Settings(*target)));
    for (Site& site : tree.Match(test.patterns)) {
      tests.emplace_back(tree, build, test, std::move(site),
                         fmt::format("{}/{}", WorkFolder(), tests.size()));
    }
  }
  if (tests.empty()) Fatal("no packages to test");
  // Several tests would write the same files, so each keeps to its package's folder.
  test.is_profiled &= tests.size() == 1;
  bool is_one_file = !test.output.empty() && test.output != "/dev/null" && !test.output.ends_with('/') &&
                     !IsFolder(test.output);
  if (is_one_file && tests.size() > 1)
    Fatal("with multiple packages, -o flag must refer to a directory or /dev/null");
  if (targets.size() > 1 && (test.compile_only || !test.output.empty()))
    Fatal("-c and -o take one target at a time");

  // Benchmarks must have the machine to themselves.
  bool is_timed = std::ranges::any_of(
      test.passed_on, [](const std::string& flag) { return flag.starts_with("-test.bench="); });
  size_t at_once = is_timed ? 1 : std::min<size_t>(build.threads, tests.size());
  test.is_live = at_once == 1 && test.shows_output && !test.json;
  size_t started = 0;
  TargetTable table(targets);
  for (size_t i = 0; i < tests.size(); ++i) {
    while (started < std::min(i + at_once, tests.size())) tests[started++].Start();
    tests[i].Finish(i, tests.size());
    table.Add(tests[i].site().import_path, tests[i].target(), tests[i].result());
  }
  bool failed = std::ranges::count(tests, Result::kFailed, &PackageTest::result) > 0;
  if (!test.json && !test.compile_only) {
    if (!test.targets.empty()) table.Print();
    if (failed && !test.patterns.empty()) fmt::print("FAIL\n");
  }
  return failed ? 1 : 0;
}

}  // namespace goral::driver
