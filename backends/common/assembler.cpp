#include "backends/common/assembler.h"

#include <algorithm>
#include <bit>

#include "support/check.h"

namespace goral::backend {

static_assert(std::endian::native == std::endian::little);

namespace {

ssa::RelocKind KindOf(int64_t type) {
  return static_cast<ssa::RelocKind>(Index(ssa::RelocKind::kFirstTarget) + type);
}

}  // namespace

// The string doubles its capacity by itself, and what it has not filled with zeros takes no memory.
void Assembler::Grow(size_t extra) {
  buffer_.resize(size_ + extra + std::clamp<size_t>(size_, 512, 64 << 10));
}

void Assembler::Append(std::string_view bytes) {
  if (size_ + bytes.size() > buffer_.size()) Grow(bytes.size());
  bytes.copy(buffer_.data() + size_, bytes.size());
  size_ += static_cast<uint32_t>(bytes.size());
}

void Assembler::Clear() {
  size_ = 0;
  unencodable = false;
  relocs.clear();
  literals.clear();
  lines.clear();
}

bool Assembler::Retry(Attempt& attempt) {
  constexpr int kMostRetries = 16;
  if (++attempt.retries > kMostRetries) InternalError("the labels of an encoding never settle");
  size_ = static_cast<uint32_t>(attempt.size);
  relocs.resize(attempt.relocs);
  literals.resize(attempt.literals);
  lines.resize(attempt.lines);
  unencodable = attempt.unencodable;
  return true;
}

void Assembler::Relocate(int64_t type, uint32_t symbol, int64_t addend) {
  if (symbol != 0) relocs.push_back({size_, KindOf(type), false, Name::FromId(symbol), {}, addend});
}

void Assembler::RelocateWithin(int64_t type, int64_t distance) {
  relocs.push_back({.offset = size_, .kind = KindOf(type), .addend = distance});
}

void Assembler::RelocateToLiteral(int64_t type, int64_t bits, int64_t addend) {
  literals.push_back({static_cast<uint32_t>(relocs.size()), bits});
  relocs.push_back({.offset = size_, .kind = KindOf(type), .addend = addend});
}

void Assembler::PrintNumber(int64_t number) { Print(std::to_string(number)); }

void Assembler::PrintSymbol(uint32_t symbol) {
  for (char c : Name::FromId(symbol).text()) lines.back().text += c >= 0 && c < ' ' ? '?' : c;
}

void Assembler::PrintWord(int64_t index, std::string_view words) {
  for (; index > 0; --index) words.remove_prefix(std::min(words.find(' '), words.size() - 1) + 1);
  Print(words.substr(0, words.find(' ')));
}

}  // namespace goral::backend
