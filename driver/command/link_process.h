// The linker's process. lld takes as long to load as to link, so it starts while the object is still being
// made.
#pragma once

#include <string>

#include "driver/load/process.h"

namespace goral::driver {

class LinkProcess {
 public:
  // `log` is the path of a new file, for its messages.
  LinkProcess(std::vector<std::string> arguments, std::string log);
  // Ends one that was never told to go.
  ~LinkProcess();
  LinkProcess(const LinkProcess&) = delete;
  LinkProcess& operator=(const LinkProcess&) = delete;

  const std::vector<std::string>& arguments() const { return command_.arguments; }
  // Starts an lld, which then waits for Go.
  void StartEarly();
  // Says that the object is written.
  void Go();
  // Returns the status in the form of waitpid, and 0 if it was never told to go.
  Expected<int> Wait();
  std::string Messages() const;

 private:
  Command command_;
  Expected<pid_t> process_ = 0;
  int gate_ = -1;  // The pipe on which it waits.
};

}  // namespace goral::driver
