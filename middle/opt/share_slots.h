// Lets a value that is copied from one slot to another stay where it is.
#pragma once

#include "middle/opt/slot_accesses.h"

namespace goral::opt {

// Merges closed slots that a Move joins, if they never hold different values that are both needed. The Move
// goes. Returns whether it changed anything. It leaves copies and dead values.
//
// Assumes: nothing beyond the Go spec.
// Cost:    linear in values, for each round of a flow of bits. It looks at 64 slots at most.
bool ShareSlots(ssa::Func& func, const SlotAccesses& accesses);

}  // namespace goral::opt
