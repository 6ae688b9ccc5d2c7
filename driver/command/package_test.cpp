#include "driver/command/package_test.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "driver/command/builder.h"
#include "driver/command/c_compiler.h"
#include "driver/command/environment.h"
#include "driver/command/launcher.h"
#include "driver/command/output.h"
#include "driver/command/test_cache.h"
#include "driver/command/test_coverage.h"
#include "driver/command/test_main.h"
#include "driver/command/test_process.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// With -cover, a result in the cache is the output, this byte and the profile.
constexpr char kProfileMark = '\0';

// The text of a package's report. With -json it passes through test2json as it comes.
class TestReport {
 public:
  static Expected<TestReport> Open(const TestJob& job) {
    TestReport report;
    if (!job.test.json) return report;
    report.verdict_path_ = job.folder + "/verdict";
    std::string tool = GORAL_TRY(FindTool(job.tree.settings(), "test2json"));
    Pipe pipe = GORAL_TRY(MakePipe());
    report.converter_ = GORAL_TRY(Start(
        {.arguments = {tool, "-goral", job.site.import_path, report.verdict_path_}, .input = pipe.reader}));
    close(pipe.reader);
    report.file_ = fdopen(pipe.writer, "w");
    return report;
  }

  void Write(std::string_view text) const {
    std::fwrite(text.data(), 1, text.size(), file_);
    std::fflush(file_);
  }

  // `failed_build` names the package that kept the tests from being built.
  TestResult End(TestResult result, const std::string& failed_build = "") const {
    if (converter_ == 0) return result;
    bool has_failed = result == TestResult::kFailed || result == TestResult::kNotBuilt;
    WriteFile(verdict_path_, has_failed ? "fail " + failed_build : "pass");
    std::fclose(file_);
    return Wait(converter_) == 0 ? result : TestResult::kFailed;
  }

 private:
  std::string verdict_path_;
  pid_t converter_ = 0;
  std::FILE* file_ = stdout;
};

class PackageTest {
 public:
  explicit PackageTest(const TestJob& job)
      : job_(job), test_(job.test), site_(job.site), target_(*job.tree.settings().target) {}

  // As with the go command, a result is kept only for packages that the command line names. Under Wine a
  // test's log has the names of Windows, by which its files could not be watched.
  bool IsCacheable() const {
    return !test_.patterns.empty() && ChosenExec(target_, test_.exec).empty() && !RunsUnderWine(target_) &&
           AllowsCaching(test_.passed_on);
  }

