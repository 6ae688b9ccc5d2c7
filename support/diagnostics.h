// Collects the errors and notes of a build from all threads, and prints them in source order.
#pragma once

#include <fmt/core.h>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "support/source.h"

namespace goral {

class Diagnostics {
 public:
  explicit Diagnostics(const SourceMap& sources) : sources_(sources) {}

  // The position may be Pos::kNone. Further lines of a message start with a tab.
  template <typename... Args>
  void Error(Pos pos, fmt::format_string<Args...> format, Args&&... args) {
    Add(pos, Severity::kError, format, fmt::make_format_args(args...));
  }
  // An error after which the rest of its line means nothing: one is printed for each line.
  void SyntaxError(Pos pos, std::string_view message);
  // A remark that does not fail the build, such as those of -gcflags=-m.
  template <typename... Args>
  void Note(Pos pos, fmt::format_string<Args...> format, Args&&... args) {
    Add(pos, Severity::kNote, format, fmt::make_format_args(args...));
  }

  // On a terminal, the error at `pos` gets the nearest of the names that `list` gives, if one is near.
  void Suggest(Pos pos, Name typed, const std::function<std::vector<std::string_view>()>& list);

  bool has_errors() const { return has_errors_; }
  // "file:line:column", with the file relative to the current folder where that is shorter.
  std::string Describe(Pos pos) const;
  // Returns the messages so far, one a line, sorted and without repeats, and forgets them. A limit of 0
  // keeps all errors. If `heading` is given, it supplies a line to put above each run of files that share it.
  // On a terminal, each error shows its line of source.
  std::string Take(size_t error_limit = 0, const std::function<std::string(Name file)>& heading = {});

 private:
  enum class Severity : uint8_t { kNote, kError, kSyntaxError };
  struct Message {
    Pos pos;
    Severity severity;
    std::string text;
  };

  void Add(Pos pos, Severity severity, fmt::string_view format, fmt::format_args args);

  const SourceMap& sources_;
  std::mutex mutex_;
  std::vector<Message> messages_;
  std::map<Pos, std::string_view> suggestions_;
  std::atomic<int> searches_ = 0;
  std::atomic<bool> has_errors_ = false;
};

}  // namespace goral
