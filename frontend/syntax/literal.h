// The values of string and rune literals.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace goral::syntax {

struct Escape {
  char32_t value = 0;
  size_t size = 0;       // Of the part that was understood, with the backslash.
  bool is_byte = false;  // An octal or \x escape, which in a string stands for one byte.
  std::string error;
};

// Reads the escape sequence at the start of `text`, inside a literal that `quote` delimits.
Escape ReadEscape(std::string_view text, char quote);

// The literals must be well formed, and have their quotes.
std::string StringValue(std::string_view literal);
char32_t RuneValue(std::string_view literal);

// The literal that Go would write for the text.
std::string Quote(std::string_view text);
// "U+0041 'A'"
std::string DescribeRune(char32_t rune);
// 16 for a character that is no hexadecimal digit.
int DigitValue(char digit);

}  // namespace goral::syntax