  Expected<TestResult> Run() {
    Contents contents = job_.tree.Read(site_, true);
    // A test file that cannot be read is in neither list, and only the build of the tests reports it.
    bool has_tests = !contents.tests.empty() || !contents.external_tests.empty() ||
                     (!contents.error.empty() && job_.tree.Read(site_, false).error.empty());
    std::string exec = ChosenExec(target_, test_.exec);
    Command command{.folder = site_.folder};
    if (!test_.compile_only && has_tests && job_.can_run)
      command.arguments = GORAL_TRY(Launcher(job_.tree.settings(), exec));
    std::string name = TestExecutableName(job_.tree, site_);
    executable_ = JoinPath(job_.folder, name);
    // If the test's result is known too, nothing needs the executable.
    bool spares_executable = IsCacheable() && job_.build.is_fleeting;
    auto build = [&] { return Build(has_tests, spares_executable); };
    // A cache program needs threads of this process.
    if (has_tests && spares_executable && GoVariable("GOCACHEPROG").empty()) GORAL_TRY(LookForDigest());
    if (executable_digest_.empty() && GORAL_TRY(job_.tree.context().RunInCopy(build)) != 0)
      return ReportNotBuilt();
    if (!GORAL_TRY(Vet())) return ReportNotBuilt();
    if (!has_tests) {
      TestReport report = GORAL_TRY(TestReport::Open(job_));
      std::string uncovered = GORAL_TRY(ReportUncovered(job_));
      report.Write(uncovered.empty() ? Summary("?   ", "\t[no test files]") : uncovered);
      return report.End(TestResult::kNoTests);
    }
    if (job_.tree.context().Report(SaveExecutable(name)) != 0) return ReportNotBuilt();
    if (test_.compile_only) return TestResult::kPassed;
    if (!job_.can_run) {
      TestReport report = GORAL_TRY(TestReport::Open(job_));
      report.Write(Summary("?   ", "\t[not run]"));
      return report.End(TestResult::kNotRun);
    }

    setenv("PWD", site_.folder.c_str(), 1);
    GORAL_TRY(PutGoInPath(job_.tree.settings()));
    OfferLibrariesToEmulator(job_.tree.settings());
    // Through it, the test can start programs for its own machine.
    if (exec.empty() && !command.arguments.empty() && !target_.has_host)
      setenv("GORAL_EMULATOR", command.arguments[0].c_str(), 1);
    command.arguments.insert(command.arguments.end(), {executable_, "-test.paniconexit0"});
    if (test_.fuzzes) command.arguments.push_back("-test.fuzzcachedir=" + FuzzFolder());
    command.arguments.insert(command.arguments.end(), test_.passed_on.begin(), test_.passed_on.end());
    if (job_.build.print_commands || job_.build.dry_run)
      fmt::print(stderr, "{}\n", ShellWords(command.arguments));
    if (job_.build.dry_run) return TestResult::kPassed;
    Arguments key = command.arguments;
    if (job_.build.covers) {
      std::string folder = MakeCounterFolder(job_, key.emplace_back());
      command.arguments.insert(command.arguments.end() - std::ssize(test_.passed_on),
                               {"-test.gocoverdir=" + folder, "-test.coverprofile=" + ProfileOf(job_)});
    }
    if (!IsCacheable()) return Execute(command, nullptr);
    std::optional<std::string> output = job_.build.rebuild_all ? std::nullopt : OpenCache(key).Find();
    if (output) {
      if (job_.build.covers) {
        size_t end = output->rfind(kProfileMark);
        WriteFile(ProfileOf(job_), output->substr(end + 1));
        output->resize(end);
      }
      TestReport report = GORAL_TRY(TestReport::Open(job_));
      if (test_.shows_passes) report.Write(*output);
      return ReportPass(report, *output, test_.shows_passes, "\t(cached)");
    }
    spares_executable = false;
    if (!IsFile(executable_)) {
      executable_digest_.clear();
      unlink(DigestPath().c_str());  // The source may have changed since.
      if (GORAL_TRY(job_.tree.context().RunInCopy(build)) != 0) return ReportNotBuilt();
    }
    TestCache cache = OpenCache(key);
    command.arguments.insert(command.arguments.end() - std::ssize(test_.passed_on), cache.LogFlag());
    return Execute(command, &cache);
  }

 private:
  std::string Summary(std::string_view word, std::string_view detail) const {
    return fmt::format("{}\t{}{}{}\n", word, site_.import_path,
                       test_.targets.empty() ? "" : " " + TargetName(target_), detail);
  }

  // Where the go command too keeps the inputs that reached new code.
  std::string FuzzFolder() const {
    const std::string& cache = job_.tree.settings().cache_folder;
    return fmt::format("{}/fuzz/{}", cache.empty() ? job_.folder : std::string(ParentPath(cache)),
                       site_.import_path);
  }

  // It holds the stage that failed and, on a second line, the package.
  std::string FailurePath() const { return job_.folder + "/failure"; }

  std::string DigestPath() const { return job_.folder + "/digest"; }

