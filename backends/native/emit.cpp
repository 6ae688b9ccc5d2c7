#include "backends/native/emit.h"

#include <algorithm>
#include <map>

#include "backends/native/dispatch.h"
#include "middle/ssa/runtime.h"

namespace goral::backend {
namespace {

using namespace ssa;

// gc promises assembly without a stack check more room than lies below our guard.
constexpr uint32_t kRoomForAssembly = 256;
constexpr uint32_t kNoWay = UINT32_MAX;

int Number(Reg reg) { return reg == kNoReg ? reg : reg % kClassSize; }

// A block's chunk has the block's number.
ChunkId ChunkOf(BlockId block) { return static_cast<ChunkId>(block); }

class Emitter {
 public:
  Emitter(const Unit& unit, const BlockOrder& order, const Code& code, const Frame& frame)
      : unit_(unit),
        func_(unit.func),
        machine_(unit.machine),
        hooks_(machine_.encoders->hooks),
        order_(order),
        code_(code),
        frame_(frame),
        word_size_(func_.target->word_size),
        entry_depth_(machine_.link == kNoReg ? word_size_ : 0),
        out_{Assembler(*func_.target)},
        a_(out_.body),
        tight_loops_(order.loop_count()),
        slots_(machine_, a_),
        leaves_trail_(!func_.tracking.empty()) {}

  Chunks Run(bool with_listing) {
    a_.listing = with_listing;
    out_.is_compact = func_.flags.compact;
    out_.chunks.reserve(func_.blocks.size() + 8);
    out_.chunks.resize(func_.blocks.size());
    out_.order.reserve(func_.blocks.size() + 8);
    out_.marks.reserve(code_.insts.size() / 2 + 8);
    if (leaves_trail_)
      out_.trail.reserve(func_.tracking.is_brief ? 32 : code_.insts.size() + 2 * func_.layout.size());
    FindTightLoops();
    ChunkId morestack = Prologue();
    std::vector<BlockId> blocks = order_.ForEmission();
    for (size_t at = 0; at < blocks.size(); ++at) {
      if (order_[blocks[at]].cold) EmitDistantStubs();
      if (at > 0) out_.chunks[ChunkOf(blocks[at])].aligned = StartsHotLoop(blocks[at], blocks[at - 1]);
      following_ = at + 1 < blocks.size() ? blocks[at + 1] : BlockId::kNone;
      EmitWithDispatch(blocks[at]);
    }
    EmitDistantStubs();
    if (morestack == ChunkId::kNone) NoteEntry(BlockId::kNone);
    if (morestack != ChunkId::kNone) {
      CallMorestack(morestack);
    } else if (func_[blocks.back()].kind == BlockKind::kExit) {
      // A return address must lie inside its function.
      hooks_.trap(a_);
    }
    Current().bytes.end = a_.size();
    return std::move(out_);
  }

 private:
  // The moves on an edge whose source has other successors.
  struct Stub {
    ChunkId chunk;
    BlockId from;
    uint32_t succ;
  };

