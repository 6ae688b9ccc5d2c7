// Conversions between types, implicit and explicit.
//
// Assumes: nothing beyond the Go spec. addresses.h has the conversions to unsafe.Pointer.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

Operand Convert(Emitter& e, const Operand& value, const TypeInfo& to);

}  // namespace goral::ssagen
