// The caller's frame has no stack map for its outgoing blocks. So one with pointers may stay there only while
// no safe point can come: a parameter until the first call, and a result after the last.
#include <algorithm>

#include "backends/common/unit.h"
#include "middle/ssa/addresses.h"

namespace goral::backend {
namespace {

using namespace ssa;

bool MayStop(const Func& func, const Value& value) {
  return IsCall(value.op) && !value.Has(kNeverStops) && !func.signatures[value.signature()].panics;
}

// Whether the value keeps nothing of the address in this argument. A call's own results arrive after it.
bool OnlyAccesses(const Func& func, const Value& value, size_t arg) {
  if (IsCall(value.op))
    return arg >= func.signatures[value.signature()].params.size() + (value.op == Op::CallIndirect ? 1 : 0);
  return value.op == Op::Move ||
         (arg == 0 && (value.op == Op::Load || value.op == Op::Store || value.op == Op::Zero ||
                       value.op == Op::CheckNil || value.op == Op::OffPtr ||
                       (value.op == Op::AddPtr && !value.Has(kMayLeaveObject))));
}

// Those that may be needed at a safe point.
IdSet<SlotId> FindSlotsInDanger(const Func& func) {
  IdSet<SlotId> in_danger(func.slots.size());
  auto may_stop = [&](ValueId id) { return MayStop(func, func[id]); };
  if (std::ranges::none_of(func.layout,
                           [&](BlockId block) { return std::ranges::any_of(func[block].values, may_stop); }))
    return in_danger;
  for (BlockId block : func.layout) {
    const std::vector<ValueId>& values = func[block].values;
    auto first_stop = std::ranges::find_if(values, may_stop);
    auto past_stops = std::find_if(values.rbegin(), values.rend(), may_stop).base();
    for (auto at = values.begin(); at != values.end(); ++at) {
      const Value& value = func[*at];
      for (size_t arg = 0; arg < value.args.size(); ++arg) {
        const Value& root = func[RootOf(func, value.args[arg])];
        if (root.op != Op::SlotAddr) continue;
        bool is_in_time = func.slots[root.slot()].role == Slot::Role::kParam
                              ? block == BlockId::kEntry && at < first_stop
                              : func[block].kind == BlockKind::kReturn && at + 1 >= past_stops;
        if (!is_in_time || !OnlyAccesses(func, value, arg)) in_danger.Insert(root.slot());
      }
    }
  }
  return in_danger;
}

}  // namespace

std::map<SlotId, int64_t> ChooseCallerSlots(const Func& func) {
  std::map<SlotId, int64_t> chosen;
  if (func.signature.stack_size == 0 || func.signature.convention != Convention::kGo) return chosen;
  IdSet<SlotId> in_danger = FindSlotsInDanger(func);
  for (uint32_t index = 0; index < func.slots.size(); ++index) {
    const Slot& slot = func.slots[SlotId{index}];
    if (slot.role == Slot::Role::kLocal || slot.pinned) continue;
    if (LayoutOf(slot.layout).HasPointers() && in_danger.Contains(SlotId{index})) continue;
    const Signature& signature = func.signature;
    chosen[SlotId{index}] =
        (slot.role == Slot::Role::kParam ? signature.params : signature.results)[slot.part].at;
  }
  return chosen;
}

}  // namespace goral::backend
