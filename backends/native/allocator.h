// The register allocator. What is odd about it: there are no live intervals, no graph and no second try. It
// walks the blocks once, in order, and decides each instruction on the spot from what the registers hold just
// then.
//
// That works because no register survives a safe point. Calls already cut most values' lives into short
// pieces, so little is left for a global method to win, and one walk keeps a build fast. It follows that:
//
// - A value has no home. It is in at most one register, and in different ones at different places. Being SSA,
//   it never changes, so its slot stays right once written: a register is "dirty" only until then.
// - When registers run out, the value needed last goes, as in Belady's cache. Evicting a clean value costs no
//   store, and a cheap one (a constant, an address) not even a load, so their distances are weighted.
// - The walk cannot see ahead, so a pass backwards first leaves hints: the register that a call, a return or
//   a fixed operand will want, or the phi or in-place result (the "heir") whose register a value should
//   share.
// - A call of a leaf destroys only the registers of its footprint, which values that live across it avoid.
// - Where paths meet, the predecessor that runs most often decides what the registers hold, and the others
//   get moves on their edges. Those are listed only at the end, since a back edge's source comes after its
//   target.
// - A loop's header has no such predecessor, for the path that matters is still to come. So it is filled by
//   choice, with what the loop uses soonest, and loads and stores happen before the loop instead of in it.
// - A store is first put where the register is lost. If a value's stores together would run more often than
//   its definition, they are all dropped for one there. That is known only afterwards: see Inst::Kind::kSave.
// - Slots are numbered last, so that only values that ever reached memory get one, and can share.
//
// The collector sees no registers: RecordSafePoint lists the slots of the pointers that live across each
// other call. check_allocation.cpp confirms all this without trusting any of it.
//
// allocator.cpp handles instructions, allocator_edges.cpp the ends of blocks, allocator_leaves.cpp calls
// of leaves, and spill_slots.cpp memory.
#pragma once

#include "backends/common/liveness.h"
#include "backends/native/code.h"
#include "backends/native/parallel_move.h"

namespace goral::backend {

class Allocator {
 public:
  Allocator(const Unit& unit, const BlockOrder& order, Liveness& liveness);

  Code Run();

 private:
  using ValueId = ssa::ValueId;
  using BlockId = ssa::BlockId;

  struct ValueState {
    Reg reg = kNoReg;
    float heir_frequency = 0;  // Of the edge on which it enters `heir`, if that is a phi.
    Reg hint = kNoReg;         // Where a later instruction wants it.
    bool in_memory = false;    // Somewhere it is read from or written to a slot.
    ValueId heir{};            // A phi or in-place result that would like to have its register.
    uint32_t last_use = 0;     // In the blocks so far. For a cheap value, in the whole function.
    uint32_t pinned_to = 0;    // A cheap value that a loop keeps in a register: the loop's end.
    uint32_t horizon = 0;      // Where leaves are called: no use comes after this position.
    float save_cost = 0;
  };
  using Holding = Code::Holding;
  struct BlockState {
    Range entry;  // In holdings_; only where paths meet.
    Range exit;
  };
  struct EdgeMoves {
    uint32_t edge;
    Range moves;
    RegSet spare;
  };
  // A call that is not cold, in a function that calls leaves.
  struct Threat {
    uint32_t position;
    float frequency;
    RegSet clobbers;
  };
  struct Candidate {
    ValueId value;
    uint32_t urgency;  // Lower is sooner.
  };

  // The registers.
  RegSet ClassOf(ValueId id) const { return allocatable_ & ClassSet(NeedsFloatReg(func_[id].ty)); }
  bool IsNeededAfter(ValueId id, uint32_t position) const;
  void Assign(ValueId id, Reg reg, bool dirty);
  void Release(Reg reg);
  void ReleaseIfDead(ValueId id);
  void NoteSave(ValueId id, float frequency);
  void Save(Reg reg);
  void Displace(Reg reg, RegSet avoid);
  Reg Preference(ValueId id) const;
  Reg FindFree(RegSet allowed, ValueId for_value) const;
  Reg Take(RegSet allowed, ValueId for_value, Reg second_choice = kNoReg);
  void CopyTo(Reg reg, ValueId id);
  Reg Use(ValueId id, RegSet allowed);
  void Define(ValueId id, Reg reg);

  // Calls of leaves.
  void FindThreats();
  std::span<const Threat> NextThreats() const;
  RegSet Threatened(ValueId id) const;
  bool IsWorthKeeping(ValueId id);
  void Shelter(ValueId id);

  // Instructions.
  void FindHints();
  void HintOp(ValueId id);
  void AllocateBlock(BlockId id);
  size_t AllocateValue(std::span<const ValueId> rest);
  RegSet PlaceFixedArgs(std::span<const ValueId> args, const Constraints& constraints, Inst& inst);
  RegSet PlaceOperands(std::span<const ValueId> args, const Constraints& constraints, Inst& inst);
  Reg PlaceInPlace(ValueId id, const Constraints& constraints, RegSet locked, Inst& inst);
  void AllocateOp(ValueId id, ValueId result);
  void AllocateConversion(ValueId id);
  void PassArguments(std::span<const ValueId> args, std::span<const Reg> regs, RegSet clobbers);
  void AllocateCall(ValueId id);
  void RecordSafePoint(ValueId call);
  size_t DefineArrivals(std::span<const ValueId> rest, const ssa::Signature& signature, ssa::Op op);
  void AllocateEnding(BlockId id);

  // The ends of blocks.
  Range Snapshot();
  void Restore(Range state);
  void EnterBlock(BlockId id);
  ssa::Edge PrimaryPredecessor(BlockId id) const;
  void DropDisputedValues(BlockId id);
  void PlacePhis(BlockId id, std::span<const Reg> arrivals);
  void EnterLoop(BlockId id, std::span<const Reg> arrivals);
  bool ComesBackInRegister(ValueId phi) const;
  void ListLoopConstants(const BlockOrder::LoopInfo& loop, bool is_float, std::vector<Candidate>& constants);
  void ListLoopCandidates(BlockId header, bool is_float, std::vector<Candidate>& chosen);
  Move MoveOf(ValueId id, Reg to, ValueId to_value);
  RegSet NeededOn(ssa::Edge edge) const;
  void ListEdgeMoves(BlockId from, size_t succ);
  void EmitEdgeMoves();

  void AssignSpillSlots();

  const Unit& unit_;
  const ssa::Func& func_;
  const Machine& machine_;
  const BlockOrder& order_;
  Liveness& liveness_;
  RegSet allocatable_;
  Code code_;
  Store<ValueId, ValueState> values_;
  Store<BlockId, BlockState> blocks_;
  Store<ssa::LoopId, RegSet> loop_registers_;  // What a loop's header holds, and so its back edges need.
  std::vector<Holding> holdings_;
  std::vector<Move> moves_;
  std::vector<EdgeMoves> edge_moves_;
  std::vector<Threat> threats_;  // By position.

  BlockId block_{};
  uint32_t position_ = 0;
  ValueId held_[kRegCount] = {};
  RegSet occupied_ = 0;
  RegSet dirty_ = 0;
  std::vector<ValueId> pointers_;  // Those that may be live here.
  bool has_live_in_pointers_ = false;
};

}  // namespace goral::backend
