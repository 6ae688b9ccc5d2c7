// Decides where each lowered value is kept: on the operand stack, in a local, or nowhere.
#pragma once

#include "backends/common/block_order.h"
#include "backends/common/unit.h"
#include "backends/wasm/convention.h"

namespace goral::backend::wasm {

inline constexpr uint32_t kNoLocal = UINT32_MAX;

struct Locals {
  struct Local {
    ssa::Ty ty;  // i32 stands for the narrower integers too. Pointers have locals of their own.
    uint32_t index = 0;
  };
  struct Call {
    ssa::ValueId value;
    std::vector<ssa::ValueId> live;  // What is needed after it.
  };

  // The first few are the function's own parameters, after the stack pointer.
  std::vector<Local> locals;
  uint32_t params = 0;
  // By value, an index into `locals`. A scalar without one is computed where it is used.
  Store<ssa::ValueId, uint32_t> of;
  std::vector<Call> calls;  // The safe points, in the order of the blocks.
};

// Values that are never live together share a local, and a phi shares one with its inputs where it can.
// Local::index is left for the caller to fill in.
Locals AssignLocals(const Unit& unit, const BlockOrder& order);

// The parts of a signature that are wasm parameters or results.
constexpr bool IsOperand(const ssa::Part& part) {
  return part.place == ssa::Part::Place::kIntReg || part.place == ssa::Part::Place::kFloatReg;
}

}  // namespace goral::backend::wasm
