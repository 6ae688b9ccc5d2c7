// Decides whether a package with assembly can be built from the files that it has for other machines.
#pragma once

#include "driver/load/source_tree.h"

namespace goral::driver {

// Whether `portable` has files of its own, and they declare whatever users and the common files need of those
// that only `native` has. That is not so in a package that describes the machine, such as a table of system
// calls.
bool CanStandIn(const Contents& portable, const Contents& native);

}  // namespace goral::driver
