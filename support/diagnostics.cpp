#include "support/diagnostics.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "support/excerpt.h"

namespace goral {
namespace {

std::string ShortPath(std::string_view path) {
  std::error_code error;
  std::string relative = std::filesystem::path(path).lexically_relative(std::filesystem::current_path(error));
  if (relative.empty() || relative.size() >= path.size()) return std::string(path);
  return relative.find('/') != std::string::npos ? relative : "./" + relative;
}

bool IsOnTerminal() {
  static const bool kIsOnTerminal = isatty(STDERR_FILENO) != 0;
  return kIsOnTerminal;
}

}  // namespace

void Diagnostics::Add(Pos pos, Severity severity, fmt::string_view format, fmt::format_args args) {
  std::string text = fmt::vformat(format, args);
  if (severity != Severity::kNote) has_errors_ = true;
  std::lock_guard lock(mutex_);
  messages_.push_back({pos, severity, std::move(text)});
}

void Diagnostics::SyntaxError(Pos pos, std::string_view message) {
  Add(pos, Severity::kSyntaxError, "syntax error: {}", fmt::make_format_args(message));
}

void Diagnostics::Suggest(Pos pos, Name typed, const std::function<std::vector<std::string_view>()>& list) {
  constexpr int kMostSearches = 200;
  if (!IsOnTerminal() || ++searches_ > kMostSearches) return;
  std::string_view nearest = NearestSpelling(typed.text(), list());
  std::lock_guard lock(mutex_);
  if (!nearest.empty()) suggestions_[pos] = nearest;
}

std::string Diagnostics::Describe(Pos pos) const {
  Location location = sources_.Locate(pos);
  std::string text =
      fmt::format("{}:{}", location.file.empty() ? "??" : ShortPath(location.file.text()), location.line);
  return location.column == 0 ? text : fmt::format("{}:{}", text, location.column);
}

std::string Diagnostics::Take(size_t error_limit, const std::function<std::string(Name file)>& heading) {
  std::lock_guard lock(mutex_);
  std::vector<Message> messages = std::exchange(messages_, {});
  auto key = [&](const Message& message) {
    std::string_view file = message.pos == Pos::kNone ? "" : sources_.FileOf(message.pos).path().text();
    return std::tuple(file.substr(0, file.rfind('/')), file, message.pos, std::string_view(message.text));
  };
  std::ranges::sort(messages, {}, key);

  std::string output;
  size_t errors = 0;
  const Message* previous = nullptr;
  Location previous_at;
  Location syntax_error_at;
  std::string last_heading;
  for (const Message& message : messages) {
    Location at = sources_.Locate(message.pos);
    auto is_on_line_of = [&](Location other) { return at.file == other.file && at.line == other.line; };
    if (previous && previous->text == message.text && is_on_line_of(previous_at) &&
        (message.severity != Severity::kNote || previous->pos == message.pos)) {
      continue;
    }
    if (message.severity == Severity::kSyntaxError) {
      if (is_on_line_of(syntax_error_at)) continue;
      syntax_error_at = at;
    }
    previous = &message;
    previous_at = at;
    if (heading && message.pos != Pos::kNone) {
      std::string next = heading(sources_.FileOf(message.pos).path());
      if (next != std::exchange(last_heading, next)) output += next;
    }
    std::string prefix = message.pos == Pos::kNone ? "" : Describe(message.pos) + ": ";
    if (message.severity != Severity::kNote && errors++ == error_limit && error_limit != 0) {
      return output + prefix + "too many errors\n";
    }
    output += prefix + message.text + "\n";
    if (message.severity == Severity::kNote || message.pos == Pos::kNone || !IsOnTerminal()) continue;
    const SourceFile& file = sources_.FileOf(message.pos);
    output += Excerpt(file.text(), file.OffsetOf(message.pos));
    if (auto found = suggestions_.find(message.pos); found != suggestions_.end())
      output += fmt::format("\tdid you mean {}?\n", found->second);
  }
  return output;
}

}  // namespace goral
