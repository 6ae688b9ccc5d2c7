#include "driver/report/html.h"

#include <fmt/core.h>

#include "support/files.h"

namespace goral::driver {

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\t') {
      escaped += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string LineName(Name file, uint32_t line) { return fmt::format("{}:{}", BaseName(file.text()), line); }

std::string Row(std::string_view line_name, std::string_view content, std::string_view attributes) {
  return fmt::format("<div data-line=\"{}\" {}>{}</div>\n", EscapeHtml(line_name), attributes, content);
}

std::string Pane(std::string_view title, std::string_view content, bool is_open) {
  return fmt::format(
      "<section class=\"{}\"><h2><button>{}</button></h2><div class=\"rows\">\n{}</div></section>\n",
      is_open ? "open" : "", EscapeHtml(title), content);
}

}  // namespace goral::driver
