// A line on the terminal that says what a long command is doing. Elsewhere nothing is printed.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace goral::driver {

// Comes before there is any Activity or second thread. The command's time counts from here.
void WatchForProgress();

// Nothing else may print while the line is shown. It is erased at the end of its life.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { Erase(); }

  // Does nothing in the command's first second.
  void Show(std::string_view text);
  void Erase();

 private:
  bool is_shown_ = false;
};

// While it lasts, the line shows what the compiler's threads are doing.
class BuildProgress {
 public:
  // With an empty subject, it shows nothing.
  explicit BuildProgress(std::string subject);
  BuildProgress(const BuildProgress&) = delete;
  BuildProgress& operator=(const BuildProgress&) = delete;
  ~BuildProgress();

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread thread_;
};

}  // namespace goral::driver
