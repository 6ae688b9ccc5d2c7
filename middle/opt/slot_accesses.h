// How a function reads and writes its slots.
#pragma once

#include <optional>

#include "middle/ssa/func.h"

namespace goral::opt {

// What one argument of a value does to the bytes that it points to.
struct SlotAccess {
  ssa::SlotId slot;
  uint32_t arg;
  bool writes;
  bool has_fixed_place;  // If not, `offset` and `size` are those of the whole slot.
  int64_t offset;
  int64_t size;
  int align;  // What the access may count on.

  bool Overlaps(const SlotAccess& other) const {
    return offset < other.offset + other.size && other.offset < offset + size;
  }
};

// A slot is closed if it is not pinned, and its address serves only to load, store, copy or clear it, or to
// pass or receive a block. Then nothing else can see it or tell where it is.
class SlotAccesses {
 public:
  explicit SlotAccesses(const ssa::Func& func);

  bool IsClosed(ssa::SlotId slot) const { return !uses_[slot].is_open; }
  bool IsWhole(const SlotAccess& access) const;
  // These count values of the function, not runs. Arrival and return do not count.
  int Reads(ssa::SlotId slot) const { return uses_[slot].reads; }
  int Writes(ssa::SlotId slot) const { return uses_[slot].writes; }
  // Whether no two reads have a byte in common.
  bool ReadsApart(ssa::SlotId slot) const { return uses_[slot].reads_apart; }
  // Those of closed slots.
  SmallVector<SlotAccess, 2> Of(const ssa::Value& value) const;
  std::optional<ssa::SlotId> ClosedSlotOf(ssa::ValueId address) const;

 private:
  struct Uses {
    bool is_open = false;
    bool reads_apart = true;
    int reads = 0;
    int writes = 0;
    std::vector<SlotAccess> read;  // While they are apart.
  };

  void Note(const ssa::Value& value);
  void NoteRead(const SlotAccess& access);
  std::optional<SlotAccess> AccessBy(const ssa::Value& value, uint32_t arg, ssa::SlotId slot) const;

  const ssa::Func& func_;
  Store<ssa::SlotId, Uses> uses_;
};

}  // namespace goral::opt
