#include "driver/load/context.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "support/files.h"

// It exists only in a compiler that ci/train has instrumented.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __gcov_dump();

namespace goral::driver {
namespace {

const Context* interrupted_context = nullptr;

}  // namespace

// A handler may not allocate, so another program removes the folder.
void Context::EndBySignal(int signal) {
  const Context& context = *interrupted_context;
  if (context.work_folder_owner_ == getpid()) {
    pid_t process = _Fork();
    if (process == 0) {
      execl("/bin/rm", "rm", "-rf", "--", context.work_folder_.c_str(), nullptr);
      _exit(1);
    }
    if (process > 0) Wait(process);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int Context::Report(const Expected<void>& result) const {
  if (result.ok()) return 0;
  if (!result.failure().message.empty()) fmt::print(stderr, "{}: {}\n", name, result.failure().message);
  return result.failure().status;
}

Expected<std::string> Context::WorkFolder() {
  std::lock_guard lock(mutex_);
  if (!work_folder_.empty()) return work_folder_;
  std::string made = work_folder_parent + "/goral-XXXXXX";
  if (!mkdtemp(made.data())) {
    return Error("cannot make a work folder in {}: {}; set TMPDIR to a writable folder", work_folder_parent,
                 std::strerror(errno));
  }
  work_folder_ = RealPath(made);
  work_folder_owner_ = getpid();
  interrupted_context = this;
  for (int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (auto* before = std::signal(signal, EndBySignal); before != SIG_DFL) std::signal(signal, before);
  }
  return work_folder_;
}

Expected<std::string> Context::NewWorkPath(std::string_view suffix) {
  return fmt::format("{}/{}-{}.{}", GORAL_TRY(WorkFolder()), getpid(), work_paths_++, suffix);
}

Expected<void> Context::KeepWorkFolder() {
  fmt::print(stderr, "WORK={}\n", GORAL_TRY(WorkFolder()));
  work_folder_owner_ = 0;
  return {};
}

Expected<std::optional<std::string>> Context::OutputOf(Command command) {
  command.log = GORAL_TRY(NewWorkPath("out"));
  command.has_input = command.has_errors = false;
  return GORAL_TRY(Run(command)) == 0 ? ReadFile(command.log) : std::nullopt;
}

Expected<pid_t> Context::Fork(const std::function<Expected<void>()>& work) {
  std::fflush(nullptr);
  pid_t process = fork();
  if (process < 0) return Error("cannot start a process: {}", std::strerror(errno));
  if (process != 0) return process;
  // Without this process a copy has nobody to work for, and perhaps no work folder.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  Exit(Report(work()));
}

Expected<int> Context::RunInCopy(const std::function<Expected<void>()>& work) {
  int status = Wait(GORAL_TRY(Fork(work)));
  if (WIFSIGNALED(status)) Report(Error("the build ended with {}", DescribeStatus(status)));
  return status;
}

Expected<void> Context::Become(const Command& command) const {
  if (work_folder_owner_ != getpid()) return Execute(command);
  // The program may be in the work folder, which somebody must stay to remove.
  pid_t process = GORAL_TRY(Start(command));
  for (int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  int status = Wait(process);
  if (status != 0) return Reported(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
  return {};
}

Failure Context::StartAgain(const std::string& variable) const {
  Command command{.arguments = arguments, .folder = folder, .environment = {variable}};
  command.arguments.insert(command.arguments.begin(), path);
  if (work_folder_owner_ == getpid()) RemoveTree(work_folder_);
  return Execute(command);
}

void Context::Exit(int status) const {
  if (before_exit) before_exit();
  std::fflush(nullptr);
  if (work_folder_owner_ == getpid()) RemoveTree(work_folder_);
  if (__gcov_dump != nullptr) __gcov_dump();
  _exit(status);
}

}  // namespace goral::driver
