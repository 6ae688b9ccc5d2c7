// What a terminal shows under an error: the line of source, and a likely spelling.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace goral {

// The line around `offset`, shortened if it is long, and under it one with a caret. Whatever would control
// the terminal shows as U+FFFD.
std::string Excerpt(std::string_view text, size_t offset);

// The candidate that a few slips of the hand would turn into `typed`, or nothing.
std::string_view NearestSpelling(std::string_view typed, std::span<const std::string_view> candidates);

}  // namespace goral
