// What the compiler knows of package runtime: the functions and variables of runtime.def, and a few layouts.
// frontend/ssagen/runtime_facts.cpp checks all of it against the Go declarations.
//
// To add a call: declare the function in runtime/core, give it a line in runtime.def, and emit it with
// Emitter::Runtime or, in a pass, with HelperSignature.
#pragma once

#include <span>

#include "middle/ssa/func.h"

namespace goral::ssa {

// Each is spelled as in Go.
enum class Helper : uint8_t {
#define GORAL_HELPER(name, params, results, kind) name,  // NOLINT(readability-identifier-naming)
#define GORAL_HOST_HELPER GORAL_HELPER
#include "middle/ssa/runtime.def"
#undef GORAL_HOST_HELPER
#undef GORAL_HELPER
  kCount,
};

struct HelperInfo {
  enum Kind : uint8_t {
    kAnalyzed,  // Escape analysis reads it like any other function, and it may be inlined.
    // It keeps and returns none of the pointers that it gets. The compiler itself accounts for what is copied
    // through them into maps, channels and slices.
    kBorrows,
    kLeaf,          // Likewise, and it is a leaf, as in middle/ipo/leaves.h.
    kPanics,        // It borrows, and it never returns.
    kAllRegisters,  // It takes and returns all argument registers.
    kVariable,
  };

  Name symbol;
  // Scalars, of which a `string` in runtime.def is two and a `slice` three. Only these shapes matter: a slice
  // of any element type will do for one of bytes.
  std::vector<Ty> params;
  std::vector<Ty> results;
  Kind kind;
  bool needs_host;  // Other systems do not declare it.
};

const HelperInfo& InfoOf(Helper helper, const Target& target);
Name SymbolOf(Helper helper);

inline bool Calls(const Value& value, Helper helper) {
  return value.op == Op::Call && value.symbol() == SymbolOf(helper);
}

// For a helper whose parameters and results all fit in integer registers.
Signature HelperSignature(Helper helper, const Target& target);

// In words: where a goroutine's record has its newest deferred call, and where that call's record has its
// func value and the next older record.
inline constexpr int kNewestDeferWord = 1;
inline constexpr int kDeferFuncWord = 0;
inline constexpr int kDeferLinkWord = 1;

// Setting an address's card covers the 2^kCardShift bytes from that address.
inline constexpr int kCardShift = 9;
constexpr int64_t CardCount(int word_size) { return int64_t{1} << (word_size == 4 ? 32 - kCardShift : 24); }

// With -race, an address has its shadow in the chunk raceShadow[address >> kRaceChunkShift & (kRaceChunks -
// 1)], and this word of the goroutine's record starts with the cell that its reads leave there.
inline constexpr int kRaceChunkShift = 24;
inline constexpr int64_t kRaceChunks = 1 << 14;
inline constexpr int64_t kRaceCellWord = 4;
inline constexpr int64_t kRaceWriteBit = 1 << 8;

}  // namespace goral::ssa
