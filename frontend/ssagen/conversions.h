// Conversions between types, implicit and explicit.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

Operand Convert(Emitter& e, const Operand& value, const TypeInfo& to);

// The pointer from which an integer was computed, using only values numbered from `first`; else kNone.
ValueId PointerBehind(const Emitter& e, ValueId integer, ValueId first);
// unsafe.Pointer(integer), where `first` starts the expression. Within one expression the result stays
// derived from the pointer that went in.
ValueId IntegerToPointer(Emitter& e, ValueId integer, ValueId first);

}  // namespace goral::ssagen
