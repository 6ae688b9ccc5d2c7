// What a back end keeps in the frame across calls. Frames and stack maps are made from it.
#pragma once

#include <span>
#include <vector>

#include "middle/ssa/func.h"

namespace goral::backend {

// Indices into a list.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;
  bool empty() const { return begin == end; }
};

template <typename T>
std::span<const T> Slice(const std::vector<T>& items, Range range) {
  return std::span(items).subspan(range.begin, range.end - range.begin);
}

template <typename T>
uint32_t Count(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

// Where a value lies while it is in no register or local.
struct Spill {
  static constexpr uint32_t kNoSlot = UINT32_MAX;
  uint32_t slot = kNoSlot;  // In units of kSpillUnit bytes.
  bool at_definition = false;
};
inline constexpr int kSpillUnit = 8;

struct Spills {
  struct Call {
    ssa::ValueId value;
    Range pointers;  // What lives across it in spill slots.
  };

  std::vector<Call> calls;  // The safe points.
  std::vector<ssa::ValueId> pointers;
  // The entry of ValueId::kNone is a slot in which cycles of moves are broken.
  Store<ssa::ValueId, Spill> spills;
  uint32_t spill_units = 0;
};

}  // namespace goral::backend
