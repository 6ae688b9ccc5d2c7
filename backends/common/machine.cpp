#include "backends/common/machine.h"

#include <algorithm>

#define GORAL_MACHINE(name)               \
  namespace goral::rules::name {          \
  extern const backend::Machine kMachine; \
  }
#include "rules/machines.inc"
#undef GORAL_MACHINE

namespace goral::backend {

std::span<const Machine* const> AllMachines() {
  static constexpr const Machine* kMachines[] = {
#define GORAL_MACHINE(name) &rules::name::kMachine,
#include "rules/machines.inc"
#undef GORAL_MACHINE
  };
  return kMachines;
}

const Machine& MachineOf(const ssa::Target& target) {
  return **std::ranges::find_if(AllMachines(), [&](const Machine* machine) {
    return machine->target->ops.data() == target.ops.data() && machine->target->goos == target.goos;
  });
}

Reg Machine::RegisterOf(const ssa::Part& part, ssa::Convention convention, bool is_result) const {
  if (part.place == ssa::Part::Place::kClosure) return closure;
  if (part.place == ssa::Part::Place::kFloatReg) return float_args[part.at];
  if (part.place != ssa::Part::Place::kIntReg) return kNoReg;
  if (convention == ssa::Convention::kPlatform)
    return (is_result ? platform_results : platform_args)[part.at];
  if (convention == ssa::Convention::kSyscall) return (is_result ? syscall_results : syscall_args)[part.at];
  return int_args[part.at];
}

}  // namespace goral::backend
