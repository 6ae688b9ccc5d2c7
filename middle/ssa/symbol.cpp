#include "middle/ssa/symbol.h"

#include "middle/ssa/target.h"

namespace goral::ssa {

std::string_view PrefixOfSymbol(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find_first_of("([{:"));
  size_t dot = symbol.find('.', symbol.rfind('/') + 1);
  return dot == std::string_view::npos ? "" : symbol.substr(0, dot);
}

void Symbol::PutInteger(const Target& target, uint64_t offset, int width, uint64_t value) {
  size = std::max(size, offset + width);
  if (bytes.size() < offset + width) {
    if (value == 0) return;
    bytes.resize(offset + width);
  }
  for (int index = 0; index < width; ++index) {
    bytes[offset + (target.big_endian ? width - 1 - index : index)] = static_cast<char>(value >> (8 * index));
  }
}

void Symbol::PutAddress(const Target& target, uint64_t offset, Name symbol, int64_t addend, RelocKind kind,
                        bool weak) {
  size = std::max(size, offset + (kind == RelocKind::kAddress ? target.word_size : 4));
  relocs.push_back({static_cast<uint32_t>(offset), kind, weak, symbol, {}, addend});
}

}  // namespace goral::ssa