  Chunk& Current() { return out_.chunks[current_]; }
  void Note(Mark::Kind kind, uint32_t datum = 0) { out_.marks.push_back({kind, current_, a_.size(), datum}); }
  // Of these marks, the last that is not dropped stands.
  void NotePrologue(bool ends) {
    if (!is_in_prologue_) return;
    Note(Mark::Kind::kBody);
    is_in_prologue_ = !ends;
    if (ends) EndBriefTrail();
  }
  // Its last address is where the next instruction starts.
  void EndBriefTrail() {
    if (!leaves_trail_ || !func_.tracking.is_brief) return;
    out_.trail.push_back({Step::Kind::kEntry, current_, a_.size() + 1, a_.size() + 1, Index(BlockId::kNone)});
    leaves_trail_ = false;
  }
  void SetLoc(LocId loc) {
    if (std::exchange(loc_, loc) != loc) Note(Mark::Kind::kLoc, Index(func_.tracking.OriginalOf(loc)));
  }
  void NoteStep(Step::Kind kind, uint32_t datum) {
    if (leaves_trail_) out_.trail.emplace_back() = {kind, current_, a_.size(), a_.size(), datum};
  }
  void NoteEntry(BlockId block) { NoteStep(Step::Kind::kEntry, Index(previous_ = block)); }
  void NoteSafePoint(ValueId call) {
    Note(Mark::Kind::kSafePoint, frame_.maps[call]);
    NoteLostArguments(call);
  }
  void NoteLostArguments(ValueId call) {
    if (frame_.lost_arguments.size() == 0) return;
    uint32_t lost = frame_.lost_arguments[call];
    if (std::exchange(lost_arguments_, lost) != lost) Note(Mark::Kind::kLostArguments, lost);
  }
  void SetDepth(uint32_t depth) {
    if (std::exchange(depth_, depth) != depth) Note(Mark::Kind::kDepth, depth);
  }

  // An empty chunk may be dropped with its marks, so each makes its own.
  void Start(ChunkId id, uint32_t depth) {
    if (current_ != ChunkId::kNone) Current().bytes.end = a_.size();
    if (current_ == ChunkId::kNone || Current().bytes.empty()) {
      loc_ = static_cast<LocId>(UINT32_MAX);
      depth_ = UINT32_MAX;
    }
    current_ = id;
    slots_.Withdraw();
    out_.order.push_back(id);
    Current().bytes.begin = a_.size();
    SetDepth(depth);
  }

  // What was to be marked after the filler now starts with the jump.
  Filler TakeFiller() {
    Filler filler = slots_.Take();
    for (auto mark = out_.marks.rbegin(); mark != out_.marks.rend() && mark->offset > a_.size(); ++mark)
      mark->offset = a_.size();
    // What it gives is there only once the jump has begun.
    for (auto step = out_.trail.rbegin(); step != out_.trail.rend() && step->end > a_.size(); ++step) {
      bool is_arrival =
          step->kind == Step::Kind::kInst && code_.insts[step->datum].kind == Inst::Kind::kDefine;
      step->begin =
          std::min(step->begin, a_.size() + (is_arrival || step->kind == Step::Kind::kEntry ? 1 : 0));
      step->end = a_.size() + 1;
    }
    return filler;
  }

  template <typename Emit>
  void WithSlotFilled(Emit emit_jump) {
    if (!slots_.CanFill()) return emit_jump();
    Filler filler = TakeFiller();
    uint32_t jump = a_.size();
    emit_jump();
    filler.PutInSlot(a_, jump);
  }

  void FillSlotOfChunk(RegSet tested) {
    if (!slots_.CanFill(tested)) return;
    Current().filler = static_cast<int32_t>(out_.fillers.size());
    out_.fillers.push_back(TakeFiller());
  }

  bool StartsHotLoop(BlockId block, BlockId previous) const {
    return machine_.loop_align != 0 && IsInTightLoop(block) && order_[previous].loop != order_[block].loop &&
           order_[block].aside == order_[order_[order_[block].loop].header].aside;
  }

  bool IsInTightLoop(BlockId block) const {
    return !order_[block].cold && tight_loops_.Contains(order_[block].loop);
  }

  static bool IsShort(const BlockOrder::LoopInfo& loop) {
    constexpr uint32_t kMostValues = 100;
    return loop.end - loop.start <= kMostValues;
  }

  void FindTightLoops() {
    for (uint32_t index = 1; index < order_.loop_count() && !func_.flags.compact; ++index) {
      auto loop = static_cast<LoopId>(index);
      if (order_[loop].innermost && !UsuallyCalls(order_[loop])) tight_loops_.Insert(loop);
    }
  }

