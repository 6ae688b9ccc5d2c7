#include "backends/native/places.h"

#include <algorithm>

namespace goral::backend {

using namespace ssa;

namespace {

// What an instruction overwrites is still there when it is about to run, but not while its callee does.
uint32_t Inside(const Step& step) { return std::min(step.begin + 1, step.end); }

}  // namespace

Places::Places(const Allocated& function)
    : function_(function),
      func_(function.unit.func),
      code_(function.code),
      allocatable_(SetOf(function.unit.machine.allocate)),
      of_value_(func_.values.size()),
      in_slot_(code_.spill_units + 1) {
  items_.reserve(func_.tracking.pieces.size() + func_.tracking.bindings.size() + 1);
  items_.Add({});
}

Places::Item Places::AddValue(ValueId id, Ty ty) {
  if (of_value_[id] != Item::kNone) return of_value_[id];
  Item item = items_.Add({.is_float = NeedsFloatReg(ty), .is_pointer = ty == Ty::kPtr});
  if (id != ValueId::kNone) of_value_[id] = item;
  return item;
}

Places::Item Places::AddSlot(SlotId slot) {
  uint32_t object = function_.frame.objects[slot];
  if (object == Frame::kNoObject || code_.calls.empty() || function_.info.objects[object].pinned)
    return Item::kNone;
  of_object_.resize(function_.info.objects.size());
  if (of_object_[object] == Item::kNone) of_object_[object] = items_.Add({.object = object});
  return of_object_[object];
}

void Places::Arrives(Item item, Place place) {
  if (place.kind == Place::Kind::kRegister) return Put(static_cast<Reg>(place.at), item, {});
  items_[item].offset = place.at;
  List(item);
  Settle(item, 0);
}

void Places::List(Item item) {
  if (!std::exchange(items_[item].is_listed, true)) listed_.push_back(item);
}

// An item stays where it is for as long as it can, which keeps the lists short.
void Places::Settle(Item item, uint32_t pc) {
  State& state = items_[item];
  RegSet regs = state.regs & allocatable_ & ClassSet(state.is_float);
  if (state.place.kind == Place::Kind::kRegister && (regs >> state.place.at & 1) != 0) return;
  Place place = state.offset != kNoOffset ? Place{Place::Kind::kFrame, state.offset}
                : regs != 0               ? Place{Place::Kind::kRegister, FirstOf(regs)}
                                          : Place();
  if (std::exchange(state.place, place) == place) return;
  changes_.push_back({item, pc, place});
  ++state.changes.end;
}

void Places::Lose(RegSet regs, uint32_t pc) {
  for (RegSet rest = regs & occupied_; rest != 0; rest &= rest - 1) {
    Item item = std::exchange(in_register_[FirstOf(rest)], Item::kNone);
    items_[item].regs &= ~regs;
    Settle(item, pc);
  }
  occupied_ &= ~regs;
}

void Places::Put(Reg reg, Item item, const Step& step) {
  if (reg == kNoReg || in_register_[reg] == item) return;
  Lose(SetOf(reg), Inside(step));
  if (item == Item::kNone) return;
  in_register_[reg] = item;
  occupied_ |= SetOf(reg);
  items_[item].regs |= SetOf(reg);
  List(item);
  Settle(item, step.end);
}

void Places::Store(ValueId owner, Reg from, const Step& step) {
  Spill spill = code_.spills[owner];
  auto offset = static_cast<int32_t>(function_.frame.OffsetOf(spill));
  Item item = in_register_[from];
  // Vectors have slots of their own, so the second half of one displaces nothing.
  if (Item old = std::exchange(in_slot_[spill.slot], item); old != item && items_[old].offset == offset) {
    items_[old].offset = kNoOffset;
    Settle(old, Inside(step));
  }
  // Its own slot lasts longer than that of a phi.
  if (item == Item::kNone || (items_[item].offset != kNoOffset && item != of_value_[owner])) return;
  items_[item].offset = offset;
  Settle(item, step.end);
}

void Places::PutInSlot(ValueId id) {
  Spill spill = code_.spills[id];
  if (spill.slot == Spill::kNoSlot) return;
  in_slot_[spill.slot] = of_value_[id];
  items_[of_value_[id]].offset = static_cast<int32_t>(function_.frame.OffsetOf(spill));
  List(of_value_[id]);
}

// With kNone, nothing is anywhere.
void Places::Enter(BlockId block, uint32_t pc) {
  for (; occupied_ != 0; occupied_ &= occupied_ - 1) in_register_[FirstOf(occupied_)] = Item::kNone;
  for (Item item : listed_) {
    items_[item].regs = 0;
    items_[item].offset = kNoOffset;
  }
  if (block != BlockId::kNone) {
    auto is_own_phi = [&](ValueId id) { return func_[id].op == Op::Phi && func_[id].block == block; };
    auto put_in_slot = [&](ValueId id) {
      if (of_value_[id] != Item::kNone) PutInSlot(id);
    };
    function_.liveness.ForEachLiveIn(block, put_in_slot);
    for (ValueId id : func_[block].values) {
      if (func_[id].op != Op::Phi) break;
      put_in_slot(id);
    }
    // A check that fails only calls the runtime, so its registers are not worth their entries.
    bool only_panics = func_[block].kind == BlockKind::kExit && func_[block].controls.empty();
    for (const Code::Holding& holding : Slice(code_.holdings, code_.blocks[block].entry)) {
      Item item = of_value_[holding.value];
      if (item == Item::kNone) continue;
      if (is_own_phi(holding.value) || (holding.dirty && !code_.spills[holding.value].at_definition))
        items_[item].offset = kNoOffset;
      if (only_panics) continue;
      in_register_[holding.reg] = item;
      occupied_ |= items_[item].regs = SetOf(holding.reg);
      List(item);
    }
    if (!of_object_.empty()) {
      ForEachMember(function_.frame.live_objects[function_.order[block].rank], [&](uint32_t object) {
        if (of_object_[object] == Item::kNone) return;
        items_[of_object_[object]].offset = 0;
        List(of_object_[object]);
      });
    }
  }
  std::erase_if(listed_, [&](Item item) {
    Settle(item, pc);
    State& state = items_[item];
    return !(state.is_listed = state.regs != 0 || state.offset != kNoOffset);
  });
}

void Places::Execute(const Inst& inst, const Step& step) {
  switch (inst.kind) {
    case Inst::Kind::kMove: return Put(inst.result, in_register_[inst.args[0]], step);
    case Inst::Kind::kLoad: {
      Spill spill = code_.spills[inst.value];
      Item item = in_slot_[spill.slot];
      bool is_there = items_[item].offset == static_cast<int32_t>(function_.frame.OffsetOf(spill));
      return Put(inst.result, is_there ? item : Item::kNone, step);
    }
    case Inst::Kind::kSave:
      if (code_.spills[inst.value].at_definition) return;
      [[fallthrough]];
    case Inst::Kind::kStore: return Store(inst.value, inst.args[0], step);
    case Inst::Kind::kRecompute: return ExecuteOp(inst, step);
    case Inst::Kind::kOp: ExecuteOp(inst, step); break;
    case Inst::Kind::kDefine:
      Put(inst.result, of_value_[inst.value], {.begin = step.begin, .end = step.begin});
  }
  if (code_.spills[inst.value].at_definition) Store(inst.value, inst.result, step);
}

void Places::ExecuteOp(const Inst& inst, const Step& step) {
  const Value& value = func_[inst.value];
  const Machine& machine = function_.unit.machine;
  if (value.op >= Op::kFirstTarget) {
    const Constraints& constraints = machine.Of(value.op);
    if (occupied_ != 0) {
      Lose(constraints.clobbers | SetOf(inst.temps) | SetOf(inst.result) | SetOf(constraints.leaves_in),
           Inside(step));
    }
    Put(inst.result, of_value_[inst.value], step);
    // Code that names a slot either finds it live or is about to fill it.
    if (of_object_.empty() || !IsSlotPlace(value.sym)) return;
    uint32_t object = function_.frame.objects[static_cast<SlotId>(value.sym - kSlotPlace)];
    if (object == Frame::kNoObject || of_object_[object] == Item::kNone) return;
    items_[of_object_[object]].offset = 0;
    List(of_object_[object]);
    Settle(of_object_[object], step.end);
  } else if (value.op == Op::Syscall) {
    Lose(SetOf(machine.syscall_clobbers) | SetOf(machine.syscall_results), Inside(step));
  } else if (IsCall(value.op)) {
    Lose(occupied_ & function_.unit.ClobbersOf(value), Inside(step));
    if ((value.flags & kNoSafePoint) == 0) PassSafePoint(inst.value, Inside(step));
  }
}

// A pointer that the stack map leaves out may come to point to nothing.
void Places::PassSafePoint(ValueId call, uint32_t pc) {
  const StackMap& map = function_.info.maps[function_.frame.maps[call]];
  std::erase_if(listed_, [&](Item item) {
    State& state = items_[item];
    bool stays = state.offset != kNoOffset;
    if (stays && state.object != Frame::kNoObject) {
      stays = std::ranges::binary_search(map.objects, state.object);
    } else if (stays && state.is_pointer) {
      stays = std::ranges::binary_search(map.pointers,
                                         static_cast<uint32_t>(state.offset / func_.target->word_size));
    }
    if (stays) return false;
    state.offset = kNoOffset;
    state.is_listed = false;
    Settle(item, pc);
    return true;
  });
}

void Places::Follow(std::span<const Step> trail) {
  changes_.reserve(4 * items_.size());
  for (const Step& step : trail) {
    auto block = static_cast<BlockId>(step.datum);
    switch (step.kind) {
      case Step::Kind::kInst: Execute(code_.insts[step.datum], step); break;
      case Step::Kind::kEntry: Enter(block, step.begin); break;
      case Step::Kind::kEnding: {
        BlockKind kind = func_[block].kind;
        RegSet clobbers = kind >= BlockKind::kFirstTarget ? function_.unit.machine.Of(kind).clobbers : 0;
        Lose(clobbers | SetOf(code_.blocks[block].ending.temps), step.begin + 1);
      }
    }
  }
  SortChanges();
}

void Places::SortChanges() {
  uint32_t total = 0;
  for (State& state : items_)
    state.changes.begin = state.changes.end = std::exchange(total, total + state.changes.end);
  std::vector<Change> sorted(total);
  for (Change change : changes_) {
    Range& own = items_[change.item].changes;
    // A loss inside an instruction of one byte may tie with the next change, or pass it.
    if (!own.empty()) sorted[own.end - 1].pc = std::min(sorted[own.end - 1].pc, change.pc);
    sorted[own.end++] = change;
  }
  changes_ = std::move(sorted);
}

Places::Place Places::At(Item item, uint32_t pc, uint32_t& until) const {
  std::span<const Change> own = Slice(changes_, items_[item].changes);
  auto next = std::ranges::upper_bound(own, pc, {}, &Change::pc);
  if (next != own.end()) until = std::min(until, next->pc);
  return next == own.begin() ? Place() : next[-1].place;
}

}  // namespace goral::backend
