// LEB128: seven bits a byte, the lowest first. `out` is anything with push_back(char).
#pragma once

#include <cstdint>

namespace goral {

void AppendVarint(auto& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

// In two's complement, as DWARF and WebAssembly have it.
void AppendSignedVarint(auto& out, int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value & 0x7f));
}

}  // namespace goral
