// The == operator. equality.cpp also makes the functions that compare and hash values for the runtime.
//
// Assumes: nothing beyond the Go spec: padding and blank fields are never compared or hashed.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

// One operand must be assignable to the other's type.
ValueId AreEqual(Emitter& e, const Operand& x, const Operand& y);
// Goes on if the bytes at the address are those of the text.
void ContinueIfBytesAre(Emitter& e, ValueId address, std::string_view text, BlockId otherwise);

}  // namespace goral::ssagen
