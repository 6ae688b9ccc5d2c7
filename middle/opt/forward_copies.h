// Lets what reads a copy in a slot go to where the copy came from.
#pragma once

#include "middle/opt/slot_accesses.h"

namespace goral::opt {

// Within each block, a read of a closed slot that a Move has filled reads the Move's source, if that is
// unchanged. A Move out of a slot that was cleared and stored to becomes the same writes at its destination.
// Returns whether it changed anything. It leaves copies and dead values.
//
// Assumes: what alias.h does. As the memory model asks, no byte that another goroutine might see is read or
//          written more often than the source says.
// Cost:    linear in values.
bool ForwardCopies(ssa::Func& func, const SlotAccesses& accesses);

}  // namespace goral::opt
