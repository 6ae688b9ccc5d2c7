#include "frontend/syntax/unicode.h"

#include <utf8proc.h>

namespace goral::syntax {
namespace {

utf8proc_category_t Category(char32_t rune) { return utf8proc_category(static_cast<utf8proc_int32_t>(rune)); }

}  // namespace

DecodedRune DecodeRune(std::string_view text) {
  utf8proc_int32_t rune = 0;
  utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                           static_cast<utf8proc_ssize_t>(text.size()), &rune);
  if (size <= 0) return {kReplacementRune, 1, false};
  return {static_cast<char32_t>(rune), static_cast<size_t>(size), true};
}

void AppendRune(std::string& text, char32_t rune) {
  if (rune > kMaxRune || !utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(rune)))
    rune = kReplacementRune;
  utf8proc_uint8_t bytes[4];
  text.append(bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(rune), bytes));
}

bool IsLetter(char32_t rune) {
  utf8proc_category_t category = Category(rune);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

bool IsUpper(char32_t rune) { return Category(rune) == UTF8PROC_CATEGORY_LU; }
bool IsLower(char32_t rune) { return Category(rune) == UTF8PROC_CATEGORY_LL; }
bool IsDigit(char32_t rune) { return Category(rune) == UTF8PROC_CATEGORY_ND; }

bool IsPrint(char32_t rune) {
  utf8proc_category_t category = Category(rune);
  return rune == ' ' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO);
}

}  // namespace goral::syntax
