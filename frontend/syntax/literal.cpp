#include "frontend/syntax/literal.h"

#include <fmt/core.h>

#include <cstdint>

#include "frontend/syntax/unicode.h"

namespace goral::syntax {
namespace {

constexpr std::string_view kEscapeLetters = "abfnrtv\\";
constexpr std::string_view kEscapeValues = "\a\b\f\n\r\t\v\\";

Escape ReadNumericEscape(std::string_view text, size_t first, size_t digits, int base) {
  Escape escape{.size = first, .is_byte = digits <= 3};
  for (; escape.size < first + digits; ++escape.size) {
    char digit = escape.size < text.size() ? text[escape.size] : '\0';
    if (DigitValue(digit) >= base) {
      escape.error =
          fmt::format("invalid character '{}' in {} escape", digit == '\'' ? "\\'" : std::string(1, digit),
                      base == 8 ? "octal" : "hexadecimal");
      return escape;
    }
    escape.value = escape.value * base + DigitValue(digit);
  }
  auto value = static_cast<uint32_t>(escape.value);
  if (base == 8 && value > 255) {
    escape.error = fmt::format("octal escape value {} > 255", value);
  } else if (value > kMaxRune || (value >= 0xD800 && value < 0xE000)) {
    escape.error = fmt::format("escape is invalid Unicode code point U+{:04X}", value);
  }
  return escape;
}

}  // namespace

int DigitValue(char digit) {
  if (digit >= '0' && digit <= '9') return digit - '0';
  int lower = digit | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

Escape ReadEscape(std::string_view text, char quote) {
  char letter = text.size() > 1 ? text[1] : '\0';
  if (letter == quote) return {static_cast<char32_t>(quote), 2};
  if (size_t at = kEscapeLetters.find(letter); at != std::string_view::npos) {
    return {static_cast<char32_t>(kEscapeValues[at]), 2};
  }
  if (DigitValue(letter) < 8) return ReadNumericEscape(text, 1, 3, 8);
  switch (letter) {
    case 'x': return ReadNumericEscape(text, 2, 2, 16);
    case 'u': return ReadNumericEscape(text, 2, 4, 16);
    case 'U': return ReadNumericEscape(text, 2, 8, 16);
    default: return {.size = 1, .error = "unknown escape"};
  }
}

std::string StringValue(std::string_view literal) {
  std::string_view text = literal.substr(1, literal.size() - 2);
  std::string value;
  if (literal.front() == '`') {
    value = text;
    std::erase(value, '\r');
    return value;
  }
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    value += text.substr(0, at);
    Escape escape = ReadEscape(text.substr(at), '"');
    if (escape.is_byte) {
      value += static_cast<char>(escape.value);
    } else {
      AppendRune(value, escape.value);
    }
    text.remove_prefix(at + escape.size);
  }
  return value += text;
}

char32_t RuneValue(std::string_view literal) {
  literal.remove_prefix(1);
  return literal.front() == '\\' ? ReadEscape(literal, '\'').value : DecodeRune(literal).rune;
}

std::string Quote(std::string_view text) {
  std::string literal = "\"";
  while (!text.empty()) {
    DecodedRune next = DecodeRune(text);
    if (size_t at = kEscapeValues.find(text[0]); at != std::string_view::npos) {
      literal += {'\\', kEscapeLetters[at]};
    } else if (next.rune == '"') {
      literal += "\\\"";
    } else if (!next.valid || next.rune < ' ' || next.rune == 0x7F) {
      literal += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    } else {
      literal += text.substr(0, next.size);
    }
    text.remove_prefix(next.size);
  }
  return literal + '"';
}

std::string DescribeRune(char32_t rune) {
  std::string text = fmt::format("U+{:04X}", static_cast<uint32_t>(rune));
  if (rune < ' ' || (rune >= 0x7F && rune <= 0xA0)) return text;
  text += " '";
  AppendRune(text, rune);
  return text + "'";
}

}  // namespace goral::syntax
