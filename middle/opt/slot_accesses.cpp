#include "middle/opt/slot_accesses.h"

#include <algorithm>

#include "middle/ssa/addresses.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

std::optional<SlotId> SlotOfAddress(const Func& func, ValueId address) {
  if (func[address].ty != Ty::kPtr) return std::nullopt;
  const Value& root = func[RootOf(func, address)];
  return root.op == Op::SlotAddr ? std::optional(root.slot()) : std::nullopt;
}

bool OnlyDerivesOrChecks(const Value& value) {
  return value.op == Op::OffPtr || value.op == Op::CheckNil || value.op == Op::Watch ||
         (value.op == Op::AddPtr && !value.Has(kMayLeaveObject));
}

// The block that a call passes in this argument, or receives through it.
const Part* BlockOfCall(const Func& func, const Value& call, size_t arg, bool& is_result) {
  if (call.op == Op::CallIndirect && arg-- == 0) return nullptr;
  const Signature& signature = func.signatures[call.signature()];
  is_result = arg >= signature.params.size();
  if (!is_result)
    return signature.params[arg].place == Part::Place::kBlock ? &signature.params[arg] : nullptr;
  arg -= signature.params.size();
  for (const Part& part : signature.results) {
    if (part.place == Part::Place::kBlock && arg-- == 0) return &part;
  }
  return nullptr;
}

}  // namespace

SlotAccesses::SlotAccesses(const Func& func) : func_(func), uses_(func.slots.size()) {
  for (uint32_t index = 0; index < func.slots.size(); ++index)
    uses_[SlotId{index}].is_open = func.slots[SlotId{index}].pinned;
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) Note(func[id]);
    for (ValueId control : func[block].controls) {
      if (std::optional<SlotId> slot = SlotOfAddress(func, control)) uses_[*slot].is_open = true;
    }
  }
}

void SlotAccesses::Note(const Value& value) {
  if (OnlyDerivesOrChecks(value)) return;
  for (uint32_t arg = 0; arg < value.args.size(); ++arg) {
    std::optional<SlotId> slot = SlotOfAddress(func_, value.args[arg]);
    if (!slot || uses_[*slot].is_open) continue;
    std::optional<SlotAccess> access = AccessBy(value, arg, *slot);
    if (!access) {
      uses_[*slot].is_open = true;
    } else if (access->writes) {
      ++uses_[*slot].writes;
    } else {
      NoteRead(*access);
    }
  }
}

void SlotAccesses::NoteRead(const SlotAccess& access) {
  constexpr int kMostCompared = 16;
  Uses& uses = uses_[access.slot];
  uses.reads_apart &=
      ++uses.reads <= kMostCompared &&
      std::ranges::none_of(uses.read, [&](const SlotAccess& other) { return other.Overlaps(access); });
  if (uses.reads_apart) uses.read.push_back(access);
}

// Nothing results for any other use. That includes a word that may be a pointer in disguise, and a place
// outside the slot, which a check refuses first.
std::optional<SlotAccess> SlotAccesses::AccessBy(const Value& value, uint32_t arg, SlotId slot) const {
  SlotAccess access{.slot = slot, .arg = arg};
  auto take_size = [&](LayoutId layout) {
    access.size = LayoutOf(layout).size;
    access.align = LayoutOf(layout).align;
  };
  if (value.Has(kMayBeAddress)) return std::nullopt;
  if ((value.op == Op::Load || value.op == Op::Store) && arg == 0) {
    access.writes = value.op == Op::Store;
    access.size = SizeOf(access.writes ? func_[value.args[1]].ty : value.ty, func_.target->word_size);
    access.align = static_cast<int>(std::min<int64_t>(access.size, func_.target->word_size));
  } else if (value.op == Op::Move || value.op == Op::Zero) {
    access.writes = arg == 0;
    take_size(value.layout());
  } else if (value.op == Op::Call || value.op == Op::CallIndirect) {
    const Part* block = BlockOfCall(func_, value, arg, access.writes);
    if (block == nullptr) return std::nullopt;
    take_size(block->layout);
  } else {
    return std::nullopt;
  }
  int64_t whole = LayoutOf(func_.slots[slot].layout).size;
  auto [base, offset] = SplitAddress(func_, value.args[arg]);
  access.has_fixed_place = func_[base].op == Op::SlotAddr;
  access.offset = access.has_fixed_place ? func_[base].aux + offset : 0;
  if (!access.has_fixed_place) access.size = whole;
  if (access.offset < 0 || access.offset > whole - access.size) return std::nullopt;
  return access;
}

bool SlotAccesses::IsWhole(const SlotAccess& access) const {
  return access.has_fixed_place && access.size == LayoutOf(func_.slots[access.slot].layout).size;
}

std::optional<SlotId> SlotAccesses::ClosedSlotOf(ValueId address) const {
  std::optional<SlotId> slot = SlotOfAddress(func_, address);
  return slot && IsClosed(*slot) ? slot : std::nullopt;
}

SmallVector<SlotAccess, 2> SlotAccesses::Of(const Value& value) const {
  SmallVector<SlotAccess, 2> accesses;
  if (value.ty != Ty::kMem && value.op != Op::Load) return accesses;
  for (uint32_t arg = 0; arg < value.args.size(); ++arg) {
    std::optional<SlotId> slot = ClosedSlotOf(value.args[arg]);
    if (std::optional<SlotAccess> access = slot ? AccessBy(value, arg, *slot) : std::nullopt)
      accesses.push_back(*access);
  }
  return accesses;
}

}  // namespace goral::opt
