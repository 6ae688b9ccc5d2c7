// Much of the library's text is tables that a program never uses. Their tokens alone show that they have no
// effects, in a fifth of the time that parsing and checking takes.
#pragma once

#include "frontend/types/object.h"
#include "support/diagnostics.h"

namespace goral::types {

// Whether the initializer is long, and made of nothing but literals, names, and operators that cannot panic.
// If so, it leaves the table's references in its declaration, for the order of initialization. Its package
// must have no errors.
bool IsPlainTable(const Initializer& initializer, Diagnostics& diagnostics);

}  // namespace goral::types
