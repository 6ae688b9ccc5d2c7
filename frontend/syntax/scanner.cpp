#include "frontend/syntax/scanner.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>

#include "frontend/syntax/literal.h"
#include "frontend/syntax/unicode.h"

namespace goral::syntax {
namespace {

constexpr std::string_view kTokenTexts[] = {
    "EOF",       "name",     "literal", "op",    "op=",    "opop",
    "=",         ":=",       "<-",      "*",     "(",      "[",
    "{",         ")",        "]",       "}",     "comma",  "semicolon or newline",
    ":",         ".",        "...",     "break", "case",   "chan",
    "const",     "continue", "default", "defer", "else",   "fallthrough",
    "for",       "func",     "go",      "goto",  "if",     "import",
    "interface", "map",      "package", "range", "return", "select",
    "struct",    "switch",   "type",    "var"};

constexpr bool IsDecimal(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr char Lower(char c) { return static_cast<char>(c | 0x20); }

constexpr auto kIsNameByte = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 0x7F; ++c) table[c] = IsDecimal(c) || c == '_' || (Lower(c) >= 'a' && Lower(c) <= 'z');
  return table;
}();

bool IsNameByte(char c) { return kIsNameByte[static_cast<unsigned char>(c)]; }

struct Word {
  const char* text;
  uint32_t size;
  uint32_t name;
  Token token;
};

// Most words were seen a moment ago, so a small cache spares them the lock of the table of names.
const Word& LookUpWord(std::string_view text, uint32_t hash) {
  constexpr int kCacheBits = 12;
  thread_local Word cache[1 << kCacheBits];
  Word& word = cache[(hash * 0x9E3779B1U) >> (32 - kCacheBits)];
  if (std::string_view(word.text, word.size) == text) return word;
  const auto* first_keyword = kTokenTexts + static_cast<size_t>(Token::kBreak);
  const auto* keyword = std::find(first_keyword, std::end(kTokenTexts), text);
  Name name(text);
  word = {name.text().data(), static_cast<uint32_t>(text.size()), name.id(),
          keyword == std::end(kTokenTexts) ? Token::kName : static_cast<Token>(keyword - kTokenTexts)};
  return word;
}

std::string_view BaseName(int base) {
  return base == 2 ? "binary" : base == 8 ? "octal" : base == 10 ? "decimal" : "hexadecimal";
}

std::optional<uint64_t> ParseDecimal(std::string_view text) {
  uint64_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view TokenText(Token token) { return kTokenTexts[static_cast<size_t>(token)]; }

Scanner::Scanner(const SourceFile& source, Diagnostics& diagnostics, uint32_t offset)
    : source_(source),
      diagnostics_(diagnostics),
      begin_(source.text().data()),
      end_(begin_ + source.text().size()),
      base_(static_cast<uint32_t>(source.PosAt(0))),
      at_(begin_ + offset),
      start_(at_),
      previous_start_(at_),
      directive_file_(source.path()) {}

Scanner::Scanner(SourceFile& source, Diagnostics& diagnostics, std::vector<Directive>& directives)
    : Scanner(source, diagnostics, source.text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0) {
  recording_source_ = &source;
  directives_ = &directives;
}

void Scanner::Error(const char* at, std::string_view message) {
  ++error_count_;
  diagnostics_.Error(PosOf(at), "{}", message);
}

void Scanner::LiteralError(const char* at, std::string_view message) {
  if (!malformed_) Error(at, message);
  malformed_ = true;
}

void Scanner::CheckEncoding() {
  if (source_.text().starts_with("\xFF\xFE") || source_.text().starts_with("\xFE\xFF")) {
    Error(at_, "invalid UTF-8 encoding: the file is in UTF-16; save it as UTF-8");
    return Abandon();
  }
  for (const char* at = at_; at < end_;) {
    if (*at != '\0' && IsAscii(*at)) {
      ++at;
      continue;
    }
    DecodedRune next = DecodeRune({at, end_});
    if (!next.valid) Error(at, "invalid UTF-8 encoding");
    if (next.rune == 0) Error(at, "invalid NUL character");
    if (next.rune == 0xFEFF) Error(at, "invalid BOM in the middle of the file");
    at += next.size;
  }
}

void Scanner::Abandon() {
  start_ = at_ = end_;
  Emit(Token::kEof);
}

std::string Scanner::Describe() const {
  switch (token_) {
    case Token::kName: return fmt::format("name {}", text());
    case Token::kLiteral: return fmt::format("literal {}", text());
    case Token::kSemicolon: return *start_ == ';' ? "semicolon" : start_ == end_ ? "EOF" : "newline";
    case Token::kOperator:
    case Token::kOpAssign:
    case Token::kIncDec: return std::string(text());
    default: return fmt::format("{}{}", token_ >= Token::kBreak ? "keyword " : "", TokenText(token_));
  }
}

void Scanner::Emit(Token token, bool ends_statement) {
  token_ = token;
  ends_statement_ = ends_statement;
}

void Scanner::EmitOperator(Op op) {
  op_ = op;
  bool may_assign = op >= Op::kAdd && op <= Op::kShr;
  Emit(may_assign && Accept('=') ? Token::kOpAssign : op == Op::kMul ? Token::kStar : Token::kOperator);
}

void Scanner::EmitLiteral(Kind kind) {
  literal_kind_ = kind;
  Emit(Token::kLiteral, true);
}

void Scanner::Next() {
  previous_start_ = start_;
  bool semicolon_due = ends_statement_;
  do {
    while (*at_ == ' ' || *at_ == '\t' || *at_ == '\r' || (*at_ == '\n' && !semicolon_due)) ++at_;
    start_ = at_;
  } while (!ScanToken(semicolon_due));
}

bool Scanner::ScanToken(bool semicolon_due) {
  if (IsNameByte(*at_)) {
    IsDecimal(*at_) ? ScanNumber() : ScanName();
    return true;
  }
  if (at_ == end_) {
    Emit(semicolon_due ? Token::kSemicolon : Token::kEof);
    return true;
  }
  switch (char first = *at_++) {
    case '\n':
    case ';': Emit(Token::kSemicolon); break;
    case '(': Emit(Token::kLParen); break;
    case '[': Emit(Token::kLBracket); break;
    case '{': Emit(Token::kLBrace); break;
    case ')': Emit(Token::kRParen, true); break;
    case ']': Emit(Token::kRBracket, true); break;
    case '}': Emit(Token::kRBrace, true); break;
    case ',': Emit(Token::kComma); break;
    case ':': Emit(Accept('=') ? Token::kDefine : Token::kColon); break;
    case '"':
    case '\'': ScanQuoted(first); break;
    case '`': ScanRawString(); break;
    case '.':
      if (IsDecimal(*at_)) {
        ScanNumber();
      } else if (at_[0] == '.' && at_[1] == '.') {
        at_ += 2;
        Emit(Token::kDots);
      } else {
        Emit(Token::kDot);
      }
      break;
    case '+':
    case '-':
      op_ = first == '+' ? Op::kAdd : Op::kSub;
      Accept(first) ? Emit(Token::kIncDec, true) : EmitOperator(op_);
      break;
    case '*': EmitOperator(Op::kMul); break;
    case '/': return ScanSlash(semicolon_due);
    case '%': EmitOperator(Op::kRem); break;
    case '^': EmitOperator(Op::kXor); break;
    case '~': EmitOperator(Op::kTilde); break;
    case '&': EmitOperator(Accept('&') ? Op::kAndAnd : Accept('^') ? Op::kAndNot : Op::kAnd); break;
    case '|': EmitOperator(Accept('|') ? Op::kOrOr : Op::kOr); break;
    case '!': EmitOperator(Accept('=') ? Op::kNe : Op::kNot); break;
    case '=': Accept('=') ? EmitOperator(Op::kEq) : Emit(Token::kAssign); break;
    case '>': EmitOperator(Accept('=') ? Op::kGe : Accept('>') ? Op::kShr : Op::kGt); break;
    case '<':
      Accept('-') ? Emit(Token::kArrow)
                  : EmitOperator(Accept('=')   ? Op::kLe
                                 : Accept('<') ? Op::kShl
                                               : Op::kLt);
      break;
    default: return ScanUnusual();
  }
  return true;
}

bool Scanner::ScanSlash(bool semicolon_due) {
  if (*at_ == '/' && semicolon_due) {
    at_ = start_;  // The comment is scanned after the semicolon.
    Emit(Token::kSemicolon);
  } else if (*at_ == '/') {
    ScanLineComment();
    return false;
  } else if (*at_ == '*') {
    if (!ScanBlockComment() || !semicolon_due) return false;
    Emit(Token::kSemicolon);
  } else {
    EmitOperator(Op::kDiv);
  }
  return true;
}

bool Scanner::ScanUnusual() {
  DecodedRune next = DecodeRune({start_, end_});
  bool is_bad_encoding = !next.valid || next.rune == 0 || next.rune == 0xFEFF;
  if (!is_bad_encoding && !IsAscii(*start_)) {
    if (IsDigit(next.rune)) Error(start_, "identifier cannot begin with digit " + DescribeRune(next.rune));
    ScanName();
    return true;
  }
  if (!is_bad_encoding) Error(start_, "invalid character " + DescribeRune(next.rune));
  at_ = start_ + next.size;
  return false;
}

void Scanner::ScanName() {
  uint32_t hash = 0;
  const char* at = start_;
  while (true) {
    for (; IsNameByte(*at); ++at) hash = hash * 31 + *at;
    if (IsAscii(*at)) break;
    DecodedRune next = DecodeRune({at, end_});
    if (next.valid && next.rune != 0xFEFF && !IsLetter(next.rune) && !IsDigit(next.rune)) {
      Error(at, fmt::format("invalid character {} in identifier", DescribeRune(next.rune)));
    }
    at += next.size;
  }
  at_ = at;
  const Word& word = LookUpWord(text(), hash);
  name_ = Name::FromId(word.name);
  Token token = word.token;
  Emit(token, token == Token::kName || token == Token::kReturn || token == Token::kBreak ||
                  token == Token::kContinue || token == Token::kFallthrough);
}

// Returns whether there was a digit.
bool Scanner::ScanDigits(int base, const char*& bad_digit) {
  bool found = false;
  for (; *at_ == '_' || DigitValue(*at_) < std::max(base, 10); ++at_) {
    if (*at_ == '_') continue;
    found = true;
    if (DigitValue(*at_) >= base && !bad_digit) bad_digit = at_;
  }
  return found;
}

bool Scanner::ScanExponent(int base) {
  char letter = *at_;
  if (Lower(letter) != 'e' && Lower(letter) != 'p') return false;
  if (base != (Lower(letter) == 'e' ? 10 : 16)) {
    LiteralError(at_, fmt::format("'{}' exponent requires {} mantissa", letter,
                                  BaseName(Lower(letter) == 'e' ? 10 : 16)));
  }
  ++at_;
  if (!Accept('+')) Accept('-');
  const char* bad_digit = nullptr;
  if (!ScanDigits(10, bad_digit)) LiteralError(at_, "exponent has no digits");
  return true;
}

void Scanner::CheckSeparators(int base) {
  for (const char* at = start_; at < at_; ++at) {
    if (*at != '_') continue;
    int limit = std::max(base, 10);
    bool follows_prefix = base != 10 && at == start_ + 2;
    if ((!follows_prefix && DigitValue(at[-1]) >= limit) || DigitValue(at[1]) >= limit) {
      LiteralError(at, "'_' must separate successive digits");
    }
  }
}

void Scanner::ScanNumber() {
  at_ = start_;
  malformed_ = false;
  int base = 10;
  if (*at_ == '0') {
    char prefix = Lower(at_[1]);
    base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    if (base != 10) at_ += 2;
  }
  // A leading zero makes an integer octal, but leaves a float decimal.
  int integer_base = base == 10 && *start_ == '0' ? 8 : base;
  const char* bad_digit = nullptr;
  bool has_digits = ScanDigits(integer_base, bad_digit);
  bool has_point = Accept('.');
  if (has_point) {
    if (base < 10) LiteralError(at_ - 1, fmt::format("invalid radix point in {} literal", BaseName(base)));
    has_digits |= ScanDigits(base, bad_digit);
  }
  if (!has_digits) LiteralError(at_, fmt::format("{} literal has no digits", BaseName(base)));
  bool has_exponent = ScanExponent(base);
  if (base == 16 && has_point && !has_exponent)
    LiteralError(at_, "hexadecimal mantissa requires a 'p' exponent");
  Kind kind = Accept('i') ? Kind::kImagLit : has_point || has_exponent ? Kind::kFloatLit : Kind::kIntLit;
  if (bad_digit && (kind == Kind::kIntLit || base < 10)) {
    LiteralError(bad_digit,
                 fmt::format("invalid digit '{}' in {} literal", *bad_digit, BaseName(integer_base)));
  }
  CheckSeparators(base);
  EmitLiteral(kind);
}

void Scanner::ScanQuoted(char quote) {
  bool is_rune = quote == '\'';
  malformed_ = false;
  size_t characters = 0;
  for (; !Accept(quote); ++characters) {
    if (at_ == end_) {
      LiteralError(start_, is_rune ? "rune literal not terminated" : "string not terminated");
      break;
    }
    if (*at_ == '\n') {
      LiteralError(at_, is_rune ? "newline in rune literal" : "newline in string");
      break;
    }
    if (*at_ == '\\') {
      Escape escape = ReadEscape({at_, end_}, quote);
      at_ += escape.size;
      if (!escape.error.empty()) LiteralError(at_, escape.error);
    } else {
      at_ += IsAscii(*at_) ? 1 : DecodeRune({at_, end_}).size;
    }
  }
  if (is_rune && characters == 0) LiteralError(at_ - 1, "empty rune literal or unescaped ' in rune literal");
  if (is_rune && characters > 1) LiteralError(start_, "more than one character in rune literal");
  EmitLiteral(is_rune ? Kind::kRuneLit : Kind::kStringLit);
}

void Scanner::ScanRawString() {
  malformed_ = false;
  size_t length = std::string_view(at_, end_).find('`');
  if (length == std::string_view::npos) LiteralError(start_, "string not terminated");
  at_ = malformed_ ? end_ : at_ + length + 1;
  EmitLiteral(Kind::kStringLit);
}

void Scanner::ScanLineComment() {
  std::string_view text(start_ + 2, end_);
  text = text.substr(0, text.find('\n'));
  at_ = text.end();
  if (!directives_ || text.empty() || text[0] == ' ') return;
  if (text.ends_with('\r')) text.remove_suffix(1);
  std::string_view before(begin_, start_);
  before.remove_prefix(before.rfind('\n') + 1);
  if (text.starts_with("line ") && before.empty()) {
    RecordLineDirective(text.substr(5), std::min(at_ + 1, end_));
  } else if (text.starts_with("go:") || text.starts_with("goral:")) {
    bool alone = before == kByteOrderMark || before.find_first_not_of(" \t\r") == std::string_view::npos;
    directives_->push_back({PosOf(text.data()), text, alone});
  }
}

bool Scanner::ScanBlockComment() {
  std::string_view text(start_ + 2, end_);
  size_t length = text.find("*/");
  if (length == std::string_view::npos) {
    Error(start_, "comment not terminated");
    at_ = end_;
    return true;
  }
  text = text.substr(0, length);
  at_ = text.end() + 2;
  if (directives_ && text.starts_with("line ")) RecordLineDirective(text.substr(5), at_);
  return text.find('\n') != std::string_view::npos;
}

// The text is file:line or file:line:column, and the file may hold colons of its own.
void Scanner::RecordLineDirective(std::string_view text, const char* applies_at) {
  constexpr uint64_t kMaxNumber = 1 << 30;
  size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return;
  std::string_view file = text.substr(0, colon);
  std::string_view line = text.substr(colon + 1);
  std::string_view column;
  if (colon = file.rfind(':');
      colon != std::string_view::npos && ParseDecimal(line) && ParseDecimal(file.substr(colon + 1))) {
    column = line;
    line = file.substr(colon + 1);
    file = file.substr(0, colon);
  }
  auto number = [&](std::string_view digits, std::string_view what) {
    uint64_t value = ParseDecimal(digits).value_or(0);
    if (value == 0 || value > kMaxNumber)
      Error(digits.data(), fmt::format("invalid {} number: {}", what, digits));
    return static_cast<uint32_t>(value);
  };
  int errors = error_count_;
  Location location{.line = number(line, "line"), .column = column.empty() ? 0 : number(column, "column")};
  if (errors != error_count_) return;
  if (!file.empty() || column.empty()) directive_file_ = Name(file);
  location.file = directive_file_;
  recording_source_->AddLineDirective(static_cast<uint32_t>(applies_at - begin_), location);
}

void Scanner::SkipBlock() {
  for (int depth = 1; depth > 0;) {
    start_ = at_ += std::strcspn(at_, "{}\"'`/");
    if (at_ == end_) return Emit(Token::kEof);
    switch (char first = *at_++) {
      case '{': ++depth; break;
      case '}': --depth; break;
      case '`': ScanRawString(); break;
      case '/': ScanSlash(false); break;
      case '\0': break;
      default:
        while (at_ < end_ && *at_ != '\n' && !Accept(first)) at_ += *at_ == '\\' && at_ + 1 < end_ ? 2 : 1;
    }
  }
  Emit(Token::kRBrace, true);
}

}  // namespace goral::syntax
