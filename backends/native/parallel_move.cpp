#include "backends/native/parallel_move.h"

#include <algorithm>

namespace goral::backend {
namespace {

using namespace ssa;

class Sequencer {
 public:
  Sequencer(const Func& func, const Machine& machine, RegSet spare, Code& code)
      : func_(func), machine_(machine), spare_(spare), code_(code) {}

  void Run(std::span<Move> moves) {
    SmallVector<Move, 16> constants;
    size_t pending = 0;
    for (const Move& move : moves) {
      if (move.recompute) {
        constants.push_back(move);
      } else if (Source(move) != Destination(move)) {
        moves[pending++] = move;
      }
    }
    for (moves = moves.first(pending); !moves.empty();) {
      size_t before = moves.size();
      moves = EmitUnblocked(moves);
      if (moves.size() == before) BreakCycle(moves);
    }
    // A register that is about to get a constant can first carry those that go to memory.
    for (const Move& move : constants) spare_ |= SetOf(move.to);
    for (const Move& move : constants) {
      if (move.to == kNoReg) StoreConstant(move);
    }
    for (const Move& move : constants) {
      if (move.to != kNoReg) code_.insts.push_back(Recompute(func_, move.from_value, move.to));
    }
  }

 private:
  // Registers and slots in one numbering.
  int64_t Location(Reg reg, ValueId id) const {
    return reg != kNoReg ? reg : int64_t{kRegCount} + code_.spills[id].slot;
  }
  int64_t Source(const Move& move) const { return Location(move.from, move.from_value); }
  int64_t Destination(const Move& move) const { return Location(move.to, move.to_value); }

  Reg Scratch(bool is_float) const {
    Reg reg = FirstOf(spare_ & ClassSet(is_float));
    return reg != kNoReg ? reg : machine_.shuffle;
  }

  std::span<Move> EmitUnblocked(std::span<Move> moves) {
    for (size_t at = 0; at < moves.size();) {
      int64_t destination = Destination(moves[at]);
      if (std::ranges::any_of(moves, [&](const Move& other) { return Source(other) == destination; })) {
        ++at;
        continue;
      }
      Emit(moves[at]);
      moves[at] = moves.back();
      moves = moves.first(moves.size() - 1);
    }
    return moves;
  }

  // Only disjoint cycles are left. A move from slot to slot needs the scratch register, so if there is one,
  // the value that is set aside goes to memory.
  void BreakCycle(std::span<Move> moves) {
    auto from_register = std::ranges::find_if(moves, [](const Move& move) { return move.from != kNoReg; });
    Move& move = from_register != moves.end() ? *from_register : moves[0];
    Move aside = {kNoReg, move.from, false, ValueId::kNone, move.from_value};
    if (std::ranges::none_of(moves,
                             [](const Move& other) { return other.from == kNoReg && other.to == kNoReg; })) {
      aside.to = Scratch(IsFloatReg(move.from));
    } else if (code_.spills[ValueId::kNone].slot == Spill::kNoSlot) {
      code_.spills[ValueId::kNone].slot = code_.spill_units;
      code_.spill_units += 2;
    }
    Emit(aside);
    move.from = aside.to;
    move.from_value = ValueId::kNone;
  }

  void Emit(const Move& move) {
    Reg from = move.from;
    if (from == kNoReg) {
      bool is_float = NeedsFloatReg(func_[move.from_value].ty) || NeedsFloatReg(func_[move.to_value].ty);
      from = move.to != kNoReg ? move.to : Scratch(is_float);
      code_.insts.push_back(Inst::Load(from, move.from_value));
    }
    if (move.to == kNoReg) {
      code_.insts.push_back(Inst::Store(move.to_value, from));
    } else if (move.to != from) {
      code_.insts.push_back(Inst::Move(move.to, from));
    }
  }

  void StoreConstant(const Move& move) {
    const Value& value = func_[move.from_value];
    if (value.op == Op::Register)
      return code_.insts.push_back(Inst::Store(move.to_value, static_cast<Reg>(value.aux)));
    bool is_float = NeedsFloatReg(value.ty);
    Reg reg = Scratch(is_float);
    bool borrows = IsFloatReg(reg) != is_float;
    if (borrows) {
      reg = FirstOf(SetOf(machine_.allocate));
      code_.insts.push_back(Inst::Move(machine_.shuffle, reg));
    }
    code_.insts.push_back(Recompute(func_, move.from_value, reg));
    code_.insts.push_back(Inst::Store(move.to_value, reg));
    if (borrows) code_.insts.push_back(Inst::Move(reg, machine_.shuffle));
  }

  const Func& func_;
  const Machine& machine_;
  RegSet spare_;
  Code& code_;
};

}  // namespace

void EmitParallelMove(const Func& func, const Machine& machine, std::span<Move> moves, RegSet spare,
                      Code& code) {
  Sequencer(func, machine, spare, code).Run(moves);
}

Inst Recompute(const Func& func, ValueId id, Reg to) {
  const Value& value = func[id];
  if (value.op == Op::Register) return Inst::Move(to, static_cast<Reg>(value.aux));
  Inst inst{.kind = Inst::Kind::kRecompute, .result = to, .value = id};
  for (size_t index = 0; index < value.args.size(); ++index)
    inst.args[index] = static_cast<Reg>(func[value.args[index]].aux);
  return inst;
}

}  // namespace goral::backend
