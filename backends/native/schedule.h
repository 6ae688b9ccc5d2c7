// The passes on lowered SSA that only machines with registers and flags need.
#pragma once

#include "backends/common/unit.h"

namespace goral::backend {

// Adjusts the order of lowered values: flags are made just before their user, a nil check gives way to an
// access that would fault as well, and a loop's counters are stepped after the last use of their old values.
void Schedule(Unit& unit);

// Turns a value into a Result without arguments where an earlier instruction has computed it: the low half of
// a product, a remainder, the carry of a sum, or a comparison whose flags still stand. One in a register
// follows that instruction at once.
void UseByproducts(Unit& unit);

}  // namespace goral::backend
