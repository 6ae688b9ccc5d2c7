#include "middle/opt/large_values.h"

#include <algorithm>
#include <map>

#include "middle/opt/forward_copies.h"
#include "middle/opt/share_slots.h"
#include "middle/ssa/cleanup.h"

namespace goral::opt {

using namespace ssa;

namespace {

bool HasLargeValues(const Func& func) {
  if (func.slots.size() == 0) return false;
  return func.signature.stack_size > 0 || std::ranges::any_of(func.layout, [&](BlockId block) {
           return std::ranges::any_of(func[block].values, [&](ValueId id) {
             const Value& value = func[id];
             bool is_call = value.op == Op::Call || value.op == Op::CallIndirect;
             return value.op == Op::Move || (is_call && func.signatures[value.signature()].stack_size > 0);
           });
         });
}

bool DropUnreadSlots(Func& func, const SlotAccesses& accesses) {
  auto is_unread = [&](SlotId slot) {
    return accesses.IsClosed(slot) && accesses.Reads(slot) == 0 &&
           func.slots[slot].role == Slot::Role::kLocal;
  };
  bool changed = false;
  for (BlockId block : func.layout) {
    for (ValueId id : std::exchange(func[block].values, {})) {
      bool goes = func[id].op == Op::VarDef && is_unread(func[id].slot());
      for (const SlotAccess& access : accesses.Of(func[id])) {
        if (!access.writes || !is_unread(access.slot)) continue;
        changed = true;
        goes = func[id].op != Op::Call && func[id].op != Op::CallIndirect;
        if (goes) break;
        ValueId nil =
            func[block].values.emplace_back(func.NewValue(block, Op::ConstNil, Ty::kPtr, {}, func[id].loc));
        func[id].args[access.arg] = nil;
      }
      if (goes) func.ReplaceWith(id, func[id].args.back());
      changed |= goes;
      func[block].values.push_back(id);
    }
  }
  return changed;
}

// The back end can then leave the parameter where the caller has put it.
bool LoadFieldsOnEntry(Func& func, const SlotAccesses& accesses, SlotId slot) {
  constexpr size_t kMostFields = 6;
  if (func.slots[slot].role != Slot::Role::kParam || !accesses.IsClosed(slot) || accesses.Writes(slot) > 0 ||
      !LayoutOf(func.slots[slot].layout).HasPointers() || func[BlockId::kEntry].kind == BlockKind::kRecover)
    return false;
  std::map<std::pair<int64_t, Ty>, std::vector<ValueId>> fields;
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      for (const SlotAccess& access : accesses.Of(func[id])) {
        if (access.slot != slot) continue;
        if (func[id].op != Op::Load || !access.has_fixed_place) return false;
        fields[{access.offset, func[id].ty}].push_back(id);
      }
    }
  }
  if (fields.empty() || fields.size() > kMostFields) return false;
  std::vector<ValueId>& entry = func[BlockId::kEntry].values;
  Args made;
  for (const auto& [field, loads] : fields) {
    made.push_back(
        func.NewValue(BlockId::kEntry, Op::SlotAddr, Ty::kPtr, {}, LocId::kFunc, field.first, Index(slot)));
    made.push_back(
        func.NewValue(BlockId::kEntry, Op::Load, field.second, Args{made.back(), entry[0]}, LocId::kFunc));
    func[made.back()].flags = func[loads[0]].flags;
    for (ValueId load : loads) {
      func[made.back()].flags &= func[load].flags;
      func.ReplaceWith(load, made.back());
    }
  }
  entry.insert(entry.begin() + 1, made.begin(), made.end());
  return true;
}

}  // namespace

void RemoveLargeCopies(Func& func) {
  if (!HasLargeValues(func)) return;
  std::optional<SlotAccesses> accesses(func);
  auto settle = [&](bool changed) {
    if (!changed) return false;
    Cleanup(func);
    accesses.emplace(func);
    return true;
  };
  settle(ShareSlots(func, *accesses));
  settle(ForwardCopies(func, *accesses));
  // A slot may have been read only to fill one that goes.
  constexpr int kMostRounds = 3;
  for (int round = 0; round < kMostRounds && settle(DropUnreadSlots(func, *accesses));) ++round;
  bool changed = false;
  for (uint32_t slot = 0; slot < func.slots.size(); ++slot)
    changed |= LoadFieldsOnEntry(func, *accesses, SlotId{slot});
  if (changed) Cleanup(func);
}

}  // namespace goral::opt
