#include "driver/command/json.h"

#include <fmt/core.h>

#include "frontend/syntax/unicode.h"
#include "support/text.h"

namespace goral::driver {
namespace {

std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    syntax::DecodedRune next = syntax::DecodeRune(text);
    text.remove_prefix(next.size);
    switch (next.rune) {
      case '"': quoted += "\\\""; break;
      case '\\': quoted += "\\\\"; break;
      case '\n': quoted += "\\n"; break;
      case '\t': quoted += "\\t"; break;
      default:
        if (next.rune < ' ') {
          quoted += fmt::format("\\u{:04x}", static_cast<int>(next.rune));
        } else {
          syntax::AppendRune(quoted, next.rune);
        }
    }
  }
  return quoted + '"';
}

// Puts each item on lines of its own, one tab further in.
std::string Enclose(char open, const std::vector<std::string>& items, char close) {
  std::string text(1, open);
  for (char c : "\n" + Join(items, ",\n")) text += c == '\n' ? "\n\t" : std::string(1, c);
  return text + '\n' + close;
}

}  // namespace

void JsonObject::String(std::string_view key, std::string_view value) { Literal(key, Quote(value)); }
void JsonObject::Literal(std::string_view key, std::string_view text) {
  members_.emplace_back(Quote(key), text);
}
void JsonObject::Object(std::string_view key, const JsonObject& object) { Literal(key, object.Indented()); }

void JsonObject::List(std::string_view key, const std::vector<std::string>& values) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const std::string& value : values) items.push_back(Quote(value));
  Literal(key, Enclose('[', items, ']'));
}

std::string JsonObject::Indented() const {
  std::vector<std::string> items;
  items.reserve(members_.size());
  for (const auto& [key, value] : members_) items.push_back(fmt::format("{}: {}", key, value));
  return Enclose('{', items, '}');
}

std::string JsonObject::OnOneLine() const {
  std::string text;
  for (const auto& [key, value] : members_)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", key, value);
  return "{" + text + "}";
}

}  // namespace goral::driver
