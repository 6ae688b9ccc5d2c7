// The symbols of a program lie all over the heap, so a walk over them would spend most of its time waiting.
#pragma once

#include <algorithm>
#include <span>

#include "middle/ssa/symbol.h"

namespace goral::link {

inline void PrefetchBytes(const void* start, size_t size) {
  constexpr size_t kLine = 64;
  for (size_t at = 0; at < std::min(size, 8 * kLine); at += kLine)
    __builtin_prefetch(static_cast<const char*>(start) + at);
}

enum class Reads : uint8_t { kFields, kNames, kContents, kFrames };

// Calls visit(symbol) for each in order.
template <Reads kReads>
void ForEachSymbol(std::span<const ssa::Symbol* const> symbols, auto visit) {
  constexpr size_t kAhead = 4;
  auto ahead = [&](size_t at, size_t steps) {
    return symbols[std::min(at + steps * kAhead, symbols.size() - 1)];
  };
  for (size_t at = 0; at < symbols.size(); ++at) {
    PrefetchBytes(ahead(at, 3), sizeof(ssa::Symbol));
    if constexpr (kReads == Reads::kNames) {
      __builtin_prefetch(ahead(at, 1)->name.text().data());
    } else if constexpr (kReads == Reads::kContents) {
      const ssa::Symbol& next = *ahead(at, 1);
      PrefetchBytes(next.bytes.data(), next.bytes.size());
      PrefetchBytes(next.relocs.data(), next.relocs.size() * sizeof(ssa::Reloc));
    } else if constexpr (kReads == Reads::kFrames) {
      PrefetchBytes(ahead(at, 2)->packed_frame.get(), sizeof(ssa::PackedFrame));
      if (const ssa::PackedFrame* next = ahead(at, 1)->packed_frame.get()) {
        PrefetchBytes(next->names.data(), next->names.size() * sizeof(Name));
        PrefetchBytes(next->bytes.data(), next->bytes.size());
      }
    }
    visit(*symbols[at]);
  }
}

}  // namespace goral::link
