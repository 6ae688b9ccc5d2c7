#include "backends/native/arguments.h"

#include <algorithm>

namespace goral::backend {
namespace {

using namespace ssa;
using Place = ShownArgument::Place;
using Mask = uint32_t;  // A bit for each argument that has a spill slot.

struct Saved {
  ValueId value;
  uint32_t slot;
};

// What the instructions leave of the mask. `at_call` sees it on the way.
Mask Through(const Unit& unit, const Code& code, Range insts, std::span<const Saved> saved, Mask mask,
             auto at_call) {
  for (const Inst& inst : Slice(code.insts, insts)) {
    if (inst.kind == Inst::Kind::kMove || inst.kind == Inst::Kind::kLoad ||
        inst.kind == Inst::Kind::kRecompute)
      continue;
    if (inst.kind == Inst::Kind::kOp && IsCall(unit.func[inst.value].op)) at_call(inst.value, mask);
    Spill spill = code.spills[inst.value];
    if (inst.kind != Inst::Kind::kStore && spill.at_definition == (inst.kind == Inst::Kind::kSave)) continue;
    for (size_t index = 0; index < saved.size(); ++index) {
      if (saved[index].slot != spill.slot) continue;
      mask = saved[index].value == inst.value ? mask | 1U << index : mask & ~(1U << index);
    }
  }
  return mask;
}

// A slot counts if every path has filled it, and none has used it for another value since.
void FindSaved(const Unit& unit, const BlockOrder& order, const Code& code, std::span<const Saved> saved,
               Frame& frame) {
  const Func& func = unit.func;
  frame.lost_arguments.resize(func.values.size());
  Store<BlockId, Mask> at_start(func.blocks.size(), ~Mask{0});
  at_start[BlockId::kEntry] = 0;
  auto at_call = [&](ValueId call, Mask mask) {
    frame.lost_arguments[call] = ~mask & ((1U << saved.size()) - 1);
  };
  for (bool again = true; std::exchange(again, false);) {
    for (BlockId id : order.blocks()) {
      Mask at_end = Through(unit, code, code.blocks[id].insts, saved, at_start[id], at_call);
      for (uint32_t edge = code.blocks[id].first_edge; Edge succ : func[id].succs) {
        Range moves = code.edges[edge++].moves;
        Mask arriving = moves.empty() ? at_end : Through(unit, code, moves, saved, at_end, at_call);
        // After a recovery, any part of the body may have run.
        if (func[id].kind == BlockKind::kRecover && edge > code.blocks[id].first_edge + 1) arriving = 0;
        if ((at_start[succ.block] & ~arriving) == 0) continue;
        at_start[succ.block] &= arriving;
        again |= order.IsBackEdge(id, succ.block);
      }
    }
  }
}

}  // namespace

void LocateArguments(const Unit& unit, const BlockOrder& order, const Code& code, Frame& frame,
                     FrameInfo& info) {
  const Func& func = unit.func;
  if (func.shown_arguments.empty()) return;
  int word = func.target->word_size;
  SmallVector<Saved, 16> saved;
  auto spilled = [&](Place place, int32_t number) {
    for (ValueId id : func[BlockId::kEntry].values) {
      if (func[id].op != Op::Arg) continue;
      const Part& part = func.signature.params[func[id].aux];
      if (part.place == (place == Place::kFloatRegister ? Part::Place::kFloatReg : Part::Place::kIntReg) &&
          part.at == number && code.spills[id].slot != Spill::kNoSlot)
        return id;
    }
    return ValueId::kNone;
  };
  info.arguments.reserve(func.shown_arguments.size());
  for (ShownArgument shown : func.shown_arguments) {
    bool is_float = shown.place == Place::kFloatRegister;
    if (shown.place == Place::kSlot) {
      auto slot = static_cast<SlotId>(shown.slot);
      shown.place = frame.used.Contains(slot) ? Place::kFrame : Place::kLost;
      shown.at += static_cast<int32_t>(frame.slot_offsets[slot]);
    } else if (is_float || shown.place == Place::kRegister) {
      ValueId id =
          code.calls.empty() && unit.leaf_clobbers.empty() ? ValueId::kNone : spilled(shown.place, shown.at);
      if (is_float && shown.size < 8 && !unit.machine.dwarf_plain_floats) id = ValueId::kNone;
      shown.place = id != ValueId::kNone ? Place::kSpill : Place::kLost;
      if (id != ValueId::kNone) {
        saved.push_back({id, code.spills[id].slot});
        shown.at = static_cast<int32_t>(frame.OffsetOf(code.spills[id])) +
                   (func.target->big_endian && !is_float ? word - shown.size : 0);
      }
    }
    shown.slot = 0;
    info.arguments.push_back(shown);
  }
  if (!saved.empty()) FindSaved(unit, order, code, saved, frame);
}

}  // namespace goral::backend
