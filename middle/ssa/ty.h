// The types of SSA values. Aggregates never appear: they are split into scalars or live in memory.
#pragma once

#include <cstdint>
#include <string_view>

namespace goral::ssa {

enum class Ty : uint8_t { kI8, kI16, kI32, kI64, kF32, kF64, kPtr, kV128, kMem, kFlags, kVoid };

inline constexpr std::string_view kTyNames[] = {"i8",  "i16",  "i32", "i64",   "f32", "f64",
                                                "ptr", "v128", "mem", "flags", "void"};

constexpr bool IsInteger(Ty ty) { return ty <= Ty::kI64; }
constexpr bool IsFloat(Ty ty) { return ty == Ty::kF32 || ty == Ty::kF64; }
// Whether a value of the type occupies a register or bytes of memory.
constexpr bool IsScalar(Ty ty) { return ty <= Ty::kV128; }

constexpr Ty IntegerOfSize(int64_t bytes) {
  return bytes == 1 ? Ty::kI8 : bytes == 2 ? Ty::kI16 : bytes == 4 ? Ty::kI32 : Ty::kI64;
}

// The size in bytes of a scalar.
constexpr int SizeOf(Ty ty, int word_size) {
  constexpr int kSizes[] = {1, 2, 4, 8, 4, 8, 0, 16};
  return ty == Ty::kPtr ? word_size : kSizes[static_cast<int>(ty)];
}

// An integer's low bits, sign-extended: the form in which constants are kept.
constexpr int64_t Wrap(Ty ty, int64_t value) {
  int unused = 64 - (8 << static_cast<int>(ty));
  return static_cast<int64_t>(static_cast<uint64_t>(value) << unused) >> unused;
}

}  // namespace goral::ssa
