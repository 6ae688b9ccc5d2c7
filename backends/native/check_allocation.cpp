// The checker of the register allocator and of the stack maps' pointers.
#include "backends/native/check_allocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/common/holdings.h"
#include "middle/ssa/text.h"

namespace goral::backend {
namespace {

using namespace ssa;

// The places are the registers, and then the words of the frame.
class AllocationChecker {
 public:
  AllocationChecker(const Unit& unit, const Liveness& liveness, const Code& code, const Frame& frame,
                    const FrameInfo& info)
      : unit_(unit),
        func_(unit.func),
        machine_(unit.machine),
        liveness_(liveness),
        code_(code),
        frame_(frame),
        info_(info),
        allocatable_(SetOf(machine_.allocate)),
        positions_(func_.values.size()) {}

  std::string Run(const BlockOrder& order) {
    for (uint32_t index = 0; index < func_.values.size(); ++index) {
      const Value& value = func_[ValueId{index}];
      if (value.op == Op::Register && value.aux != kNoReg) fixed_.try_emplace(value.aux, ValueId{index});
    }
    for (BlockId block : order.blocks()) {
      for (uint32_t position = 0; ValueId id : func_[block].values) positions_[id] = position++;
    }
    FollowHoldings(
        func_, order, AtEntry(), [&](BlockId block, Holdings& held) { ThroughBlock(block, held); },
        [&](BlockId block, size_t succ, Holdings& held) { AlongEdge(block, succ, held); });
    return fault_;
  }

 private:
  void Require(bool holds, std::string_view what, ValueId id) {
    if (!holds && fault_.empty())
      fault_ =
          fmt::format("in b{}, after v{}: `{}` {}", Index(block_), Index(last_), ToText(func_, id), what);
  }

  // A register that is never allocated may have several values, of which the first stands for all.
  ValueId NameOf(ValueId id) const {
    auto found = func_[id].op == Op::Register ? fixed_.find(func_[id].aux) : fixed_.end();
    return found != fixed_.end() ? found->second : id;
  }

  Holdings AtEntry() const {
    Holdings held;
    for (auto [reg, value] : fixed_) held.Put(reg, value);
    return held;
  }

  Home SlotOf(ValueId id) {
    Require(code_.spills[id].slot < code_.spill_units, "has no slot", id);
    return kRegCount + frame_.OffsetOf(code_.spills[id]) / func_.target->word_size;
  }

  void RequireIn(const Holdings& held, Reg reg, ValueId id) {
    if (reg == kNoReg) return Require(func_[id].op == Op::Register, "has no register", id);
    Require(held.Has(reg, NameOf(id)), "is not in the register where it is expected", id);
  }

  void RequireIn(const Holdings& held, std::span<const Reg> regs, const ValueId* ids) {
    for (Reg reg : regs) RequireIn(held, reg, *ids++);
  }

  void LoseRegisters(Holdings& held, RegSet regs) const {
    regs |= SetOf(machine_.shuffle);
    held.LoseIf([&](Home place, ValueId) { return place < kRegCount && (regs >> place & 1) != 0; });
  }

  void Save(Holdings& held, ValueId id, Reg from) {
    Home slot = SlotOf(id);
    held.Copy(slot, from);
    if (func_[id].ty == Ty::kV128) held.Lose(slot + kSpillUnit / func_.target->word_size);
  }

  void ThroughBlock(BlockId id, Holdings& held) {
    const Block& block = func_[block_ = id];
    last_ = ValueId::kNone;
    CheckKeptAlive(held,
                   std::ranges::count(block.values, Op::Phi, [&](ValueId value) { return func_[value].op; }));
    for (const Inst& inst : Slice(code_.insts, code_.blocks[id].insts)) Execute(inst, held);
    const Inst& ending = code_.blocks[id].ending;
    if (block.kind == BlockKind::kReturn) {
      RequireIn(held, ResultRegisters(machine_, func_.signature), block.controls.data());
    } else if (block.kind >= BlockKind::kFirstTarget) {
      CheckOperands(held, machine_.Of(block.kind), block.controls, ending);
    } else if (block.kind != BlockKind::kExit) {
      size_t count =
          std::ranges::count_if(block.controls, [&](ValueId arg) { return IsScalar(func_[arg].ty); });
      RequireIn(held, std::span(ending.args).first(count), block.controls.data());
      LoseRegisters(held, SetOf(ending.temps));
    }
  }

  void AlongEdge(BlockId id, size_t succ, Holdings& held) {
    const Block& block = func_[id];
    if (block.kind == BlockKind::kRecover && succ == 1) held = AtEntry();
    const Code::Way* ways = &code_.edges[code_.blocks[id].first_edge];
    // The other way's moves may come before the branch.
    if (block.succs.size() == 2) {
      RegSet written = 0;
      for (const Inst& inst : Slice(code_.insts, ways[1 - succ].moves)) written |= SetOf(inst.result);
      LoseRegisters(held, written & ways[1 - succ].spoilable);
    }
    for (const Inst& inst : Slice(code_.insts, ways[succ].moves)) Execute(inst, held);
    held.PassToPhis(func_, block.succs[succ], [&](ValueId value) { return NameOf(value); });
  }

