// Runs work on recursive groups of functions, callees first.
#pragma once

#include <functional>

#include "driver/compile/unit.h"

namespace goral::driver {

// Runs `work` on each strongly connected component of the units, once it has ended for all that the component
// calls. The members come sorted by name. A callee that is not among the units must be prepared.
void ForEachGroup(std::span<Unit* const> units, ThreadPool& pool,
                  const std::function<void(std::span<Unit*>)>& work);

}  // namespace goral::driver
