// Addresses that are numbers for the length of one expression, as package unsafe allows.
//
// Such a number goes stale if the stack moves, which any call within the expression may bring about, even
// that of a map lookup. So each is computed again from its pointers at the place where it is needed.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

// unsafe.Add(pointer, offset).
ValueId UnsafeAdd(Emitter& e, ValueId pointer, ValueId offset);

// unsafe.Pointer(integer). The expression's values are those numbered from `first`.
ValueId IntegerToPointer(Emitter& e, ValueId integer, ValueId first);

// The integer as it is now, for a system call that comes next.
ValueId CurrentAddress(Emitter& e, ValueId integer, ValueId first);

}  // namespace goral::ssagen
