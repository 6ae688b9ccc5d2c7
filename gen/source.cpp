// Splits description files into statements and tokens, and expands their loops and families.
#include "gen/source.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <span>

namespace goral::gen {
namespace {

bool IsNamePart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool IsSpace(char c) { return c == ' ' || c == '\t' || c == '\r'; }

bool HasAt(const Text& text, size_t at, std::string_view word) {
  if (at + word.size() > text.size()) return false;
  for (size_t i = 0; i < word.size(); ++i) {
    if (text[at + i].value != word[i]) return false;
  }
  return true;
}

size_t Indent(const Text& line) {
  size_t indent = 0;
  while (indent < line.size() && IsSpace(line[indent].value)) ++indent;
  return indent;
}

// Drops comments and blank lines.
std::vector<Text> SplitLines(const std::string& file, std::string_view contents) {
  if (contents.starts_with("\xEF\xBB\xBF")) contents.remove_prefix(3);
  std::vector<Text> lines;
  for (int number = 1; !contents.empty(); ++number) {
    std::string_view raw = contents.substr(0, contents.find('\n'));
    contents.remove_prefix(std::min(raw.size() + 1, contents.size()));
    Text line;
    bool quoted = false;
    for (size_t i = 0; i < raw.size() && (quoted || raw.substr(i, 2) != "//"); ++i) {
      quoted ^= raw[i] == '"';
      line.push_back({raw[i], {&file, number, static_cast<int>(i) + 1}});
    }
    if (Indent(line) < line.size()) lines.push_back(std::move(line));
  }
  return lines;
}

int64_t ParseNumber(const Token& token) {
  std::string_view digits = token.text;
  int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
  if (base != 10) digits.remove_prefix(2);
  uint64_t value = 0;
  auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) {
    Fail(token.position, fmt::format("{} is not a 64-bit number", token.text));
  }
  return static_cast<int64_t>(value);
}

Token ScanToken(const Text& text, size_t& at) {
  static constexpr std::string_view kPunctuation[] = {
      ">>>", "...", "=>", "<-", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "(", ")", "[", "]",
      "{",   "}",   "<",  ">",  ",",  ":",  "?",  "=",  "+",  "-",  "*",  "/",  "&",  "|", "^", "~", "!"};
  Token token{.position = text[at].position};
  char first = text[at].value;
  if (first == '"') {
    token.kind = Token::Kind::kString;
    for (++at; at < text.size() && text[at].value != '"'; ++at) token.text += text[at].value;
    if (at++ == text.size()) Fail(token.position, "the string has no closing quote");
    return token;
  }
  if (first == '%' || IsNamePart(first)) {
    token.kind = first == '%' ? Token::Kind::kRegister : Token::Kind::kName;
    for (at += first == '%' ? 1 : 0; at < text.size() && IsNamePart(text[at].value); ++at) {
      token.text += text[at].value;
    }
    if (first >= '0' && first <= '9') {
      token.kind = Token::Kind::kNumber;
      token.number = ParseNumber(token);
    }
    return token;
  }
  for (std::string_view punctuation : kPunctuation) {
    if (!HasAt(text, at, punctuation)) continue;
    token.kind = Token::Kind::kPunctuation;
    token.text = punctuation;
    at += punctuation.size();
    return token;
  }
  Fail(token.position, first == '$' ? "this $ belongs to no loop or family" : "unexpected character");
}

Statement Scan(const Text& text, Position end) {
  Statement tokens;
  for (size_t at = 0; at < text.size();) {
    if (IsSpace(text[at].value)) {
      ++at;
    } else {
      tokens.push_back(ScanToken(text, at));
    }
  }
  tokens.push_back({.position = end});
  return tokens;
}

// The alternatives of the family that starts at `at`, or none. Sets `end` to the character after it.
std::vector<Text> FamilyAt(const Text& text, size_t at, size_t& end) {
  if (text[at].value != '(') return {};
  std::vector<Text> alternatives(1);
  for (end = at + 1; end < text.size(); ++end) {
    char c = text[end].value;
    if (c == ')' && alternatives.size() > 1) {
      ++end;
      return alternatives;
    }
    if (c == '|') {
      alternatives.emplace_back();
    } else if (IsSpace(c) || c == '(' || c == ')' || c == '"') {
      break;
    } else {
      alternatives.back().push_back(text[end]);
    }
  }
  return {};
}

// All families of a statement advance together, and `$` repeats the first.
void ExpandFamilies(const Text& text, std::vector<Statement>& statements) {
  std::vector<Text> first;
  size_t end = 0;
  for (size_t at = 0; at < text.size() && first.empty(); ++at) first = FamilyAt(text, at, end);
  if (first.empty()) statements.push_back(Scan(text, text.back().position));
  for (size_t member = 0; member < first.size(); ++member) {
    Text expanded;
    for (size_t at = 0; at < text.size(); ++at) {
      std::vector<Text> family = FamilyAt(text, at, end);
      if (!family.empty()) {
        if (family.size() != first.size()) {
          Fail(text[at].position, fmt::format("this family has {} members, but the statement's first has {}",
                                              family.size(), first.size()));
        }
        expanded.insert(expanded.end(), family[member].begin(), family[member].end());
        at = end - 1;
      } else if (text[at].value == '$') {
        for (Character c : first[member]) expanded.push_back({c.value, text[at].position});
      } else {
        expanded.push_back(text[at]);
      }
    }
    statements.push_back(Scan(expanded, text.back().position));
  }
}

// `for A B in a1 b1, a2 b2`. The word `_` stands for no text.
struct Loop {
  std::vector<std::string> variables;
  std::vector<std::vector<std::string>> rows;
};

Loop ParseLoop(const Text& header) {
  Loop loop;
  std::string word;
  for (size_t at = Indent(header) + 3; at <= header.size(); ++at) {
    char c = at < header.size() ? header[at].value : ' ';
    if (!IsSpace(c) && c != ',') {
      word += c;
      continue;
    }
    if (loop.rows.empty() && word == "in") {
      loop.rows.emplace_back();
    } else if (!word.empty()) {
      (loop.rows.empty() ? loop.variables : loop.rows.back()).push_back(word == "_" ? "" : word);
    }
    word.clear();
    if (c == ',') loop.rows.emplace_back();
  }
  Position position = header[Indent(header)].position;
  if (loop.rows.empty()) Fail(position, "a loop reads `for A B in a1 b1, a2 b2`");
  for (const auto& row : loop.rows) {
    if (row.size() != loop.variables.size()) Fail(position, "each row needs one word for each variable");
  }
  return loop;
}

// Replaces each `$A`. The longest variable wins, and what follows it may be more of a name.
Text Substitute(const Text& line, const Loop& loop, const std::vector<std::string>& row) {
  Text result;
  for (size_t at = 0; at < line.size(); ++at) {
    size_t length = 0;
    const std::string* replacement = nullptr;
    for (size_t i = 0; line[at].value == '$' && i < row.size(); ++i) {
      if (loop.variables[i].size() > length && HasAt(line, at + 1, loop.variables[i])) {
        length = loop.variables[i].size();
        replacement = &row[i];
      }
    }
    if (replacement == nullptr) {
      result.push_back(line[at]);
      continue;
    }
    for (char c : *replacement) result.push_back({c, line[at].position});
    at += length;
  }
  return result;
}

void Join(Text& text, const Text& line) {
  text.push_back({' ', line[0].position});
  text.insert(text.end(), line.begin(), line.end());
}

void ReadLines(std::span<const Text> lines, std::vector<Statement>& statements) {
  for (size_t next = 0; next < lines.size();) {
    Text text = lines[next++];
    size_t indent = Indent(text);
    auto continues = [&] { return next < lines.size() && Indent(lines[next]) > indent; };
    if (!HasAt(text, indent, "for ")) {
      while (continues()) Join(text, lines[next++]);
      ExpandFamilies(text, statements);
      continue;
    }
    while (text.back().value == '\r' || text.back().value == ' ') text.pop_back();
    while (text.back().value == ',' && continues()) {
      Join(text, lines[next++]);
      while (IsSpace(text.back().value)) text.pop_back();
    }
    Loop loop = ParseLoop(text);
    size_t start = next;
    while (continues()) ++next;
    for (const auto& row : loop.rows) {
      std::vector<Text> body;
      for (const Text& line : lines.subspan(start, next - start)) body.push_back(Substitute(line, loop, row));
      ReadLines(body, statements);
    }
  }
}

}  // namespace

void Fail(Position position, std::string_view message) {
  fmt::print(stderr, "{}:{}:{}: {}\n", *position.file, position.line, position.column, message);
  std::exit(1);
}

std::vector<Statement> ReadStatements(const std::string& file, std::string_view contents) {
  std::vector<Statement> statements;
  ReadLines(SplitLines(file, contents), statements);
  return statements;
}

Statement Tokenize(std::string_view text, Position position) {
  Text characters;
  for (char c : text) {
    characters.push_back({c, position});
    ++position.column;
  }
  return Scan(characters, position);
}

bool Tokens::Accept(std::string_view text) {
  if (!At(text)) return false;
  ++next_;
  return true;
}

void Tokens::Expect(std::string_view text) {
  if (!Accept(text)) Unexpected(fmt::format("`{}`", text));
}

const Token& Tokens::Expect(Token::Kind kind, std::string_view what) {
  if (!At(kind)) Unexpected(what);
  return Next();
}

void Tokens::Unexpected(std::string_view wanted) const {
  std::string found = AtEnd() ? "the end of the statement" : fmt::format("`{}`", next_->text);
  Fail(position(), fmt::format("expected {}, found {}", wanted, found));
}

}  // namespace goral::gen