  bool UsuallyCalls(const BlockOrder::LoopInfo& loop) const {
    auto blocks = std::span(order_.blocks()).subspan(loop.first_rank, loop.last_rank + 1 - loop.first_rank);
    return std::ranges::any_of(blocks, [&](BlockId block) {
      return 2 * order_[block].frequency >= order_[loop.header].frequency &&
             std::ranges::any_of(func_[block].values, [&](ValueId id) { return IsCall(func_[id].op); });
    });
  }

  // SP moves first, since a signal's frame may land on anything below it.
  void PushFrame(uint32_t size) {
    if (size == entry_depth_) return;
    hooks_.adjust_sp(a_, int64_t{entry_depth_} - size);
    if (machine_.link != kNoReg) {
      SetDepth(size | FrameInfo::kLinkUnsaved);
      hooks_.spill(a_, func_.target->word(), Number(machine_.link), size - word_size_);
    }
    SetDepth(size);
  }
  // In the delay slot of a return, SP moves only as the function is left.
  void PopFrame(uint32_t size, bool returns = false) {
    if (size == entry_depth_) return;
    if (machine_.link != kNoReg)
      hooks_.reload(a_, func_.target->word(), Number(machine_.link), size - word_size_);
    slots_.Offer(kNoReg, [&] { hooks_.adjust_sp(a_, size - entry_depth_); });
    if (!returns || !slots_.CanFill()) SetDepth(entry_depth_);
  }

  // Returns the chunk to which the stack check branches, if there is one.
  ChunkId Prologue() {
    ChunkId morestack = ChunkId::kNone;
    ChunkId push = out_.chunks.Add({});
    if (ChecksStack(unit_, frame_)) {
      morestack = out_.chunks.Add({});
      Start(out_.chunks.Add({.branch = Chunk::Branch::kStackCheck, .taken = morestack, .next = push}),
            entry_depth_);
      Current().operands.aux = frame_.size > kSmallFrame ? frame_.size : 0;
      if (unit_.calls_assembly) Current().operands.aux = frame_.size + kRoomForAssembly;
      SetLoc(LocId::kFunc);
    }
    Start(push, entry_depth_);
    SetLoc(LocId::kFunc);
    PushFrame(frame_.size);
    for (uint32_t offset : frame_.words_to_clear) hooks_.clear(a_, offset);
    NotePrologue(false);
    Current().next = ChunkOf(BlockId::kEntry);
    return morestack;
  }

  void CallMorestack(ChunkId id) {
    Start(id, entry_depth_);
    NoteEntry(BlockId::kNone);
    SetLoc(LocId::kFunc);
    PushFrame(MinFrameSize(machine_));
    hooks_.call(a_, SymbolOf(Helper::morestack).id());
    Note(Mark::Kind::kMorestack);
    PopFrame(MinFrameSize(machine_));
    Current().next = out_.order[0];
  }

  void EmitWithDispatch(BlockId id) {
    ChunkId chunk = ChunkOf(id);
    if (!out_.tables.empty()) {
      BlockId after = following_;
      for (BlockId next : RouteToNextCase(func_, order_, code_, id)) {
        following_ = next;
        following_copy_ = out_.chunks.Add({});
        EmitBlock(std::exchange(id, next), std::exchange(chunk, following_copy_));
      }
      following_ = after;
      following_copy_ = ChunkId::kNone;
    }
    EmitBlock(id, chunk);
  }

  ChunkId Target(BlockId from, size_t succ) const {
    BlockId to = func_[from].succs[succ].block;
    return to == following_ && following_copy_ != ChunkId::kNone ? following_copy_ : ChunkOf(to);
  }

