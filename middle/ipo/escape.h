// Finds the allocations that must outlive their frame or their loop's iteration.
#pragma once

#include "middle/ipo/summary.h"

namespace goral::ipo {

struct Escapes {
  std::vector<Leak> leaks;
  // Ascending: Alloc and AllocArray values, and the calls of which IsFirstGrowth holds.
  std::vector<ssa::ValueId> on_heap;
};

// Why an allocation escapes or a parameter leaks.
struct EscapePath {
  // Something that holds pointers.
  struct Holder {
    enum class Kind : uint8_t { kHeap, kResult, kParam, kAllocation, kOther };
    Kind kind;
    uint32_t index = 0;  // A part of the signature, or the allocation's ValueId.
  };
  // to = *...*from, with -1 stars for an address.
  struct Step {
    Holder to;
    Holder from;
    int derefs;
    ssa::ValueId cause;  // kNone for a return.
    ssa::LocId loc;
  };
  std::vector<Step> steps;  // The first is from the allocation or parameter.
  int derefs;               // Of all steps together.
  bool outlives_iteration;
};

// Whether an Alloc or AllocArray may be small enough for a slot.
bool FitsFrame(const ssa::Func& func, const ssa::Value& allocation);

// With `paths`, it explains each leak, and each escape of what would fit the frame.
//
// Requires: cleaned-up generic SSA.
// Cost:     linear in values, for the heap, each pointer result and each loop that allocates.
Escapes FindEscapes(const ssa::Func& func, SummaryLookup lookup, std::vector<EscapePath>* paths = nullptr);

}  // namespace goral::ipo
