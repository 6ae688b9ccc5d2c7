// The operators of the description language that C++ lacks or leaves undefined. They agree with SMT-LIB.
#pragma once

#include <bit>
#include <cstdint>

namespace goral::bv {

constexpr uint64_t Unsigned(int64_t x) { return static_cast<uint64_t>(x); }
constexpr int64_t Signed(uint64_t x) { return static_cast<int64_t>(x); }

constexpr bool LessU(int64_t x, int64_t y) { return Unsigned(x) < Unsigned(y); }
constexpr int64_t Mul(int64_t x, int64_t y) { return Signed(Unsigned(x) * Unsigned(y)); }
constexpr int64_t Div(int64_t x, int64_t y) {
  return y == 0 ? (x < 0 ? 1 : -1) : y == -1 ? Mul(x, -1) : x / y;
}
constexpr int64_t Rem(int64_t x, int64_t y) { return y == 0 ? x : y == -1 ? 0 : x % y; }
constexpr int64_t DivU(int64_t x, int64_t y) { return y == 0 ? -1 : Signed(Unsigned(x) / Unsigned(y)); }
constexpr int64_t RemU(int64_t x, int64_t y) { return y == 0 ? x : Signed(Unsigned(x) % Unsigned(y)); }
constexpr int64_t DivWideU(int64_t high, int64_t low, int64_t y) {
  return y == 0 ? -1
                : static_cast<int64_t>((__uint128_t{Unsigned(high)} << 64 | Unsigned(low)) / Unsigned(y));
}
constexpr int64_t MulHigh(int64_t x, int64_t y) { return static_cast<int64_t>(__int128_t{x} * y >> 64); }
constexpr int64_t MulHighU(int64_t x, int64_t y) {
  return static_cast<int64_t>(__uint128_t{Unsigned(x)} * Unsigned(y) >> 64);
}

constexpr int64_t Shl(int64_t x, int64_t n) { return LessU(n, 64) ? Signed(Unsigned(x) << n) : 0; }
constexpr int64_t ShrU(int64_t x, int64_t n) { return LessU(n, 64) ? Signed(Unsigned(x) >> n) : 0; }
constexpr int64_t Shr(int64_t x, int64_t n) { return x >> (LessU(n, 64) ? n : 63); }
constexpr int64_t SignExtend(int64_t x, int64_t bits) { return Shr(Shl(x, 64 - bits), 64 - bits); }
constexpr int64_t ZeroExtend(int64_t x, int64_t bits) { return ShrU(Shl(x, 64 - bits), 64 - bits); }

constexpr int64_t TrailingZeros(int64_t x) { return std::countr_zero(Unsigned(x)); }
constexpr int64_t LeadingZeros(int64_t x) { return std::countl_zero(Unsigned(x)); }
constexpr int64_t PopCount(int64_t x) { return std::popcount(Unsigned(x)); }
constexpr int64_t ByteSwap(int64_t x) { return Signed(__builtin_bswap64(Unsigned(x))); }

// A double has over twice a float's precision, so computing in it and rounding again gives the float result.
constexpr double ToDouble(int64_t width, int64_t bits) {
  return width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}
constexpr int64_t ToBits(int64_t width, double x) {
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(x)) : std::bit_cast<int64_t>(x);
}
constexpr int64_t FloatAdd(int64_t w, int64_t x, int64_t y) {
  return ToBits(w, ToDouble(w, x) + ToDouble(w, y));
}
constexpr int64_t FloatSub(int64_t w, int64_t x, int64_t y) {
  return ToBits(w, ToDouble(w, x) - ToDouble(w, y));
}
constexpr int64_t FloatMul(int64_t w, int64_t x, int64_t y) {
  return ToBits(w, ToDouble(w, x) * ToDouble(w, y));
}
constexpr int64_t FloatDiv(int64_t w, int64_t x, int64_t y) {
  return ToBits(w, ToDouble(w, x) / ToDouble(w, y));
}
constexpr bool FloatEqual(int64_t w, int64_t x, int64_t y) { return ToDouble(w, x) == ToDouble(w, y); }
constexpr bool FloatLess(int64_t w, int64_t x, int64_t y) { return ToDouble(w, x) < ToDouble(w, y); }
constexpr int64_t FloatOfOtherWidth(int64_t w, int64_t x) { return ToBits(96 - w, ToDouble(w, x)); }
constexpr int64_t FloatOfInt(int64_t w, int64_t x) {
  return ToBits(w, w == 32 ? static_cast<float>(x) : static_cast<double>(x));
}

}  // namespace goral::bv