  // In the key, the executable's digest takes the place of its path.
  TestCache OpenCache(Arguments key) {
    if (executable_digest_.empty()) executable_digest_ = ReadFile(DigestPath()).value_or("");
    if (executable_digest_.empty()) executable_digest_ = Digest::Of(ReadFile(executable_).value_or("")).Hex();
    std::ranges::replace(key, executable_, executable_digest_);
    return {job_.tree.settings(), site_, key, job_.folder + "/inputs"};
  }

  // Most packages of a run have not changed, and a copy of the process would be much of their cost.
  Expected<void> LookForDigest() {
    builder_ = GORAL_TRY(Builder::Make(job_.tree, job_.build, job_.anticipated));
    // Only a test that runs has anything to say after an interrupt.
    auto* handler = std::signal(SIGINT, SIG_DFL);
    if (handler == SIG_IGN) std::signal(SIGINT, SIG_IGN);
    main_ = AddTestMain(job_.tree, site_, builder_->loader());
    if (std::optional<Digest> digest = main_ != nullptr ? builder_->KnownDigest(*main_) : std::nullopt)
      executable_digest_ = digest->Hex();
    builder_->loader().Suspend();
    std::signal(SIGINT, handler);
    return {};
  }

  // It runs in a copy of the process, so the compiler's memory is free again while the tests run.
  Expected<void> Build(bool has_tests, bool spares_executable) const {
    std::signal(SIGINT, SIG_DFL);
    if (builder_ != nullptr) builder_->loader().Resume(job_.build.threads);
    Builder& builder =
        builder_ != nullptr ? *builder_ : *GORAL_TRY(Builder::Make(job_.tree, job_.build, job_.anticipated));
    if (spares_executable) builder.SpareOutput();
    Expected<void> built;
    if (has_tests) {
      LoadedPackage* main = builder_ != nullptr ? main_ : AddTestMain(job_.tree, site_, builder.loader());
      // A test, or with -work a debugger, finds the source beside the executable.
      if (main) WriteFile(job_.folder + "/_testmain.go", main->contents.files[0].text);
      built = main ? builder.Link(*main, executable_) : builder.RefuseToLoad();
      if (builder.digest() && !WriteFile(DigestPath(), builder.digest()->Hex()))
        return Error("cannot write {}: {}", DigestPath(), std::strerror(errno));
    } else {
      // The go command refuses a command that it could not stamp, even though it links none here.
      if (job_.build.version_control == "true" && job_.tree.Read(site_, false).name == "main")
        GORAL_TRY(FindCheckout(job_.tree, site_, true));
      builder.loader().Add(site_);
      built = builder.Check();
    }
    if (built.ok() || !built.failure().message.empty()) return built;
    // In JSON, the go command has given the whole report.
    std::string_view stage = builder.has_go_refused() && job_.build.json ? "reported"
                             : builder.has_failed_to_load()              ? "setup"
                                                                         : "build";
    WriteFile(FailurePath(), fmt::format("{}\n{}", stage, builder.messages().failed_package()));
    return built;
  }

  // Returns whether it found nothing.
  Expected<bool> Vet() const {
    if (!test_.vets || job_.build.dry_run) return true;
    Arguments flags = test_.analyzers;
    flags.emplace_back("--");
    Command command = GORAL_TRY(LoadCommand(job_.tree.settings(), "vet", flags, site_.arguments));
    command.log = job_.folder + "/vet";
    if (GORAL_TRY(driver::Run(command)) == 0) return true;
    std::string package = fmt::format("{0} [{0}.test]", site_.import_path);
    BuildMessages messages(job_.build.json);
    messages.Print(ReadFile(command.log).value_or(""), package);
    messages.Fail(package);
    WriteFile(FailurePath(), "build\n" + messages.failed_package());
    return false;
  }

  Expected<void> SaveExecutable(const std::string& name) const {
    if (job_.build.dry_run || !SavesExecutable(test_)) return {};
    bool is_folder = test_.output.empty() || test_.output.ends_with('/') || IsFolder(test_.output);
    std::string path = is_folder ? JoinPath(test_.output, name) : test_.output;
    GORAL_TRY(CheckOutput(path));
    return CopyOutput(executable_, path);
  }

