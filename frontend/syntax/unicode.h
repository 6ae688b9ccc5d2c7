// The little Unicode that Go source needs.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace goral::syntax {

inline constexpr char32_t kMaxRune = 0x10FFFF;
inline constexpr char32_t kReplacementRune = 0xFFFD;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct DecodedRune {
  char32_t rune;
  size_t size;
  bool valid;
};

// The text must not be empty. Bad UTF-8 gives a replacement rune of one byte.
DecodedRune DecodeRune(std::string_view text);
// Surrogates and values past kMaxRune become the replacement rune.
void AppendRune(std::string& text, char32_t rune);

bool IsLetter(char32_t rune);
bool IsUpper(char32_t rune);
bool IsLower(char32_t rune);
bool IsDigit(char32_t rune);
// As Go's unicode.IsPrint.
bool IsPrint(char32_t rune);

}  // namespace goral::syntax
