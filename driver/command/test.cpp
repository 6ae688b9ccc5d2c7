// goral test: gives each package a process, and puts their reports in order.
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>

#include "driver/command/builder.h"
#include "driver/command/launcher.h"
#include "driver/command/library_settings.h"
#include "driver/command/package_test.h"
#include "driver/command/progress.h"
#include "driver/command/target_table.h"
#include "driver/command/test_coverage.h"
#include "driver/command/verbs.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

constexpr char kTestHelp[] =
    R"(Test builds and runs the tests, examples and fuzz seeds of each package. Tests for
another machine run under the target's emulator. When packages are named, a test
that has passed is not run again until something that it uses changes. Flags may
follow the packages; unknown ones, and all after -args, go to the executable.)";

volatile std::sig_atomic_t is_interrupted = 0;

class TestScheduler {
 public:
  TestScheduler(const std::deque<TestJob>& jobs, const BuildFlags& build, const TestFlags& test)
      : jobs_(jobs),
        test_(test),
        // Benchmarks must have the machine to themselves.
        at_once_(test.has_benchmarks ? 1 : std::min<size_t>(build.threads, jobs.size())) {}

  // One for each job that was started.
  Expected<std::vector<TestResult>> Run() {
    // The terminal interrupts the tests too. What they say then is still to be reported.
    if (std::signal(SIGINT, [](int) { is_interrupted = 1; }) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
    while (true) {
      while (running_ < at_once_ && workers_.size() < jobs_.size() && !is_stopping_ && is_interrupted == 0)
        GORAL_TRY(StartNext());
      if (running_ == 0) break;
      Listen();
      Forward();
    }
    line_.Erase();
    std::vector<TestResult> results;
    results.reserve(workers_.size());
    for (const Worker& worker : workers_) results.push_back(worker.result);
    return results;
  }

 private:
  struct Stream {
    int file = -1;
    std::string text;  // Read, and not yet printed.
  };
  struct Worker {
    pid_t process = 0;  // 0 once it has ended.
    Stream errors;
    Stream report;
    bool has_start_event = false;
    TestResult result = TestResult::kNotBuilt;
  };

  Expected<void> StartNext() {
    const TestJob& job = jobs_[workers_.size()];
    Worker& worker = workers_.emplace_back();
    // A lone process keeps the terminal, for its progress and its tests' output.
    Pipe errors = at_once_ > 1 ? GORAL_TRY(MakePipe()) : Pipe();
    Pipe report = at_once_ > 1 ? GORAL_TRY(MakePipe()) : Pipe();
    auto test = [&]() -> Expected<void> {
      if (at_once_ > 1) {
        job.tree.context().builds_side_by_side = true;
        dup2(errors.writer, STDERR_FILENO);
        dup2(report.writer, STDOUT_FILENO);
        close(errors.reader);
        close(report.reader);
      }
      return Reported(static_cast<int>(GORAL_TRY(TestPackage(job))));
    };
    worker.process = GORAL_TRY(job.tree.context().Fork(test));
    ++running_;
    if (at_once_ == 1) return {};
    close(errors.writer);
    close(report.writer);
    worker.errors.file = errors.reader;
    worker.report.file = report.reader;
    return {};
  }

  void Listen() {
    std::vector<pollfd> files;
    std::vector<Stream*> streams;
    for (size_t i = first_unfinished_; i < workers_.size(); ++i) {
      for (Stream* stream : {&workers_[i].errors, &workers_[i].report}) {
        if (stream->file < 0) continue;
        files.push_back({.fd = stream->file, .events = POLLIN});
        streams.push_back(stream);
      }
    }
    if (!files.empty() && poll(files.data(), files.size(), 200) <= 0) return ShowProgress();
    for (size_t i = 0; i < files.size(); ++i) {
      if (files[i].revents != 0) streams[i]->text += ReadSome(streams[i]->file);
    }
    for (size_t i = first_unfinished_; i < workers_.size(); ++i) {
      if (workers_[i].process != 0 && workers_[i].errors.file < 0 && workers_[i].report.file < 0) Reap(i);
    }
  }

  void Reap(size_t index) {
    Worker& worker = workers_[index];
    int status = Wait(std::exchange(worker.process, 0));
    --running_;
    if (WIFSIGNALED(status))
      worker.errors.text += fmt::format("{}: {}\n", jobs_[index].site.import_path, DescribeStatus(status));
    if (WIFEXITED(status)) worker.result = static_cast<TestResult>(WEXITSTATUS(status));
    is_stopping_ |= test_.fails_fast && worker.result == TestResult::kFailed;
  }

  void ShowProgress() {
    const TestJob& job = jobs_[first_unfinished_];
    std::string target = test_.targets.empty() ? "" : TargetName(*job.tree.settings().target) + " ";
    line_.Show(fmt::format("{}/{} {}{}", first_unfinished_ + 1, jobs_.size(), target, job.site.import_path));
  }

  // Text waits for the packages before it. Events name their package, so they wait only until those have
  // begun.
  void Forward() {
    for (size_t i = first_unfinished_; i < workers_.size(); ++i) {
      Worker& worker = workers_[i];
      bool has_ended = worker.process == 0;
      Print(stderr, worker.errors.text, has_ended);
      if (test_.json && !worker.has_start_event)
        worker.has_start_event = worker.report.text.find(R"("Action":"start")") != std::string::npos;
      Print(stdout, worker.report.text, has_ended);
      if (has_ended && i == first_unfinished_) ++first_unfinished_;
      if (!has_ended && !worker.has_start_event) return;
    }
  }

  // Keeps back a line that is incomplete.
  void Print(std::FILE* file, std::string& text, bool has_ended) {
    size_t size = has_ended ? text.size() : text.rfind('\n') + 1;
    if (size == 0) return;
    line_.Erase();
    std::fwrite(text.data(), 1, size, file);
    std::fflush(file);
    text.erase(0, size);
  }

  const std::deque<TestJob>& jobs_;
  const TestFlags& test_;
  size_t at_once_;
  std::deque<Worker> workers_;
  size_t running_ = 0;
  size_t first_unfinished_ = 0;
  bool is_stopping_ = false;
  ProgressLine line_;
};

// The go command does not put its name before these messages.
Failure Refuse(const std::string& message) {
  fmt::print(stderr, "{}\n", message);
  return Reported();
}

// Several packages must not write one file.
Expected<void> CheckTestOutputs(const std::deque<TestJob>& jobs, const TestFlags& test, size_t target_count) {
  if (jobs.size() == 1) return {};
  if (!test.profile_flag.empty())
    return Refuse(fmt::format("cannot use -{} flag with multiple packages", test.profile_flag));
  if ((!test.compile_only && test.output.empty()) || test.output == "/dev/null") return {};
  if (target_count > 1) return Error("-c and -o take one target at a time");
  std::string problems;
  std::map<std::string, Arguments> by_name;
  for (const TestJob& job : jobs)
    by_name[TestExecutableName(job.tree, job.site)].push_back(job.site.import_path);
  for (const auto& [name, paths] : by_name) {
    if (paths.size() > 1)
      problems +=
          fmt::format("cannot write test binary {} for multiple packages:\n{}\n", name, Join(paths, "\n"));
  }
  if (!test.output.empty() && !test.output.ends_with('/') && !IsFolder(test.output))
    problems = "with multiple packages, -o must refer to a directory or /dev/null\n";
  if (problems.empty()) return {};
  fmt::print(stderr, "{}", problems);
  return Reported();
}

// An input that fails is saved in the package's folder, which must therefore be the user's own.
Expected<void> CheckFuzzing(const std::deque<TestJob>& jobs, const TestFlags& test) {
  if (jobs.size() > 1)
    return Refuse(fmt::format("cannot use -fuzz flag with multiple {}",
                              &jobs[0].tree == &jobs[1].tree ? "packages" : "targets"));
  if (!test.cover_profile.empty()) return Refuse("cannot use -coverprofile flag with -fuzz flag");
  if (!test.profile_flag.empty())
    return Refuse(fmt::format("cannot use -{} flag with -fuzz flag", test.profile_flag));
  const Site& site = jobs[0].site;
  const LoadSettings& settings = jobs[0].tree.settings();
  bool is_foreign = site.in_goroot ? !IsWithin(settings.current_folder, settings.goroot + "/src")
                                   : site.module != nullptr && !site.module->is_main();
  if (is_foreign) return Refuse("cannot use -fuzz flag on package outside the main module");
  return {};
}

// Says once for each target that its emulator is missing. Only one that the user has not named may go
// without.
Expected<void> CheckEmulators(std::deque<TestJob>& jobs, const TestFlags& test) {
  const ssa::Target* reported = nullptr;
  for (TestJob& job : jobs) {
    const ssa::Target& target = *job.tree.settings().target;
    std::string message = ChosenExec(target, test.exec).empty() ? MissingEmulator(target) : "";
    if (message.empty()) continue;
    Contents contents = job.tree.Read(job.site, true);
    if (contents.tests.empty() && contents.external_tests.empty()) continue;
    if (test.targets != "all") return Failure{message};
    if (std::exchange(reported, &target) != &target) job.tree.context().Warn("{}", message);
    job.can_run = false;
  }
  return {};
}

// The jobs are for one target.
void ShareImports(std::deque<TestJob>& jobs) {
  if (jobs.size() <= 2) return;
  std::vector<Site> sites;
  sites.reserve(jobs.size());
  for (const TestJob& job : jobs) sites.push_back(job.site);
  Loader* loader = Builder::Anticipate(jobs[0].tree, jobs[0].build, sites, true);
  for (TestJob& job : jobs) job.anticipated = loader;
}

}  // namespace

