#include "driver/command/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>

#include "support/activity_observer.h"

namespace goral::driver {
namespace {

// The compiler's threads fill this in only when the line asks for more, so they pay a load for each activity.
struct Sample {
  std::chrono::steady_clock::time_point start;
  std::atomic<bool> is_wanted = false;
  std::mutex mutex;
  std::string text;
} sample;

void TakeSample(std::string_view what, std::string_view subject) {
  if (!sample.is_wanted.load(std::memory_order_relaxed) || what == "pass" || what == "phase") return;
  std::lock_guard lock(sample.mutex);
  sample.text = fmt::format("{} {}", what, subject);
  sample.is_wanted = false;
}

// A job in the background would draw over what the user types.
bool HasTerminal() {
  const char* kind = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return false;
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground < 0 || foreground == getpgrp();
}

}  // namespace

void WatchForProgress() {
  sample.start = std::chrono::steady_clock::now();
  if (HasTerminal()) activity_observer = {[] {}, TakeSample};
}

void ProgressLine::Show(std::string_view text) {
  auto time =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - sample.start);
  if (time.count() < 1 || !HasTerminal()) return;
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) size.ws_col = 80;
  // A line that wraps cannot be erased.
  std::string line = fmt::format("[{}s] {}", time.count(), text).substr(0, size.ws_col - 1);
  for (char& c : line) c = c >= ' ' && c <= '~' ? c : '?';
  fmt::print(stderr, "{}\033[K\r", line);
  is_shown_ = true;
}

void ProgressLine::Erase() {
  if (is_shown_) fmt::print(stderr, "\033[K");
  is_shown_ = false;
}

BuildProgress::BuildProgress(std::string subject) {
  if (subject.empty() || !HasTerminal()) return;
  thread_ = std::thread([this, subject = std::move(subject)] {
    ProgressLine line;
    std::unique_lock lock(mutex_);
    sample.is_wanted = true;
    while (!ended_.wait_for(lock, std::chrono::milliseconds(100), [this] { return has_ended_; })) {
      std::unique_lock sample_lock(sample.mutex);
      std::string text = fmt::format("{}: {}", subject, sample.text);
      sample.is_wanted = true;
      sample_lock.unlock();
      line.Show(text);
    }
  });
}

BuildProgress::~BuildProgress() {
  if (!thread_.joinable()) return;
  {
    std::lock_guard lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_one();
  thread_.join();
}

}  // namespace goral::driver