  void EmitBlock(BlockId id, ChunkId chunk) {
    const Block& block = func_[id];
    Start(chunk, frame_.size);
    bool recovers = block.preds.size() == 1 && func_[block.preds[0].block].kind == BlockKind::kRecover &&
                    block.preds[0].index == 1;
    if (recovers) Note(Mark::Kind::kRecover);
    // After a switch, the predecessor may have several copies.
    bool continues = block.preds.empty() || (block.preds.size() == 1 && block.preds[0].block == previous_ &&
                                             !recovers && out_.tables.empty());
    if (!continues && is_in_prologue_) {
      is_in_prologue_ = false;
      if (func_.tracking.is_brief) NoteEntry(BlockId::kNone);
      leaves_trail_ &= !func_.tracking.is_brief;
    }
    if (!continues) NoteEntry(id);
    previous_ = id;
    a_.flags_live = false;
    Range insts = code_.blocks[id].insts;
    early_way_ = block.kind >= BlockKind::kFirstTarget ? ChooseEarlyWay(id) : kNoWay;
    if (early_way_ != kNoWay) {
      uint32_t test = insts.end - (ComparisonOf(id) != nullptr ? 1 : 0);
      EmitInsts({std::exchange(insts.begin, test), test});
      EmitInsts(MovesOf(id, early_way_));
    }
    // Padding costs every processor, and only some gain by it, so it is kept to where the gain is large. A
    // switch's code is long and its jump short.
    if (machine_.branch_boundary != 0 && IsInTightLoop(id) && IsShort(order_[order_[id].loop]) &&
        block.kind != BlockKind::kSwitch) {
      // A conditional branch may fuse with the instruction before it.
      uint32_t last = insts.end - (block.kind >= BlockKind::kFirstTarget && !insts.empty() ? 1 : 0);
      EmitInsts({std::exchange(insts.begin, last), last});
      ChunkId ending = out_.chunks.Add({.unbroken = true});
      Current().next = ending;
      Start(ending, frame_.size);
    }
    EmitInsts(insts);
    out_.chunks[chunk].loops = Current().loops = order_[id].loop != LoopId::kNone && !order_[id].cold;
    NotePrologue(block.kind != BlockKind::kPlain && block.kind != BlockKind::kRecover);
    a_.flags_live = false;
    if (block.kind != BlockKind::kPlain && block.kind != BlockKind::kExit) {
      if (block.loc != LocId::kFunc) SetLoc(block.loc);
      NoteStep(Step::Kind::kEnding, Index(id));
    }
    const Inst& ending = code_.blocks[id].ending;
    switch (block.kind) {
      case BlockKind::kPlain:
      case BlockKind::kRecover:
        EmitInsts(MovesOf(id, 0));
        Current().next = Target(id, 0);
        return FillSlotOfChunk(0);
      case BlockKind::kReturn: PopFrame(frame_.size, true); return WithSlotFilled([&] { hooks_.ret(a_); });
      case BlockKind::kExit: return;
      case BlockKind::kResume:
        hooks_.set_sp(a_, ending.args[0]);
        return hooks_.jump_indirect(a_, ending.args[1]);
      case BlockKind::kCallOn:
        hooks_.set_sp(a_, ending.args[0]);
        hooks_.call_indirect(a_, ending.args[1]);
        return hooks_.trap(a_);
      case BlockKind::kSwitch: return Switch(id);
      default: return Branch(id);
    }
  }

  const Code::Way& WayOf(BlockId from, size_t succ) const {
    return code_.edges[code_.blocks[from].first_edge + succ];
  }
  Range MovesOf(BlockId from, size_t succ) const { return WayOf(from, succ).moves; }

  // The block's last instruction, if that only sets flags.
  const Inst* ComparisonOf(BlockId id) const {
    Range insts = code_.blocks[id].insts;
    const Inst* last = insts.empty() ? nullptr : &code_.insts[insts.end - 1];
    return last != nullptr && last->kind == Inst::Kind::kOp && func_[last->value].ty == Ty::kFlags ? last
                                                                                                   : nullptr;
  }

