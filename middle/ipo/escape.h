// Finds the allocations that must outlive their frame or their loop's iteration.
#pragma once

#include "middle/ipo/summary.h"

namespace goral::ipo {

struct Escapes {
  std::vector<Leak> leaks;
  // Ascending: Alloc and AllocArray values, and the calls of which IsFirstGrowth holds.
  std::vector<ssa::ValueId> on_heap;
  // Ascending: those of them that are there only so that they do not move. A number does not keep an object
  // alive, so the frame must, for as long as it would have held the object itself.
  std::vector<ssa::ValueId> held;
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
// Assumes:  a declaration with //go:noescape keeps nothing, and neither does a runtime call that borrows. A
//           closure is written only where it is made. Programs outside GOROOT turn a pointer into a number
//           only by a conversion or a view of type uintptr, and GOROOT only as package unsafe allows. Where a
//           program hides a pointer on purpose, it is right that it need not escape.
// Cost:     linear in values, for the heap, each pointer result and each loop that allocates.
Escapes FindEscapes(const ssa::Func& func, SummaryLookup lookup, std::vector<EscapePath>* paths = nullptr);

}  // namespace goral::ipo
