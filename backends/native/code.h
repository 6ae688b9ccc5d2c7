// A function after register allocation: instructions over registers and spill slots.
#pragma once

#include "backends/native/machine.h"

namespace goral::backend {

struct Inst {
  enum class Kind : uint8_t {
    kOp,         // `value`, a machine op, call or other builtin, with these registers.
    kRecompute,  // The same for a cheap value. It may lie between flags and their user.
    kDefine,     // No code: `value` has arrived in `result`.
    kMove,       // result = args[0]
    kSave,       // Stores args[0] in the slot of `value`, unless that is filled where the value is defined.
    kStore,      // Stores args[0] in the slot of `value`.
    kLoad,       // Loads `result` from the slot of `value`.
  };
  Kind kind;
  Reg result = kNoReg;
  Reg args[kMaxArgs] = {kNoReg, kNoReg, kNoReg, kNoReg};
  Reg temps[kMaxTemps] = {kNoReg, kNoReg};
  ssa::ValueId value{};

  static Inst Move(Reg to, Reg from) { return {.kind = Kind::kMove, .result = to, .args = {from}}; }
  static Inst Load(Reg to, ssa::ValueId id) { return {.kind = Kind::kLoad, .result = to, .value = id}; }
  static Inst Store(ssa::ValueId id, Reg from, Kind kind = Kind::kStore) {
    return {.kind = kind, .args = {from}, .value = id};
  }
};

// Indices into one of Code's lists.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;
  bool empty() const { return begin == end; }
};

template <typename T>
std::span<const T> Slice(const std::vector<T>& items, Range range) {
  return std::span(items).subspan(range.begin, range.end - range.begin);
}

template <typename T>
uint32_t Count(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

// Where a value lies while it is in no register.
struct Spill {
  static constexpr uint32_t kNoSlot = UINT32_MAX;
  uint32_t slot = kNoSlot;  // In units of kSpillUnit bytes.
  bool at_definition = false;
};
inline constexpr int kSpillUnit = 8;

struct Code {
  struct Block {
    Range insts;
    Inst ending{Inst::Kind::kOp};  // Only its registers count.
    uint32_t first_edge = 0;
  };
  struct Way {
    Range moves;
    RegSet spoilable = 0;  // After a branch: the registers that the other way does not need.
  };
  struct Call {
    ssa::ValueId value;
    Range pointers;  // What lives across it in spill slots.
  };

  std::vector<Inst> insts;
  Store<ssa::BlockId, Block> blocks;
  std::vector<Way> edges;   // To each successor.
  std::vector<Call> calls;  // The safe points.
  std::vector<ssa::ValueId> pointers;
  // The entry of ValueId::kNone is a slot in which cycles of moves are broken.
  Store<ssa::ValueId, Spill> spills;
  uint32_t spill_units = 0;
};

}  // namespace goral::backend
