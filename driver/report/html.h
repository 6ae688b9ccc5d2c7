// The pieces that ssa.html is made of. page.html has their styles and behaviour.
#pragma once

#include <string>
#include <string_view>

#include "support/name.h"

namespace goral::driver {

// For text, or an attribute's value in double quotes.
std::string EscapeHtml(std::string_view text);
// How the assembly listing names a line. Rows with the same name light up together.
std::string LineName(Name file, uint32_t line);
// `content` is HTML.
std::string Row(std::string_view line_name, std::string_view content, std::string_view attributes = "");
std::string Pane(std::string_view title, std::string_view content, bool is_open);

}  // namespace goral::driver
