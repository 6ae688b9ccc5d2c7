// One function on its way through a back end, and the passes that every back end has.
#pragma once

#include <array>
#include <map>

#include "backends/common/machine.h"
#include "middle/ssa/symbol.h"
#include "support/function_ref.h"

namespace goral::backend {

// What one of the values of Func::tracking was before lowering.
struct Origin {
  enum class Kind : uint8_t { kUnknown, kComputed, kArgument, kConstant, kSlot };
  Kind kind = Kind::kUnknown;
  ssa::ValueId value{};
  ssa::Part part;  // Of a computed value, only the type.
  ssa::SlotId slot{};
  int64_t number = 0;  // The constant, or the offset in the slot.
};

// In Value::flags of a call: the callee cannot grow the stack or reach the collector.
inline constexpr uint8_t kNoSafePoint = 64;
// Besides, its footprint is known.
inline constexpr uint8_t kCallsLeaf = 32;
// In those of a machine op: what the flags hold after it has a later user.
inline constexpr uint8_t kFlagsStay = 128;

struct Unit {
  ssa::Func& func;
  const Machine& machine;
  // Two slots without a layout stand for the caller's SP and for this function's.
  ssa::SlotId incoming{};
  ssa::SlotId outgoing{};
  // Blocks of parameters and results that are used where the caller has them, with their offsets in
  // `incoming`.
  std::map<ssa::SlotId, int64_t> in_caller;
  int64_t outgoing_size = 0;
  ssa::ValueId first_of_rules{};  // Values from here on were made by the target's rules.
  bool verify = false;            // Run the checkers.
  bool needs_frame = false;       // It calls, or reads its return address.
  bool needs_stack = false;       // It calls something other than a panic helper or a leaf.
  bool calls_assembly = false;
  const FunctionRef<ssa::Footprint(Name callee)>* footprint_of = nullptr;
  std::map<uint32_t, RegSet> leaf_clobbers;  // By the symbol of each leaf that it calls.
  uint32_t leaf_stack = 0;                   // The most bytes that one of those takes.

  // Only if variables are tracked.
  std::vector<Origin> origins;
  Store<ssa::ValueId, uint32_t> origin_of;
  Store<ssa::ValueId, std::array<ssa::ValueId, 2>> halves;  // Of what was split, in the order of memory.

  RegSet ClobbersOf(const ssa::Value& call) const {
    return (call.flags & kCallsLeaf) != 0 ? leaf_clobbers.at(call.sym) : ~RegSet{0};
  }
  ssa::ValueId HalfOf(ssa::ValueId id, int half) const {
    return Index(id) < halves.size() ? halves[id][half] : ssa::ValueId::kNone;
  }
};

constexpr bool IsCall(ssa::Op op) { return op == ssa::Op::Call || op == ssa::Op::CallIndirect; }
inline bool LosesRegisters(const ssa::Value& value) {
  return IsCall(value.op) && (value.flags & kCallsLeaf) == 0;
}

// The register of each argument of an expanded call, but for the code of an indirect one and for mem.
SmallVector<Reg, 16> ArgumentRegisters(const Machine& machine, const ssa::Signature& signature);
// Likewise for the controls of a return.
SmallVector<Reg, 16> ResultRegisters(const Machine& machine, const ssa::Signature& signature);

// The slots of parameters and results that need no copy in the function's own frame.
std::map<ssa::SlotId, int64_t> ChooseCallerSlots(const ssa::Func& func);

// Spells out what no rule lowers: checks become branches, Move and Zero become loads, stores or calls, and
// whatever is passed on the stack is stored and loaded.
//
// Ensures: Args lead the entry block and Results follow their producer at once, each at most once. Calls and
//          returns have only the operands that travel in registers. From here on the order of values alone
//          orders memory accesses, and memory arguments mean nothing.
void Expand(Unit& unit);

// Turns into calls of the runtime what the machine cannot do: all work on floats if it has none, and long
// divisions and conversions if its words have 32 bits.
void CallRoutines(Unit& unit);

// Where words have 32 bits, splits each i64 into two, in signatures too.
//
// Ensures: the only values of type i64 are the constant counts of shifts. Other counts are words.
void SplitLongWords(Unit& unit);

// Moves what only one way out of a branch needs to the start of that way.
//
// Assumes: nothing beyond the Go spec. A value never passes a call, where its arguments would have to be
//          saved and a pointer among them to be valid, nor enters a loop.
// Cost:    linear in values.
void SinkValues(Unit& unit);

// Likewise after lowering, for addresses that the accesses beside them have made part of themselves. Only in
// loops is that worth a second pass.
//
// Assumes: a target's op that makes a pointer from a number reads memory, as IntToPtr does, and so stays.
void SinkAddresses(Unit& unit);

// Guesses that an integer is seldom negative or equal to a constant other than 0, that a pointer is seldom
// nil, and that text is mostly ASCII.
void GuessLeanings(Unit& unit);

// Applies the target's rules, to users before their arguments.
void Lower(Unit& unit);

}  // namespace goral::backend
