// LEB128: seven bits a byte, the lowest first. `out` is anything with push_back(char).
#pragma once

#include <cstdint>
#include <string>

namespace goral {

inline void AppendVarint(auto& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

// For bytes that AppendVarint wrote in this program. Moves `in` past them.
inline uint64_t ReadVarint(const char*& in) {
  if (static_cast<signed char>(*in) >= 0) return *in++;
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    auto byte = static_cast<unsigned char>(*in++);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

// A section is a length, and then what `write` appends.
void AppendSection(std::string& out, auto write) {
  size_t start = out.size();
  write();
  std::string length;
  AppendVarint(length, out.size() - start);
  out.insert(start, length);
}

// In two's complement, as DWARF and WebAssembly have it.
void AppendSignedVarint(auto& out, int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value & 0x7f));
}

}  // namespace goral