  void Execute(const Inst& inst, Holdings& held) {
    switch (inst.kind) {
      case Inst::Kind::kMove: return held.Copy(inst.result, inst.args[0]);
      case Inst::Kind::kLoad: return held.Copy(inst.result, SlotOf(inst.value));
      case Inst::Kind::kSave:
        if (code_.spills[inst.value].at_definition) return;
        [[fallthrough]];
      case Inst::Kind::kStore: return Save(held, inst.value, inst.args[0]);
      case Inst::Kind::kRecompute: return held.Put(inst.result, inst.value);
      case Inst::Kind::kOp: ExecuteOp(inst, held); break;
      case Inst::Kind::kDefine: Define(inst, held); break;
    }
    if (code_.spills[inst.value].at_definition) Save(held, inst.value, inst.result);
    last_ = inst.value;
    if (func_[last_].op != Op::Phi) CheckKeptAlive(held, positions_[last_] + 1);
  }

  // KeepAlive has no instruction, so it is checked with the one before it.
  void CheckKeptAlive(const Holdings& held, size_t position) {
    for (ValueId id : std::span(func_[block_].values).subspan(position)) {
      const Value& value = func_[id];
      if (value.op == Op::VarDef || liveness_.IsCheap(id)) continue;
      if (value.op != Op::KeepAlive) return;
      ValueId kept = value.args[0];
      Require(liveness_.IsCheap(kept) || held.HasAny([&](Home, ValueId other) { return other == kept; }),
              "is not kept alive", kept);
    }
  }

  void Define(const Inst& inst, Holdings& held) {
    const Value& value = func_[inst.value];
    if (value.op == Op::Phi) return RequireIn(held, inst.result, inst.value);
    if (value.op == Op::PtrToInt || value.op == Op::IntToPtr) RequireIn(held, inst.result, value.args[0]);
    held.Put(inst.result, inst.value);
  }

  void ExecuteOp(const Inst& inst, Holdings& held) {
    const Value& value = func_[inst.value];
    if (IsCall(value.op) || value.op == Op::Syscall) return ExecuteCall(inst, held);
    if (value.op < Op::kFirstTarget) return RequireIn(held, inst.args[0], value.args[0]);
    const Constraints& constraints = machine_.Of(value.op);
    CheckOperands(held, constraints, value.args, inst);
    if (constraints.result == 0) return;
    RegSet result = SetOf(inst.result);
    bool is_allowed = (result & constraints.result) != 0 &&
                      (!constraints.in_place || inst.result == inst.args[constraints.overwritten]) &&
                      (!constraints.early || constraints.in_place || (result & SetOf(inst.args)) == 0);
    Require(is_allowed, "has its result in a register that it does not allow", inst.value);
    held.Put(inst.result, inst.value);
  }

  void CheckOperands(Holdings& held, const Constraints& constraints, const Args& args, const Inst& inst) {
    bool is_swapped =
        constraints.commutative && inst.args[0] != kNoReg && !held.Has(inst.args[0], NameOf(args[0]));
    for (size_t index = 0; index < std::min(args.size(), kMaxArgs); ++index) {
      if (constraints.args[index] == 0) continue;
      ValueId arg = args[is_swapped && index < 2 ? 1 - index : index];
      RegSet reg = SetOf(inst.args[index]);
      RequireIn(held, inst.args[index], arg);
      Require(func_[arg].op == Op::Register || (reg & constraints.args[index] & ~SetOf(inst.temps)) != 0,
              "is in a register that its user does not allow", arg);
    }
    LoseRegisters(held, constraints.clobbers | SetOf(inst.temps));
  }

  void ExecuteCall(const Inst& inst, Holdings& held) {
    const Value& call = func_[inst.value];
    SmallVector<Reg, 16> regs = ArgumentRegisters(machine_, func_.signatures[call.signature()]);
    if (call.op == Op::CallIndirect) RequireIn(held, inst.args[0], call.args[0]);
    RequireIn(held, regs, call.args.data() + (call.op == Op::CallIndirect ? 1 : 0));
    LoseRegisters(held, call.op == Op::Syscall
                            ? SetOf(machine_.syscall_clobbers) | SetOf(machine_.syscall_results)
                            : allocatable_ & unit_.ClobbersOf(call));
    if ((call.flags & kNoSafePoint) != 0) return;
    const std::vector<uint32_t>& listed = info_.maps[frame_.maps[inst.value]].pointers;
    size_t confirmed = 0;
    Home previous = 0;
    held.LoseIf([&](Home place, ValueId id) {
      if (place < kRegCount) return false;
      bool is_pointer = func_[id].ty == Ty::kPtr;
      if (!std::ranges::binary_search(listed, place - kRegCount))
        return is_pointer || IsHiddenAddress(unit_, id);
      if (is_pointer && std::exchange(previous, place) != place) ++confirmed;
      return !is_pointer;
    });
    Require(confirmed == listed.size(), "has a stack map that lists a word without a pointer", inst.value);
  }

  const Unit& unit_;
  const Func& func_;
  const Machine& machine_;
  const Liveness& liveness_;
  const Code& code_;
  const Frame& frame_;
  const FrameInfo& info_;
  RegSet allocatable_;
  Store<ValueId, uint32_t> positions_;  // In the value's block.
  std::map<int64_t, ValueId> fixed_;    // By register.
  BlockId block_{};
  ValueId last_{};
  std::string fault_;
};

}  // namespace

std::string FindAllocationFault(const Unit& unit, const BlockOrder& order, const Liveness& liveness,
                                const Code& code, const Frame& frame, const FrameInfo& info) {
  return AllocationChecker(unit, liveness, code, frame, info).Run(order);
}

}  // namespace goral::backend
