// Orders a set of moves that must act as if they happened at once.
#pragma once

#include "backends/native/code.h"

namespace goral::backend {

// Without a register, the destination is the slot of `to_value`, and the source the slot of `from_value`.
struct Move {
  Reg to;
  Reg from;
  bool recompute;  // Instead of reading a source, compute the cheap `from_value`.
  ssa::ValueId to_value;
  ssa::ValueId from_value;
};

// Appends the instructions to code.insts, and uses up `moves`. `spare` registers hold nothing that matters.
// If a move writes a slot, the slots must have been assigned.
void EmitParallelMove(const ssa::Func& func, const Machine& machine, std::span<Move> moves, RegSet spare,
                      Code& code);

// Puts a cheap value in a register.
Inst Recompute(const ssa::Func& func, ssa::ValueId id, Reg to);

}  // namespace goral::backend
