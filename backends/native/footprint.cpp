#include "backends/native/footprint.h"

namespace goral::backend {

using namespace ssa;

namespace {

RegSet WrittenBy(const Unit& unit, const Inst& inst) {
  RegSet written = SetOf(inst.result) | SetOf(inst.temps);
  if (inst.kind != Inst::Kind::kOp && inst.kind != Inst::Kind::kRecompute) return written;
  const Value& value = unit.func[inst.value];
  if (IsCall(value.op)) return unit.ClobbersOf(value);
  return value.op >= Op::kFirstTarget ? written | unit.machine.Of(value.op).clobbers : written;
}

}  // namespace

Footprint FindFootprint(const Unit& unit, const Code& code, const Frame& frame) {
  if (unit.needs_stack || ChecksStack(unit, frame)) return {};
  const Func& func = unit.func;
  RegSet written = SetOf(ResultRegisters(unit.machine, func.signature));
  auto note = [&](Range insts) {
    for (const Inst& inst : Slice(code.insts, insts)) written |= WrittenBy(unit, inst);
  };
  for (const Code::Way& way : code.edges) note(way.moves);
  for (BlockId block : func.layout) {
    if (func[block].kind == BlockKind::kExit) continue;
    note(code.blocks[block].insts);
    written |= SetOf(code.blocks[block].ending.temps);
    if (func[block].kind >= BlockKind::kFirstTarget) written |= unit.machine.Of(func[block].kind).clobbers;
  }
  return {written != ~RegSet{0}, frame.size + unit.leaf_stack, written};
}

}  // namespace goral::backend
