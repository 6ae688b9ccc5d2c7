// Gives registers to the instructions of one block.
#include "backends/native/allocator.h"

#include <algorithm>
#include <string>

#include "support/check.h"

namespace goral::backend {

using namespace ssa;

namespace {

// Added to the frequency of each store, since it takes room even if it never runs.
constexpr float kSizeCost = 0.2F;

bool IsSingle(RegSet set) { return std::has_single_bit(set); }

Constraints TakesOneWord(RegSet general, int temps) {
  return {.args = {general}, .temps = {temps > 0 ? general : 0, temps > 1 ? general : 0}};
}

}  // namespace

Allocator::Allocator(const Unit& unit, const BlockOrder& order, Liveness& liveness)
    : unit_(unit),
      func_(unit.func),
      machine_(unit.machine),
      order_(order),
      liveness_(liveness),
      allocatable_(SetOf(machine_.allocate)),
      values_(func_.values.size()),
      blocks_(func_.blocks.size()),
      loop_registers_(order.loop_count()) {
  code_.blocks.resize(func_.blocks.size());
  code_.spills.resize(func_.values.size());
  code_.insts.reserve(order[LoopId::kNone].end + 16);
  holdings_.reserve(4 * order.blocks().size());
}

Code Allocator::Run() {
  FindHints();
  FindThreats();
  for (BlockId block : order_.blocks()) AllocateBlock(block);
  for (BlockId block : order_.blocks()) {
    code_.blocks[block].first_edge = Count(code_.edges);
    for (size_t succ = 0; succ < func_[block].succs.size(); ++succ) ListEdgeMoves(block, succ);
  }
  AssignSpillSlots();
  EmitEdgeMoves();
  code_.holdings = std::move(holdings_);
  return std::move(code_);
}

bool Allocator::IsNeededAfter(ValueId id, uint32_t position) const {
  const ValueState& state = values_[id];
  return state.last_use > position || state.pinned_to >= position || liveness_.IsLiveOut(block_, id);
}

void Allocator::Assign(ValueId id, Reg reg, bool dirty) {
  values_[id].reg = reg;
  held_[reg] = id;
  occupied_ |= SetOf(reg);
  if (dirty) dirty_ |= SetOf(reg);
}

void Allocator::Release(Reg reg) {
  values_[held_[reg]].reg = kNoReg;
  held_[reg] = ValueId::kNone;
  occupied_ &= ~SetOf(reg);
  dirty_ &= ~SetOf(reg);
}

void Allocator::ReleaseIfDead(ValueId id) {
  if (values_[id].reg != kNoReg && !IsNeededAfter(id, position_)) Release(values_[id].reg);
}

// Once the stores so far cost more than one at the definition would, that one replaces them.
void Allocator::NoteSave(ValueId id, float frequency) {
  values_[id].in_memory = true;
  values_[id].save_cost += frequency + kSizeCost;
  code_.spills[id].at_definition = values_[id].save_cost > order_[func_[id].block].frequency + kSizeCost;
}

void Allocator::Save(Reg reg) {
  if ((dirty_ & SetOf(reg)) == 0) return;
  NoteSave(held_[reg], order_[block_].frequency);
  code_.insts.push_back(Inst::Store(held_[reg], reg, Inst::Kind::kSave));
  dirty_ &= ~SetOf(reg);
}

// Moves the register's value to a free one, or else to memory. The register keeps its bits.
void Allocator::Displace(Reg reg, RegSet avoid) {
  ValueId id = held_[reg];
  Reg refuge = liveness_.IsCheap(id) ? kNoReg : FindFree(ClassOf(id) & ~avoid, id);
  if (refuge == kNoReg) Save(reg);
  bool dirty = (dirty_ & SetOf(reg)) != 0;
  Release(reg);
  if (refuge == kNoReg) return;
  code_.insts.push_back(Inst::Move(refuge, reg));
  Assign(id, refuge, dirty);
}

// A value without a hint takes its heir's. Phis can be each other's heirs, so the search is cut short.
Reg Allocator::Preference(ValueId id) const {
  for (int steps = 0; steps < 6 && id != ValueId::kNone; ++steps, id = values_[id].heir) {
    if (values_[id].hint != kNoReg) return values_[id].hint;
  }
  return kNoReg;
}

Reg Allocator::FindFree(RegSet allowed, ValueId for_value) const {
  RegSet free = allowed & ~occupied_;
  if (free == 0) return kNoReg;
  if (RegSet safe = free & ~Threatened(for_value); safe != 0) free = safe;
  Reg preferred = Preference(for_value);
  if ((free & SetOf(preferred)) != 0) return preferred;
  // A register that the loop's header holds would have to be emptied again on the back edge.
  if (RegSet unclaimed = free & ~loop_registers_[order_[block_].loop]; unclaimed != 0) free = unclaimed;
  return *std::ranges::find_if(machine_.allocate, [&](Reg reg) { return (free & SetOf(reg)) != 0; });
}

// Returns an empty register, having evicted a value if need be.
Reg Allocator::Take(RegSet allowed, ValueId for_value, Reg second_choice) {
  auto is_idle_constant = [&](ValueId id) {
    return liveness_.IsCheap(id) && values_[id].pinned_to < position_;
  };
  if (RegSet safe = allowed & ~Threatened(for_value); (safe & ~occupied_) != 0) allowed = safe;
  for (Reg choice : {Preference(for_value), second_choice}) {
    if ((allowed & SetOf(choice)) == 0) continue;
    if (is_idle_constant(held_[choice])) Release(choice);
    if (held_[choice] == ValueId::kNone) return choice;
  }
  if (Reg free = FindFree(allowed, ValueId::kNone); free != kNoReg) return free;
  GORAL_CHECK(allowed != 0);
  Reg victim = kNoReg;
  uint64_t farthest = 0;
  for (RegSet rest = allowed; rest != 0; rest &= rest - 1) {
    Reg reg = FirstOf(rest);
    ValueId id = held_[reg];
    // A value that needs no store is worth evicting even if it is wanted somewhat sooner.
    uint64_t weight = is_idle_constant(id)         ? 64
                      : liveness_.IsCheap(id)      ? 4
                      : (dirty_ & SetOf(reg)) == 0 ? 2
                                                   : 1;
    uint64_t distance = (liveness_.NextUse(id, block_, position_) - position_ + 1) * weight;
    if (distance > farthest) {
      farthest = distance;
      victim = reg;
    }
  }
  Save(victim);
  Release(victim);
  return victim;
}

// The copy is not recorded.
void Allocator::CopyTo(Reg reg, ValueId id) {
  Reg from = values_[id].reg;
  if (from != kNoReg) {
    code_.insts.push_back(Inst::Move(reg, from));
  } else {
    code_.insts.push_back(liveness_.IsCheap(id) ? Recompute(func_, id, reg) : Inst::Load(reg, id));
  }
}

Reg Allocator::Use(ValueId id, RegSet allowed) {
  if (func_[id].op == Op::Register) return static_cast<Reg>(func_[id].aux);
  Reg from = values_[id].reg;
  if ((allowed & SetOf(from)) != 0) return from;
  Reg reg = Take(allowed, id);
  CopyTo(reg, id);
  bool dirty = (dirty_ & SetOf(from)) != 0;
  if (from != kNoReg) Release(from);
  Assign(id, reg, dirty);
  return reg;
}

void Allocator::Define(ValueId id, Reg reg) {
  if (!IsNeededAfter(id, position_)) return;
  Assign(id, reg, true);
  if (func_[id].ty == Ty::kPtr) pointers_.push_back(id);
  // The first argument of a phi to get a register suggests it to the others.
  ValueId heir = values_[id].heir;
  if (func_[heir].op == Op::Phi && Preference(heir) == kNoReg) values_[heir].hint = reg;
}

// Goes backwards, so that of several wishes the earliest stands.
void Allocator::FindHints() {
  auto hint_all = [&](const ValueId* args, std::span<const Reg> regs) {
    for (Reg reg : regs) values_[*args++].hint = reg;
  };
  for (size_t rank = order_.blocks().size(); rank-- > 0;) {
    BlockId id = order_.blocks()[rank];
    const Block& block = func_[id];
    uint32_t position = order_[id].end;
    auto note_uses = [&](const Args& args) {
      for (ValueId arg : args) {
        if (liveness_.IsCheap(arg) && values_[arg].last_use == 0) values_[arg].last_use = position;
      }
    };
    note_uses(block.controls);
    if (block.kind == BlockKind::kReturn)
      hint_all(block.controls.data(), ResultRegisters(machine_, func_.signature));
    for (size_t index = 0; index < block.succs.size(); ++index) {
      Edge succ = block.succs[index];
      for (ValueId phi : func_[succ.block].values) {
        if (func_[phi].op != Op::Phi) break;
        ValueId arg = func_[phi].args[succ.index];
        if (liveness_.IsCheap(arg) || !IsScalar(func_[phi].ty)) continue;
        // Of several phis, the one whose move would run most often counts.
        float frequency = order_.EdgeFrequency(id, index);
        if (frequency < values_[arg].heir_frequency) continue;
        values_[arg].heir_frequency = frequency;
        values_[arg].heir = phi;
        values_[arg].hint = kNoReg;
      }
    }
    for (size_t at = block.values.size(); at-- > 0;) {
      const Value& value = func_[block.values[at]];
      --position;
      if (value.op == Op::Phi) break;
      if (!IsCall(value.op) && value.op != Op::Syscall) {
        note_uses(value.args);
        HintOp(block.values[at]);
      } else if (block.kind != BlockKind::kExit) {
        hint_all(value.args.data() + (value.op == Op::CallIndirect ? 1 : 0),
                 ArgumentRegisters(machine_, func_.signatures[value.signature()]));
      }
    }
  }
}

void Allocator::HintOp(ValueId id) {
  const Value& value = func_[id];
  auto bequeath = [&](ValueId arg) {
    ValueState& state = values_[arg];
    if (state.heir == ValueId::kNone && state.hint == kNoReg) state.heir = id;
  };
  if (value.op == Op::PtrToInt || value.op == Op::IntToPtr) bequeath(value.args[0]);
  if (value.op < Op::kFirstTarget) return;
  const Constraints& constraints = machine_.Of(value.op);
  if (constraints.in_place) bequeath(value.args[constraints.overwritten]);
  for (size_t index = 0; constraints.fixed != 0 && index < kMaxArgs; ++index) {
    if (IsSingle(constraints.args[index])) values_[value.args[index]].hint = FirstOf(constraints.args[index]);
  }
}

void Allocator::AllocateBlock(BlockId id) {
  const Block& block = func_[id];
  block_ = id;
  position_ = order_[id].start;
  auto note_uses = [&](const Args& args) {
    ++position_;
    for (ValueId arg : args) {
      if (!liveness_.IsCheap(arg)) values_[arg].last_use = position_;
    }
  };
  size_t phis = 0;
  for (ValueId value : block.values) {
    if (func_[value].op != Op::Phi) {
      note_uses(func_[value].args);
    } else {
      ++phis;
      ++position_;
    }
  }
  note_uses(block.controls);

  position_ = order_[id].start;
  pointers_.clear();
  has_live_in_pointers_ = false;
  code_.blocks[id].insts.begin = Count(code_.insts);
  EnterBlock(id);
  if (func_.tracking.follows_body())
    code_.blocks[id].entry = block.preds.size() > 1 ? blocks_[id].entry : Snapshot();
  for (size_t at = phis; at < block.values.size();) {
    position_ = order_[id].start + 1 + static_cast<uint32_t>(at);
    at += AllocateValue(std::span(block.values).subspan(at));
  }
  position_ = order_[id].end;
  AllocateEnding(id);
  code_.blocks[id].insts.end = Count(code_.insts);
  blocks_[id].exit = block.succs.empty() ? Range() : Snapshot();
}

// Returns how many values it has dealt with.
size_t Allocator::AllocateValue(std::span<const ValueId> rest) {
  ValueId id = rest[0];
  const Value& value = func_[id];
  if (value.op >= Op::kFirstTarget) {
    if (liveness_.IsCheap(id)) return 1;
    bool has_result = rest.size() > 1 && func_[rest[1]].op == Op::Result && IsScalar(func_[rest[1]].ty);
    AllocateOp(id, IsScalar(value.ty) ? id : has_result ? rest[1] : ValueId::kNone);
    if (has_result && IsScalar(value.ty)) {
      Reg reg = machine_.Of(value.op).leaves_in;
      code_.insts.push_back({.kind = Inst::Kind::kDefine, .result = reg, .value = rest[1]});
      Define(rest[1], reg);
    }
    return has_result ? 2 : 1;
  }
  switch (value.op) {
    case Op::InitMem:
    case Op::Result:  // Flags that still stand.
    case Op::VarDef: break;
    case Op::KeepAlive: ReleaseIfDead(value.args[0]); break;
    case Op::Arg: return DefineArrivals(rest, func_.signature, Op::Arg);
    case Op::PtrToInt:
    case Op::IntToPtr: AllocateConversion(id); break;
    case Op::CheckNil:
    case Op::SetG: {
      Inst inst{.kind = Inst::Kind::kOp, .value = id};
      PlaceOperands({value.args.data(), 1}, TakesOneWord(ClassOf(value.args[0]), 0), inst);
      ReleaseIfDead(value.args[0]);
      code_.insts.push_back(inst);
      break;
    }
    case Op::Call:
    case Op::CallIndirect:
    case Op::Syscall:
      AllocateCall(id);
      return 1 + DefineArrivals(rest.subspan(1), func_.signatures[value.signature()], Op::Result);
    default: InternalError(std::string(func_.target->Info(value.op).name) + " was not lowered");
  }
  return 1;
}

// Clears the registers that the op names of all else, and fills those that are arguments.
RegSet Allocator::PlaceFixedArgs(std::span<const ValueId> args, const Constraints& constraints, Inst& inst) {
  RegSet written = constraints.clobbers;
  for (RegSet temp : constraints.temps) written |= IsSingle(temp) ? temp : 0;
  if (IsSingle(constraints.result)) written |= constraints.result;
  RegSet filled = 0;
  RegSet staying = 0;
  for (size_t index = 0; index < args.size(); ++index) {
    RegSet wanted = constraints.args[index];
    if (!IsSingle(wanted) || wanted != SetOf(values_[args[index]].reg)) continue;
    filled |= wanted;
    if ((wanted & written) == 0 || !IsNeededAfter(args[index], position_)) staying |= wanted;
  }
  for (RegSet rest = constraints.fixed & occupied_ & ~staying; rest != 0; rest &= rest - 1) {
    Displace(FirstOf(rest), constraints.fixed);
  }
  for (size_t index = 0; index < args.size(); ++index) {
    RegSet wanted = constraints.args[index];
    if (!IsSingle(wanted)) continue;
    inst.args[index] = FirstOf(wanted);
    if ((filled & wanted) != 0) continue;
    CopyTo(inst.args[index], args[index]);
    bool was_loaded = values_[args[index]].reg == kNoReg && !liveness_.IsCheap(args[index]);
    if (was_loaded && (wanted & written) == 0) Assign(args[index], inst.args[index], false);
  }
  return constraints.fixed;
}

// Returns the registers that the arguments and temporaries take up.
RegSet Allocator::PlaceOperands(std::span<const ValueId> args, const Constraints& constraints, Inst& inst) {
  args = args.first(std::min(args.size(), kMaxArgs));
  RegSet locked = constraints.fixed != 0 ? PlaceFixedArgs(args, constraints, inst) : 0;
  auto is_free_choice = [&](size_t index) {
    return constraints.args[index] != 0 && !IsSingle(constraints.args[index]);
  };
  for (size_t index = 0; index < args.size(); ++index) {
    if (is_free_choice(index)) locked |= SetOf(values_[args[index]].reg);
  }
  for (size_t index = 0; index < args.size(); ++index) {
    if (!is_free_choice(index)) continue;
    RegSet own = SetOf(values_[args[index]].reg) & ~constraints.fixed;
    inst.args[index] = Use(args[index], constraints.args[index] & (~locked | own));
    locked |= SetOf(inst.args[index]);
  }
  for (size_t index = 0; index < kMaxTemps && constraints.temps[index] != 0; ++index) {
    RegSet allowed = constraints.temps[index];
    inst.temps[index] = IsSingle(allowed) ? FirstOf(allowed) : Take(allowed & ~locked, ValueId::kNone);
    locked |= SetOf(inst.temps[index]);
  }
  return locked;
}

// Arguments that die here have been released.
Reg Allocator::PlaceInPlace(ValueId id, const Constraints& constraints, RegSet locked, Inst& inst) {
  auto is_spent = [&](Reg reg) { return (SetOf(reg) & allocatable_ & ~occupied_) != 0; };
  Reg preferred = Preference(id);
  if (constraints.commutative && is_spent(inst.args[1]) &&
      (!is_spent(inst.args[0]) || inst.args[1] == preferred)) {
    std::swap(inst.args[0], inst.args[1]);
  }
  Reg first = inst.args[constraints.overwritten];
  if (is_spent(first)) return first;
  if (first == preferred && (constraints.result & ~locked & ~occupied_) != 0) {
    Displace(first, locked);
    return first;
  }
  Reg reg = Take(constraints.result & ~locked, id);
  code_.insts.push_back(Inst::Move(reg, first));
  return inst.args[constraints.overwritten] = reg;
}

void Allocator::AllocateOp(ValueId id, ValueId result) {
  const Value& value = func_[id];
  const Constraints& constraints = machine_.Of(value.op);
  Inst inst{.kind = Inst::Kind::kOp, .value = id};
  RegSet locked = PlaceOperands(value.args, constraints, inst);
  for (ValueId arg : value.args) ReleaseIfDead(arg);
  if (IsSingle(constraints.result)) {
    inst.result = FirstOf(constraints.result);
  } else if (constraints.in_place) {
    inst.result = PlaceInPlace(result, constraints, locked, inst);
  } else if (constraints.result != 0) {
    RegSet barred = constraints.early ? locked : SetOf(inst.temps) | constraints.clobbers;
    RegSet spent = SetOf(inst.args) & constraints.result & ~occupied_ & ~loop_registers_[order_[block_].loop];
    inst.result = Take(constraints.result & ~barred, result,
                       (spent & SetOf(inst.args[0])) != 0 ? inst.args[0] : FirstOf(spent));
  }
  code_.insts.push_back(inst);
  if (result == ValueId::kNone) return;
  if (result != id)
    code_.insts.push_back({.kind = Inst::Kind::kDefine, .result = inst.result, .value = result});
  Define(result, inst.result);
}

void Allocator::AllocateConversion(ValueId id) {
  ValueId arg = func_[id].args[0];
  Reg reg = values_[arg].reg;
  if (reg == kNoReg || IsNeededAfter(arg, position_)) {
    reg = Take(ClassOf(id) & ~SetOf(reg), id);
    CopyTo(reg, arg);
  }
  ReleaseIfDead(arg);
  code_.insts.push_back({.kind = Inst::Kind::kDefine, .result = reg, .value = id});
  Define(id, reg);
}

// Afterwards no value is in one of `regs` or `clobbers`.
void Allocator::PassArguments(std::span<const ValueId> args, std::span<const Reg> regs, RegSet clobbers) {
  SmallVector<Move, 16> moves;
  for (size_t index = 0; index < regs.size(); ++index)
    moves.push_back(MoveOf(args[index], regs[index], ValueId::kNone));
  RegSet sources = occupied_;
  clobbers |= SetOf(regs);
  for (RegSet rest = occupied_ & clobbers; rest != 0; rest &= rest - 1) {
    Reg reg = FirstOf(rest);
    if (IsNeededAfter(held_[reg], position_)) {
      bool has_refuge = (ClassOf(held_[reg]) & ~(clobbers | sources | occupied_)) != 0;
      Displace(reg, has_refuge && IsWorthKeeping(held_[reg]) ? clobbers | sources : allocatable_);
    } else {
      Release(reg);
    }
  }
  EmitParallelMove(func_, machine_, moves, allocatable_ & ~(sources | occupied_ | SetOf(regs)), code_);
  for (size_t index = 0; index < regs.size(); ++index) ReleaseIfDead(args[index]);
}

void Allocator::AllocateCall(ValueId id) {
  const Value& call = func_[id];
  SmallVector<Reg, 16> regs = ArgumentRegisters(machine_, func_.signatures[call.signature()]);
  Inst inst{.kind = Inst::Kind::kOp, .value = id};
  if (call.op == Op::CallIndirect) {
    RegSet unused = ClassOf(call.args[0]) & ~SetOf(regs);
    Reg current = values_[call.args[0]].reg;
    inst.args[0] = (unused & SetOf(current)) != 0 ? current : FirstOf(unused);
    regs.push_back(inst.args[0]);
    std::rotate(regs.begin(), regs.end() - 1, regs.end());
  }
  RegSet clobbers = call.op == Op::Syscall
                        ? SetOf(machine_.syscall_clobbers) | SetOf(machine_.syscall_results)
                        : unit_.ClobbersOf(call);
  PassArguments(call.args, regs, clobbers);
  code_.insts.push_back(inst);
  if ((call.flags & kNoSafePoint) == 0) RecordSafePoint(id);
}

void Allocator::RecordSafePoint(ValueId call) {
  if (!std::exchange(has_live_in_pointers_, true)) {
    liveness_.ForEachLiveInPointer(block_, [&](ValueId id) { pointers_.push_back(id); });
  }
  std::erase_if(pointers_, [&](ValueId id) { return !IsNeededAfter(id, position_); });
  code_.calls.push_back({call, {Count(code_.pointers), Count(code_.pointers) + Count(pointers_)}});
  code_.pointers.insert(code_.pointers.end(), pointers_.begin(), pointers_.end());
}

size_t Allocator::DefineArrivals(std::span<const ValueId> rest, const Signature& signature, Op op) {
  size_t count = 0;
  for (; count < rest.size() && func_[rest[count]].op == op; ++count) {
    const Part& part = (op == Op::Arg ? signature.params : signature.results)[func_[rest[count]].aux];
    Reg reg = machine_.RegisterOf(part, signature.convention, op == Op::Result);
    code_.insts.push_back({.kind = Inst::Kind::kDefine, .result = reg, .value = rest[count]});
    Define(rest[count], reg);
  }
  return count;
}

void Allocator::AllocateEnding(BlockId id) {
  const Block& block = func_[id];
  Inst& ending = code_.blocks[id].ending;
  switch (block.kind) {
    case BlockKind::kPlain:
    case BlockKind::kExit:
    case BlockKind::kRecover: return;
    case BlockKind::kReturn:
      return PassArguments(block.controls, ResultRegisters(machine_, func_.signature), 0);
    case BlockKind::kResume:
    case BlockKind::kCallOn: {
      // The third control, if there is one, is the callee's argument.
      const Reg regs[] = {machine_.int_args[1], machine_.int_args[2], machine_.int_args[0]};
      std::ranges::copy(regs, ending.args);
      return PassArguments(block.controls, std::span(regs).first(block.controls.size() - 1), 0);
    }
    case BlockKind::kSwitch: {
      // The table's address may need a register of its own, where it cannot be a constant.
      int temps = func_.target->position_independent ? 2 : 1;
      PlaceOperands(block.controls, TakesOneWord(ClassOf(block.controls[0]), temps), ending);
      break;
    }
    default: PlaceOperands(block.controls, machine_.Of(block.kind), ending);
  }
  for (ValueId control : block.controls) ReleaseIfDead(control);
}

}  // namespace goral::backend