  Expected<TestResult> ReportNotBuilt() const {
    std::string failure = ReadFile(FailurePath()).value_or("build\n" + site_.import_path);
    std::string_view package = failure;
    std::string_view stage = CutAt(package, "\n");
    if (stage == "reported" || (test_.compile_only && stage == "build")) return TestResult::kNotBuilt;
    TestReport report = GORAL_TRY(TestReport::Open(job_));
    report.Write(Summary("FAIL", fmt::format(" [{} failed]", stage)));
    return report.End(TestResult::kNotBuilt, job_.build.json ? std::string(package) : "");
  }

  TestResult ReportPass(const TestReport& report, const std::string& output, bool was_shown,
                        std::string detail) const {
    if (was_shown && !output.empty() && !output.ends_with('\n')) report.Write("\n");
    if (size_t at = output.rfind("coverage: "); job_.build.covers && at != std::string::npos)
      detail += "\t" + output.substr(at, output.find('\n', at) - at);
    if (("\n" + output).find("\ntesting: warning: no tests to run\n") != std::string::npos)
      detail += " [no tests to run]";
    report.Write(Summary("ok  ", detail));
    return report.End(TestResult::kPassed);
  }

  Expected<TestResult> Execute(const Command& command, const TestCache* cache) const {
    TestReport report = GORAL_TRY(TestReport::Open(job_));
    // Such output is not kept, so nothing is known of it afterwards.
    bool is_unlimited = test_.has_benchmarks || test_.fuzzes;
    bool is_streamed = test_.patterns.empty() || is_unlimited;
    std::string output;
    std::function<void(std::string_view)> take;
    if (!is_streamed || test_.json) {
      take = [&](std::string_view text) {
        if (!is_streamed) output += text;
        if (test_.shows_passes) report.Write(text);
      };
    }
    TestOutcome outcome = GORAL_TRY(RunTestProcess(command, is_unlimited ? 0 : test_.timeout, take));
    std::string time = fmt::format("\t{:.3f}s", outcome.seconds);
    if (outcome.failure.empty()) {
      if (cache)
        cache->Store(job_.build.covers ? output + kProfileMark + ReadFile(ProfileOf(job_)).value_or("")
                                       : output);
      return ReportPass(report, output, test_.shows_passes, time);
    }
    if (!test_.shows_passes) report.Write(output);
    if (!output.empty() && !output.ends_with('\n')) report.Write("\n");
    report.Write(outcome.remark);
    if (!outcome.has_exited || output.empty()) report.Write(outcome.failure + "\n");
    report.Write(Summary(test_.is_framed ? "\026FAIL" : "FAIL", time));
    return report.End(TestResult::kFailed);
  }

  const TestJob& job_;
  const TestFlags& test_;
  const Site& site_;
  const ssa::Target& target_;
  std::string executable_;
  std::string executable_digest_;  // Once it is needed.
  Builder* builder_ = nullptr;     // If LookForDigest has begun the build.
  LoadedPackage* main_ = nullptr;
};

}  // namespace

bool SavesExecutable(const TestFlags& test) {
  bool pprof_needs_it = !test.profile_flag.empty() && test.profile_flag != "trace";
  return !test.output.empty() || test.compile_only || pprof_needs_it;
}

std::string TestExecutableName(const SourceTree& tree, const Site& site) {
  return WithExecutableSuffix(
      tree, (site.listed_files.empty() ? CommandName(site) : tree.Read(site, true).name) + ".test");
}

Expected<TestResult> TestPackage(const TestJob& job) {
  MakeFolders(job.folder);
  Expected<TestResult> result = PackageTest(job).Run();
  if (!job.build.keeps_work) RemoveTree(job.folder);
  return result;
}

}  // namespace goral::driver
