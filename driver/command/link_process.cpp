#include "driver/command/link_process.h"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "support/files.h"

namespace goral::driver {

LinkProcess::LinkProcess(std::vector<std::string> arguments, std::string log)
    : command_{.arguments = std::move(arguments), .log = std::move(log)} {}

LinkProcess::~LinkProcess() {
  if (gate_ < 0) return;
  if (process_.ok()) {
    kill(process_.value(), SIGKILL);
    driver::Wait(process_.value());
  }
  close(gate_);
}

// It reads further arguments from the pipe, and gets none.
void LinkProcess::StartEarly() {
  Expected<Pipe> pipe = MakePipe();
  if (!pipe.ok()) return;
  gate_ = pipe.value().writer;
  Command waiting = command_;
  waiting.input = pipe.value().reader;
  waiting.arguments.insert(waiting.arguments.begin() + 1, "@/proc/self/fd/0");
  process_ = Start(waiting);
  close(waiting.input);
}

void LinkProcess::Go() {
  if (gate_ >= 0) {
    close(std::exchange(gate_, -1));
  } else if (!command_.arguments.empty()) {
    process_ = Start(command_);
  }
}

Expected<int> LinkProcess::Wait() {
  pid_t process = GORAL_TRY(process_);
  return process != 0 && gate_ < 0 ? driver::Wait(process) : 0;
}

std::string LinkProcess::Messages() const { return ReadFile(command_.log).value_or(""); }

}  // namespace goral::driver