  // A way out of a branch whose few moves can come before the test, where they need no jump of their own.
  uint32_t ChooseEarlyWay(BlockId id) const {
    constexpr uint32_t kMostMoves = 2;
    RegSet tested = machine_.Of(func_[id].kind).clobbers;
    if (const Inst* comparison = ComparisonOf(id))
      tested |= machine_.Of(func_[comparison->value].op).clobbers;
    for (const Inst* inst : {&code_.blocks[id].ending, ComparisonOf(id)}) {
      if (inst != nullptr) tested |= SetOf(inst->args) | SetOf(inst->temps) | SetOf(inst->result);
    }
    auto is_flags = [&](ValueId control) { return func_[control].ty == Ty::kFlags; };
    if (ComparisonOf(id) == nullptr && std::ranges::any_of(func_[id].controls, is_flags)) return kNoWay;
    for (uint32_t succ : {0, 1}) {
      const Code::Way& way = WayOf(id, succ);
      if (way.moves.empty() || way.moves.end - way.moves.begin > kMostMoves ||
          func_[id].succs[succ].block == following_ ||
          order_.EdgeFrequency(id, succ) < order_.EdgeFrequency(id, 1 - succ))
        continue;
      auto is_harmless = [&](const Inst& inst) {
        return (SetOf(inst.result) & way.spoilable & ~tested) != 0;
      };
      if (std::ranges::all_of(Slice(code_.insts, way.moves), is_harmless)) return succ;
    }
    return kNoWay;
  }

  ChunkId Destination(BlockId from, uint32_t succ, std::vector<Stub>& stubs) {
    if (MovesOf(from, succ).empty() || succ == early_way_) return Target(from, succ);
    stubs.push_back({out_.chunks.Add({}), from, succ});
    return stubs.back().chunk;
  }

  void EmitStub(const Stub& stub) {
    Start(stub.chunk, frame_.size);
    if (std::exchange(previous_, BlockId::kNone) != stub.from) NoteEntry(BlockId::kNone);
    EmitInsts(MovesOf(stub.from, stub.succ));
    Current().next = Target(stub.from, stub.succ);
    FillSlotOfChunk(0);
  }

  void EmitDistantStubs() {
    for (const Stub& stub : distant_stubs_) EmitStub(stub);
    distant_stubs_.clear();
  }

  void Switch(BlockId id) {
    const Block& block = func_[id];
    Range relocs{Count(a_.relocs)};
    const Inst& ending = code_.blocks[id].ending;
    hooks_.jump_table(a_, ending.args[0], ending.temps[0], ending.temps[1], func_.name.id());
    relocs.end = Count(a_.relocs);
    auto [known, is_new] = table_numbers_.emplace(id, out_.tables.size());
    if (!is_new) return out_.tables[known->second].relocs.push_back(relocs);
    JumpTable table{{relocs}};
    auto is_alike = [&](Edge a, Edge b) {
      return a.block == b.block && std::ranges::all_of(func_[a.block].values, [&](ValueId phi) {
               return func_[phi].op != Op::Phi || func_[phi].args[a.index] == func_[phi].args[b.index];
             });
    };
    size_t first_stub = distant_stubs_.size();
    for (uint32_t succ = 0; succ < block.succs.size(); ++succ) {
      auto shared =
          std::find_if(distant_stubs_.begin() + static_cast<ptrdiff_t>(first_stub), distant_stubs_.end(),
                       [&](const Stub& stub) { return is_alike(block.succs[stub.succ], block.succs[succ]); });
      table.targets.push_back(shared != distant_stubs_.end() ? shared->chunk
                                                             : Destination(id, succ, distant_stubs_));
    }
    out_.tables.push_back(std::move(table));
  }

