// Tells whether a function's frame would be too large for any back end.
#include <algorithm>

#include "backends/backend.h"

namespace goral::backend {

bool HasHugeFrame(const ssa::Func& func) {
  constexpr int64_t kLimit = int64_t{1} << 30;
  // Signature::stack_size is too narrow for the sizes that matter here.
  auto stack_bytes = [&](const ssa::Signature& signature) {
    int64_t bytes = 0;
    for (const std::vector<ssa::Part>* parts : {&signature.params, &signature.results}) {
      for (const ssa::Part& part : *parts) {
        if (part.place == ssa::Part::Place::kBlock)
          bytes += std::min(ssa::LayoutOf(part.layout).size, kLimit);
      }
    }
    return bytes;
  };
  int64_t slots = 0;
  int64_t outgoing = 0;
  IdSet<ssa::SlotId> seen(func.slots.size());
  for (ssa::BlockId block : func.layout) {
    for (ssa::ValueId id : func[block].values) {
      const ssa::Value& value = func[id];
      if (value.op == ssa::Op::SlotAddr && seen.Insert(value.slot()) &&
          func.slots[value.slot()].role == ssa::Slot::Role::kLocal) {
        slots += std::min(ssa::LayoutOf(func.slots[value.slot()].layout).size, kLimit);
      } else if (value.op == ssa::Op::Call || value.op == ssa::Op::CallIndirect) {
        outgoing = std::max(outgoing, stack_bytes(func.signatures[value.signature()]));
      }
    }
  }
  return slots + outgoing + stack_bytes(func.signature) >= kLimit;
}

}  // namespace goral::backend