Expected<void> TestVerb(Context& context, const Arguments& arguments) {
  Flags flags(context, "test", "[build/test flags] [packages] [build/test flags & test binary flags]",
              kTestHelp);
  BuildFlags build(flags);
  TestFlags test = GORAL_TRY(ParseTestFlags(flags, arguments));
  build.json = test.json && OwnGodebug("gotestjsonbuildtext") != "1";
  build.covers |= !test.cover_profile.empty();
  build.fuzzes = test.fuzzes;
  build.is_fleeting = !SavesExecutable(test) && test.exec.empty() && !build.keeps_work;
  std::vector<const ssa::Target*> targets = GORAL_TRY(FindTargets(test.targets));
  std::string folder = GORAL_TRY(context.WorkFolder());
  std::vector<std::unique_ptr<SourceTree>> trees;
  std::deque<TestJob> jobs;
  for (const ssa::Target* target : targets) {
    SourceTree& tree = *trees.emplace_back(GORAL_TRY(build.OpenTree(target)));
    for (Site& site : GORAL_TRY(build.Match(tree, test.patterns)))
      jobs.push_back({tree, build, test, std::move(site), fmt::format("{}/{}", folder, jobs.size())});
  }
  if (jobs.empty()) return Error("no packages to test");
  if (test.fuzzes) GORAL_TRY(CheckFuzzing(jobs, test));
  GORAL_TRY(CheckTestOutputs(jobs, test, targets.size()));
  if (!test.compile_only) GORAL_TRY(CheckEmulators(jobs, test));

  // A profile that cannot be written is better found out before the tests have run.
  GORAL_TRY(MergeProfiles(jobs));
  ListStatements(jobs);
  if (targets.size() == 1) ShareImports(jobs);
  std::vector<TestResult> results = GORAL_TRY(TestScheduler(jobs, build, test).Run());
  GORAL_TRY(MergeProfiles(jobs));
  TargetTable table(targets);
  bool has_failed = results.size() < jobs.size();
  for (size_t i = 0; i < results.size(); ++i) {
    Result result = results[i] == TestResult::kPassed    ? Result::kPassed
                    : results[i] == TestResult::kNoTests ? Result::kNothingToDo
                    : results[i] == TestResult::kNotRun  ? Result::kNotRun
                                                         : Result::kFailed;
    table.Add(jobs[i].site.import_path, *jobs[i].tree.settings().target, result);
    has_failed |= result == Result::kFailed;
  }
  if (!test.json && !test.compile_only) {
    if (!test.targets.empty()) table.Print();
    if (has_failed && !test.patterns.empty() && !test.fuzzes) fmt::print("FAIL\n");
  }
  if (has_failed) return Reported();
  return {};
}

}  // namespace goral::driver
