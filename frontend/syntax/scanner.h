// Cuts Go source into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/syntax/file.h"
#include "frontend/syntax/tree.h"
#include "support/diagnostics.h"

namespace goral::syntax {

enum class Token : uint8_t {
  kEof,
  kName,
  kLiteral,
  kOperator,
  kOpAssign,
  kIncDec,
  kAssign,
  kDefine,
  kArrow,
  kStar,
  kLParen,
  kLBracket,
  kLBrace,
  kRParen,
  kRBracket,
  kRBrace,
  kComma,
  kSemicolon,
  kColon,
  kDot,
  kDots,
  // Keywords, in alphabetical order.
  kBreak,
  kCase,
  kChan,
  kConst,
  kContinue,
  kDefault,
  kDefer,
  kElse,
  kFallthrough,
  kFor,
  kFunc,
  kGo,
  kGoto,
  kIf,
  kImport,
  kInterface,
  kMap,
  kPackage,
  kRange,
  kReturn,
  kSelect,
  kStruct,
  kSwitch,
  kType,
  kVar,
};

std::string_view TokenText(Token token);

class Scanner {
 public:
  // Scans a whole file, and records its line directives in it and its other directives in `directives`.
  Scanner(SourceFile& source, Diagnostics& diagnostics, std::vector<Directive>& directives);
  // Scans from an offset of a file that has been through the other constructor.
  Scanner(const SourceFile& source, Diagnostics& diagnostics, uint32_t offset);

  // Reports bad UTF-8, zero bytes and stray byte order marks, which scanning passes over in silence.
  void CheckEncoding();
  void Next();
  // From an opening brace, makes the one that closes it the current token.
  void SkipBlock();
  // Makes this and every later token the end of the file.
  void Abandon();

  Token token() const { return token_; }
  Pos pos() const { return PosOf(start_); }
  Pos previous_pos() const { return PosOf(previous_start_); }
  std::string_view text() const { return {start_, at_}; }
  Name name() const { return name_; }                  // Of a kName.
  Op op() const { return op_; }                        // Of a kOperator, kStar, kOpAssign or kIncDec.
  Kind literal_kind() const { return literal_kind_; }  // Of a kLiteral.
  bool is_malformed() const { return malformed_; }     // Of a kLiteral.
  // The current token in the words of an error message.
  std::string Describe() const;
  int error_count() const { return error_count_; }

 private:
  Pos PosOf(const char* at) const { return static_cast<Pos>(base_ + static_cast<uint32_t>(at - begin_)); }
  void Error(const char* at, std::string_view message);
  void LiteralError(const char* at, std::string_view message);

  bool Accept(char next) { return *at_ == next && (++at_, true); }
  void Emit(Token token, bool ends_statement = false);
  void EmitOperator(Op op);
  void EmitLiteral(Kind kind);
  // Each returns false if it found no token.
  bool ScanToken(bool semicolon_due);
  bool ScanSlash(bool semicolon_due);
  bool ScanUnusual();

  void ScanName();
  void ScanNumber();
  bool ScanDigits(int base, const char*& bad_digit);
  bool ScanExponent(int base);
  void CheckSeparators(int base);
  void ScanQuoted(char quote);
  void ScanRawString();
  void ScanLineComment();
  // Returns whether the comment holds a newline.
  bool ScanBlockComment();
  void RecordLineDirective(std::string_view text, const char* applies_at);

  const SourceFile& source_;
  Diagnostics& diagnostics_;
  SourceFile* recording_source_ = nullptr;
  std::vector<Directive>* directives_ = nullptr;
  const char* begin_;
  const char* end_;
  uint32_t base_;
  const char* at_;
  const char* start_;
  const char* previous_start_;
  Name directive_file_;
  int error_count_ = 0;
  bool ends_statement_ = false;

  Token token_ = Token::kEof;
  Op op_ = Op::kNone;
  Kind literal_kind_ = Kind::kNone;
  bool malformed_ = false;
  Name name_;
};

}  // namespace goral::syntax
