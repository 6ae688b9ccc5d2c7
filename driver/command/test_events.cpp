#include "driver/command/test_events.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "driver/command/json.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// Package testing puts this before each line of its own.
constexpr char kMarker = 0x16;

class EventWriter {
 public:
  explicit EventWriter(std::string_view package) : package_(package) {
    std::time_t now = std::time(nullptr);
    time_.resize(std::strftime(time_.data(), time_.size(), "%FT%TZ", std::gmtime(&now)));
  }

  void Event(std::string_view action, std::string_view output = "", std::string_view seconds = "") {
    JsonObject event;
    event.String("Time", time_);
    event.String("Action", action);
    event.String("Package", package_);
    if (!test_.empty()) event.String("Test", test_);
    if (!seconds.empty()) event.Literal("Elapsed", seconds);
    if (!output.empty()) event.String("Output", output);
    text += event.OnOneLine() + "\n";
  }

  void FrameworkLine(std::string_view line) {
    std::string_view rest = Trim(line);
    bool is_result = CutPrefix(rest, "--- ");
    bool is_progress = CutPrefix(rest, "=== ");
    std::string action(CutAt(rest, is_result ? ":" : " "));
    std::ranges::transform(action, action.begin(), [](unsigned char c) { return std::tolower(c); });
    rest = Trim(rest);
    test_ = is_result || is_progress ? CutAt(rest, " ") : "";
    if (is_progress && action == "name") return;
    if (is_progress && action != "pause") Event(action);
    Event("output", line);
    if (is_progress && action == "pause") Event(action);
    if (!is_result) return;
    Event(action, "", CutPrefix(rest, "(") ? CutAt(rest, "s") : "");
    test_ = "";
  }

  void EndTest() { test_ = ""; }

  std::string text;

 private:
  std::string_view package_;
  std::string_view test_;
  std::string time_ = std::string(32, '\0');
};

}  // namespace

std::string TestEvents(std::string_view package, std::string_view output, std::string_view verdict,
                       double seconds) {
  EventWriter writer(package);
  writer.Event("start");
  while (!output.empty()) {
    bool is_framework = output[0] == kMarker;
    if (is_framework) output.remove_prefix(1);
    size_t end = std::min(output.find('\n'), output.size() - 1);
    end = std::min(end, output.substr(0, end).find(kMarker, 1) - 1);
    std::string_view line = output.substr(0, end + 1);
    output.remove_prefix(line.size());
    if (output.empty()) writer.EndTest();
    is_framework ? writer.FrameworkLine(line) : writer.Event("output", line);
  }
  writer.Event(verdict, "", fmt::format("{:.3f}", seconds));
  return writer.text;
}

}  // namespace goral::driver
