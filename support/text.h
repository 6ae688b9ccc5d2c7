// Cutting and joining strings.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace goral {

inline constexpr std::string_view kBlanks = " \t\r\n";

// The pieces between any of the separators, without the empty ones.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators = kBlanks);
std::string Join(std::span<const std::string> pieces, std::string_view separator);
std::string_view Trim(std::string_view text);
// Removes the prefix if it is there, and tells whether it was.
bool CutPrefix(std::string_view& text, std::string_view prefix);
// Removes and returns the text before the separator, or all of it. The separator is dropped.
std::string_view CutAt(std::string_view& text, std::string_view separator);
// The number at the start of the text, or 0.
int LeadingNumber(std::string_view text);

}  // namespace goral