  // A stub stands right after the branch if that saves a jump, or if it is the likelier way.
  void Branch(BlockId id) {
    const Block& block = func_[id];
    uint32_t likelier = order_.EdgeFrequency(id, 1) > order_.EdgeFrequency(id, 0) ? 1 : 0;
    std::vector<Stub> near;
    ChunkId targets[2];
    for (uint32_t succ : {0, 1}) {
      BlockId to = block.succs[succ].block;
      bool is_usual = order_.EdgeFrequency(id, succ) > order_.EdgeFrequency(id, 1 - succ);
      targets[succ] =
          Destination(id, succ, to == following_ || is_usual || order_[id].cold ? near : distant_stubs_);
    }
    FillSlotOfChunk(SetOf(code_.blocks[id].ending.args));
    Chunk& chunk = Current();
    chunk.branch = Chunk::Branch::kConditional;
    chunk.kind = static_cast<int>(Index(block.kind) - Index(BlockKind::kFirstTarget));
    chunk.operands = OperandsOf(code_.blocks[id].ending, block.aux);
    chunk.negate = likelier == 1;
    chunk.taken = targets[likelier];
    chunk.next = targets[1 - likelier];
    if (near.size() == 2 && block.succs[0].block == following_) std::swap(near[0], near[1]);
    for (const Stub& stub : near) EmitStub(stub);
  }

  static Operands OperandsOf(const Inst& inst, int64_t aux) {
    Operands operands{.result = Number(inst.result), .aux = aux};
    std::ranges::transform(inst.args, operands.args, Number);
    std::ranges::transform(inst.temps, operands.temps, Number);
    return operands;
  }

  void EmitInsts(Range range) {
    for (uint32_t index = range.begin; index < range.end; ++index) {
      const Inst& inst = code_.insts[index];
      if (is_in_prologue_ && inst.kind == Inst::Kind::kOp && func_[inst.value].loc != LocId::kFunc)
        NotePrologue(true);
      NoteStep(Step::Kind::kInst, index);
      switch (inst.kind) {
        case Inst::Kind::kOp:
          SetLoc(func_[inst.value].loc);
          a_.flags_live = (func_[inst.value].flags & kFlagsStay) != 0;
          EmitOp(inst);
          a_.flags_live |= func_[inst.value].ty == Ty::kFlags;
          [[fallthrough]];
        case Inst::Kind::kDefine:
          if (code_.spills[inst.value].at_definition) StoreValue(inst.value, inst.result);
          break;
        case Inst::Kind::kRecompute: EmitOp(inst); break;
        case Inst::Kind::kMove:
          slots_.Offer(inst.result, [&] { MoveRegister(inst.result, inst.args[0]); });
          break;
        case Inst::Kind::kSave:
          if (code_.spills[inst.value].at_definition) break;
          [[fallthrough]];
        case Inst::Kind::kStore: StoreValue(inst.value, inst.args[0]); break;
        case Inst::Kind::kLoad:
          slots_.Offer(inst.result, [&] {
            hooks_.reload(a_, SpillTy(inst.value, inst.result), Number(inst.result),
                          frame_.OffsetOf(code_.spills[inst.value]));
          });
          break;
      }
      if (leaves_trail_) out_.trail.back().end = a_.size();
    }
  }

  void EmitOp(const Inst& inst) {
    const Value& value = func_[inst.value];
    if (value.op >= Op::kFirstTarget) {
      Operands operands = OperandsOf(inst, value.aux);
      if (IsSlotPlace(value.sym)) {
        operands.slot_offset = frame_.slot_offsets[static_cast<SlotId>(value.sym - kSlotPlace)];
      } else {
        operands.symbol = value.sym;
      }
      auto encode = [&] { machine_.encoders->value(a_, value.op, operands); };
      bool stays =
          !machine_.delay_slots || value.ty == Ty::kFlags || func_.target->Info(value.op).reads_memory;
      return stays ? encode() : slots_.Offer(inst.result, encode);
    }
    if (value.op == Op::Call && func_.signatures[value.signature()].convention == Convention::kAssembly)
      return CallAssembly(inst.value);
    if (value.op == Op::CheckNil) hooks_.nil_check(a_, inst.args[0]);
    if (value.op == Op::SetG) MoveRegister(machine_.goroutine, inst.args[0]);
    if (value.op == Op::Syscall) hooks_.syscall(a_);
    if (value.op == Op::Call) WithSlotFilled([&] { hooks_.call(a_, value.sym); });
    if (value.op == Op::CallIndirect) CallIndirect(inst.args[0], func_.signatures[value.signature()]);
    if (IsCall(value.op) && (value.flags & kNoSafePoint) == 0) NoteSafePoint(inst.value);
    if (value.op == Op::Call && (value.flags & kCallsLeaf) != 0) NoteLostArguments(inst.value);
  }

