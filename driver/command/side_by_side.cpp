#include "driver/command/side_by_side.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "support/files.h"

namespace goral::driver {

Expected<void> BuildSideBySide(const BuildFlags& flags, size_t count,
                               FunctionRef<Expected<void>(size_t)> build,
                               FunctionRef<bool(size_t, const Outcome&)> report) {
  // Each uses all the threads, and more at once would only take more memory.
  size_t at_once = flags.threads == 1 ? 1 : std::max(2, flags.threads / 8);
  std::string logs = GORAL_TRY(flags.context.NewWorkPath("log"));
  auto log_of = [&](size_t index, int file) { return fmt::format("{}.{}.{}", logs, index, file); };
  std::vector<pid_t> processes;
  bool goes_on = true;
  for (size_t next = 0; next < (goes_on ? count : processes.size()); ++next) {
    while (goes_on && processes.size() < std::min(count, next + at_once)) {
      auto work = [&]() -> Expected<void> {
        size_t index = processes.size();
        flags.context.builds_side_by_side = at_once > 1 && count > 1;
        for (int file : {STDOUT_FILENO, STDERR_FILENO}) dup2(GORAL_TRY(CreateLog(log_of(index, file))), file);
        return build(index);
      };
      processes.push_back(GORAL_TRY(flags.context.Fork(work)));
    }
    int status = Wait(processes[next]);
    if (!goes_on) continue;
    fmt::print("{}", ReadFile(log_of(next, STDOUT_FILENO)).value_or(""));
    std::string messages = ReadFile(log_of(next, STDERR_FILENO)).value_or("");
    if (WIFSIGNALED(status))
      messages += fmt::format("{}: the build ended with {}\n", flags.context.name, DescribeStatus(status));
    goes_on = report(next, {status, std::move(messages)});
  }
  return {};
}

}  // namespace goral::driver
