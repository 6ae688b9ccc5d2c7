#include <vector>

#include "backends/backend.h"
#include "backends/common/machine.h"

namespace goral::backend {

std::span<const ssa::Target* const> AllTargets() {
  static const std::vector<const ssa::Target*> kTargets = [] {
    std::vector<const ssa::Target*> targets;
    for (const Machine* machine : AllMachines()) targets.push_back(machine->target);
    return targets;
  }();
  return kTargets;
}

}  // namespace goral::backend