  // On some machines assembly may use the goroutine's register for anything.
  void CallAssembly(ValueId call) {
    int64_t last_word = func_.signatures[func_[call].signature()].stack_size - word_size_;
    hooks_.spill(a_, func_.target->word(), Number(machine_.goroutine), last_word);
    hooks_.call(a_, func_[call].sym);
    NoteSafePoint(call);
    hooks_.reload(a_, func_.target->word(), Number(machine_.goroutine), last_word);
  }

  // A call by the C convention runs on the stack of its third argument, where our own SP lies above
  // the room that the callee owns.
  void CallIndirect(Reg code, const Signature& signature) {
    if (signature.convention != Convention::kPlatform) return hooks_.call_indirect(a_, code);
    int stack = Number(machine_.platform_args[2]);
    hooks_.set_sp(a_, stack);
    hooks_.call_indirect(a_, code);
    hooks_.reload(a_, func_.target->word(), stack, machine_.platform_room);
    hooks_.set_sp(a_, stack);
  }

  // Registers are saved whole.
  Ty SpillTy(ValueId id, Reg reg) const {
    if (!IsFloatReg(reg)) return func_.target->word();
    return func_[id].ty == Ty::kV128 || (id == ValueId::kNone && machine_.vectors) ? Ty::kV128 : Ty::kF64;
  }

  void StoreValue(ValueId id, Reg reg) {
    slots_.Offer(kNoReg,
                 [&] { hooks_.spill(a_, SpillTy(id, reg), Number(reg), frame_.OffsetOf(code_.spills[id])); });
  }

  void MoveRegister(Reg to, Reg from) {
    if (to == from) return;
    auto* hook = IsFloatReg(to) ? (IsFloatReg(from) ? hooks_.move_float : hooks_.move_to_float)
                                : (IsFloatReg(from) ? hooks_.move_from_float : hooks_.move);
    hook(a_, Number(to), Number(from));
  }

  const Unit& unit_;
  const Func& func_;
  const Machine& machine_;
  const Hooks& hooks_;
  const BlockOrder& order_;
  const Code& code_;
  const Frame& frame_;
  int word_size_;
  uint32_t entry_depth_;
  Chunks out_;
  Assembler& a_;
  IdSet<LoopId> tight_loops_;  // Innermost ones that seldom call.
  DelaySlots slots_;
  bool leaves_trail_;
  bool is_in_prologue_ = true;
  BlockId previous_ = BlockId::kNone;  // The block whose code comes right before.
  uint32_t lost_arguments_ = 0;
  ChunkId current_ = ChunkId::kNone;
  BlockId following_ = BlockId::kNone;
  ChunkId following_copy_ = ChunkId::kNone;  // If a copy of that block follows, instead of itself.
  std::map<BlockId, size_t> table_numbers_;
  uint32_t early_way_ = kNoWay;
  LocId loc_{};
  uint32_t depth_ = 0;
  std::vector<Stub> distant_stubs_;
};

}  // namespace

Chunks Emit(const Unit& unit, const BlockOrder& order, const Code& code, const Frame& frame,
            bool with_listing) {
  return Emitter(unit, order, code, frame).Run(with_listing);
}

}  // namespace goral::backend
