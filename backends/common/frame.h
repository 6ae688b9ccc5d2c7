// Lays out the frame, and says what is live in it at each safe point.
#pragma once

#include "backends/common/block_order.h"
#include "backends/common/sparse_set.h"
#include "backends/common/spills.h"
#include "backends/common/unit.h"
#include "middle/ssa/symbol.h"

namespace goral::backend {

// docs/runtime-interface.md: so many bytes fit below the guard.
inline constexpr uint32_t kSmallFrame = 128;

// From SP up: outgoing arguments, spill slots, the other slots by ascending size, and the return address.
struct Frame {
  static constexpr uint32_t kNoObject = UINT32_MAX;

  uint32_t size = 0;
  uint32_t spill_base = 0;
  Store<ssa::SlotId, int64_t> slot_offsets;
  std::vector<uint32_t> words_to_clear;  // Offsets of pointers that the collector could see before any store.
  Store<ssa::ValueId, uint32_t> maps;    // For each safe point, an index into FrameInfo::maps.
  IdSet<ssa::SlotId> used;
  Store<ssa::SlotId, uint32_t> objects;  // The index in FrameInfo::objects, unless the slot is always live.
  SetTable live_objects;                 // At the start of each block, by rank. Only with safe points.
  Store<ssa::ValueId, uint32_t> lost_arguments;  // At each call, as in FrameInfo::LostRange. It may be empty.

  uint32_t OffsetOf(Spill spill) const { return spill_base + spill.slot * kSpillUnit; }
};

// Whether the function's prologue compares SP with the guard.
bool ChecksStack(const Unit& unit, const Frame& frame);

// Also fills in what `info` says of objects, stack maps and arguments.
Frame BuildFrame(const Unit& unit, const BlockOrder& order, const Spills& spills, ssa::FrameInfo& info);

// The size of a frame that holds only the return address.
int MinFrameSize(const Machine& machine);

}  // namespace goral::backend
