// Makes the graph of one function: its blocks, and the paths by which it is suspended and resumed.
#include "backends/wasm/function.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "backends/common/check_slots.h"
#include "backends/wasm/check_locals.h"
#include "backends/wasm/operands.h"
#include "backends/wasm/structure.h"
#include "middle/ssa/runtime.h"
#include "middle/ssa/verifier.h"

namespace goral::backend::wasm {
namespace {

using namespace ssa;
using Ending = Node::Ending;

constexpr uint32_t kColdRank = 1U << 30;
constexpr uint32_t kSaveRank = 3U << 30;
constexpr uint32_t kSmallFrame = 128;

class FunctionWriter {
 public:
  FunctionWriter(const Unit& unit, bool listing)
      : unit_(unit),
        func_(unit.func),
        order_(func_),
        locals_(AssignLocals(unit, order_)),
        type_{TypesOf(func_.signature.params), TypesOf(func_.signature.results)},
        code_(graph_.code),
        starts_(func_.blocks.size(), NodeId::kNone) {
    code_.listing = body_.listing = listing;
    symbol_ = {.name = func_.name, .section = Section::kText, .frame = std::make_unique<FrameInfo>()};
  }

  Symbol Run(std::string* listing) {
    body_.Append(std::string(type_.Intern().text()) + kBodyMark);
    DeclareLocals();
    LayOutFrame();
    NumberSites();
    operands_.emplace(unit_, locals_, frame_, code_, graph_.label);
    NodeId entry = NewNode(0);
    for (BlockId block : order_.blocks()) starts_[block] = NewNode(RankOf(block));
    for (BlockId block : order_.blocks()) WriteBlock(block);
    WritePrologue(entry);
    graph_.unused_label = symbol_.size;
    Structure(graph_, body_);
    body_.Op(kEnd);
    symbol_.bytes = body_.bytes();
    symbol_.relocs = std::move(body_.relocs);
    if (listing != nullptr) {
      *listing += fmt::format("{}: frame={}\n", func_.name.text(), frame_.size);
      for (const Assembler::Line& line : body_.lines) *listing += fmt::format("\t{}\n", line.text);
    }
    return std::move(symbol_);
  }

 private:
  struct Site {
    uint32_t pc;
    const Locals::Call* call;
  };

  void DeclareLocals() {
    uint32_t next = 1;
    for (; next <= locals_.params; ++next) locals_.locals[next - 1].index = next;
    graph_.label = next++;
    graph_.flag = next++;
    std::vector<std::pair<uint32_t, ValueType>> groups;
    uint32_t first = graph_.label;
    for (ValueType type : {kI32, kI64, kF32, kF64, kV128}) {
      for (Locals::Local& local : std::span(locals_.locals).subspan(locals_.params)) {
        if (TypeOf(local.ty) == type) local.index = next++;
      }
      if (next > first) groups.emplace_back(next - std::exchange(first, next), type);
    }
    body_.Unsigned(groups.size());
    for (auto [count, type] : groups) {
      body_.Unsigned(count);
      body_.Put(type, 1);
    }
  }

  // Each local that is live across some call has a word of the frame, or two.
  void LayOutFrame() {
    Spills code;
    code.spills.resize(func_.values.size());
    save_slots_.resize(locals_.locals.size(), Spill::kNoSlot);
    save_counts_.resize(locals_.locals.size());
    for (const Locals::Call& call : locals_.calls) {
      uint32_t begin = Count(code.pointers);
      for (ValueId id : call.live) {
        uint32_t local = locals_.of[id];
        if (save_counts_[local]++ == 0) {
          save_slots_[local] = code.spill_units;
          code.spill_units += func_[id].ty == Ty::kV128 ? 2 : 1;
        }
        code.spills[id].slot = save_slots_[local];
        if (func_[id].ty == Ty::kPtr) code.pointers.push_back(id);
      }
      code.calls.push_back({call.value, {begin, Count(code.pointers)}});
    }
    constexpr uint32_t kEngineOverhead = 12;  // In words, besides the locals.
    if (unit_.needs_stack) {
      code.spill_units =
          std::max(code.spill_units, (Count(locals_.locals) + kEngineOverhead) / kEngineBytesPerByte);
    }
    frame_ = BuildFrame(unit_, order_, code, *symbol_.frame);
    if (!unit_.verify) return;
    RequireNoFault(func_, FindLocalFault(unit_, order_, locals_, save_slots_, frame_, *symbol_.frame));
    RequireNoFault(func_, FindSlotFault(unit_, frame_, *symbol_.frame));
  }

  bool NeverReturns(ValueId call) const {
    const Block& block = func_[func_[call].block];
    return block.kind == BlockKind::kExit && block.values.back() == call;
  }

  // A few functions have nearly all such calls, so a helper for each repays its size.
  bool IsPlainPanic(ValueId call) const {
    const Signature& signature = func_.signatures[func_[call].signature()];
    return func_[call].op == Op::Call && signature.results.empty() &&
           std::ranges::all_of(signature.params, IsOperand);
  }

  // Those where the function may be resumed come first, so that its tables of them are dense.
  void NumberSites() {
    FrameInfo& info = *symbol_.frame;
    info.morestack_pc = kRestartSite;
    if (func_[BlockId::kEntry].kind == BlockKind::kRecover) info.recover_pc = kRecoverSite;
    info.depths = {{0, kWord}, {kRestartSite, frame_.size}};
    info.loc_ranges.push_back({0, LocId::kFunc});
    uint32_t pc = kRecoverSite;
    for (bool never_returns : {false, true}) {
      for (const Locals::Call& call : locals_.calls) {
        if (NeverReturns(call.value) != never_returns) continue;
        // The runtime looks up the pc before a return address.
        info.loc_ranges.push_back({pc, func_[call.value].loc});
        if (++pc % (1 << kSiteBits) == 0) pc += kRestartSite + 1;
        info.safe_points.push_back({pc, frame_.maps[call.value]});
        sites_[call.value] = {pc, &call};
      }
    }
    symbol_.size = pc + 1;
  }

  uint32_t RankOf(BlockId block) const {
    return 2 * order_[block].rank + (order_[block].cold ? kColdRank : 2);
  }
  NodeId NewNode(uint32_t rank) { return graph_.nodes.Add({.rank = rank}); }
  void Begin(NodeId node) {
    graph_.nodes[current_ = node].begin = code_.size();
    operands_->StartAfresh();
  }

  void End(Ending ending, const SmallVector<NodeId, 2>& targets = {}) {
    Node& node = graph_.nodes[current_];
    node.end = code_.size();
    node.ending = ending;
    node.targets = targets;
  }

  void ReturnUnwinding() {
    for (char type : type_.results) code_.Const(static_cast<ValueType>(type), 0);
    code_.Const(kI32, 1);
    code_.Op(kReturn);
    End(Ending::kNone);
  }

  uint32_t SaveOffset(uint32_t local) const { return kWord + frame_.OffsetOf({save_slots_[local]}); }

  // A chain of nodes that each save one local, and then return. Calls share the chains' tails.
  NodeId SavePath(std::span<const ValueId> live) {
    std::vector<uint32_t> saved;
    for (ValueId id : live) saved.push_back(locals_.of[id]);
    std::ranges::sort(saved, {}, [&](uint32_t local) { return std::pair(-save_counts_[local], local); });
    if (unwind_ == NodeId::kNone) {
      Begin(unwind_ = NewNode(UINT32_MAX));
      ReturnUnwinding();
    }
    NodeId next = unwind_;
    for (uint32_t local : saved) {
      auto [known, is_new] = saves_.try_emplace({next, local});
      if (is_new) {
        Begin(known->second = NewNode(kSaveRank - Count(saved) - static_cast<uint32_t>(saves_.size())));
        code_.Get(kFramePointer);
        code_.Get(locals_.locals[local].index);
        ValueType type = TypeOf(locals_.locals[local].ty);
        locals_.locals[local].ty == Ty::kPtr ? code_.StoreWord(type, SaveOffset(local))
                                             : code_.Store(type, SaveOffset(local));
        End(Ending::kJump, {next});
      }
      next = known->second;
    }
    return next;
  }

  void WriteCall(ValueId id, std::span<const ValueId> results) {
    auto site = sites_.find(id);
    if (site == sites_.end()) {
      operands_->Call(id);
      if (func_.signatures[func_[id].signature()].convention == Convention::kGo) code_.Op(kDrop);
      return operands_->PopResults(id, results);
    }
    if (NeverReturns(id) && IsPlainPanic(id)) return operands_->CallPanic(id, site->second.pc);
    code_.Get(kFramePointer);
    code_.Const(kI64, kOwnPC, func_.name, site->second.pc);
    code_.Store(kI64, 0);
    operands_->Call(id);
    if (NeverReturns(id)) {
      code_.Op(kDrop);
      return operands_->PopResults(id, {});
    }
    NodeId caller = current_;
    uint32_t after_call = code_.size();
    operands_->PopResults(id, results);
    NodeId rest = NewNode(graph_.nodes[caller].rank);
    End(Ending::kJump, {rest});
    NodeId save = SavePath(site->second.call->live);
    graph_.nodes[caller].side_exit = {after_call, save};
    NodeId landing = NodeId::kNone;
    if (!results.empty()) {
      Begin(landing = NewNode(0));
      operands_->LoadResults(id, results);
      End(Ending::kJump);
    }
    resumptions_.emplace_back(Node::Case{site->second.pc, landing}, rest);
    Begin(rest);
  }

  void WriteBlock(BlockId id) {
    const Block& block = func_[id];
    // Moves and saves have nodes of their own, which must not cut into this one's code.
    SmallVector<NodeId, 2> targets;
    for (Edge succ : block.succs)
      targets.push_back(block.succs.size() > 1 ? EdgeTarget(id, succ) : starts_[succ.block]);
    NodeId unwind = block.succs.empty() && block.kind != BlockKind::kReturn ? SavePath({}) : NodeId::kNone;
    Begin(starts_[id]);
    std::span<const ValueId> values = block.values;
    for (size_t next = 0; next < values.size();) {
      ValueId value = values[next++];
      size_t first_result = next;
      while (next < values.size() && func_[values[next]].op == Op::Result) ++next;
      IsCall(func_[value].op) ? WriteCall(value, values.subspan(first_result, next - first_result))
                              : operands_->Evaluate(value);
    }
    switch (block.kind) {
      case BlockKind::kPlain: operands_->MoveAlong(block.succs[0]); return End(Ending::kJump, targets);
      case BlockKind::kSwitch: operands_->Push(block.controls[0], kI32); return End(Ending::kTable, targets);
      case BlockKind::kReturn: operands_->Return(block); return End(Ending::kNone);
      case BlockKind::kRecover:
        resumptions_.emplace_back(Node::Case{kRecoverSite}, targets[1]);
        return End(Ending::kJump, {targets[0]});
      case BlockKind::kResume:
      case BlockKind::kCallOn: WriteSwitchOfStacks(block); [[fallthrough]];
      case BlockKind::kExit: return End(Ending::kJump, {unwind});
      default:
        operands_->Push(block.controls[0]);
        graph_.nodes[current_].ends_in_opcode = operands_->EndsInOpcode();
        return End(Ending::kIf, targets);
    }
  }

  NodeId EdgeTarget(BlockId from, Edge edge) {
    if (!operands_->NeedsMoves(edge)) return starts_[edge.block];
    Begin(NewNode(RankOf(from) + 1));
    operands_->MoveAlong(edge);
    End(Ending::kJump, {starts_[edge.block]});
    return current_;
  }

  // Says where to go on. A new call is a function that starts afresh, below a return address of 0.
  void WriteSwitchOfStacks(const Block& block) {
    bool is_call = block.kind == BlockKind::kCallOn;
    if (is_call) {
      code_.Const(kI32, 0);
      operands_->Push(block.controls[2]);
      code_.StoreWord(kI32, kRegisterFile);
    }
    operands_->Push(block.controls[0], kI32);
    code_.Const(kI32, is_call ? 2 * kWord : kWord);
    code_.Op(kSub);
    code_.Op(kGlobalSet, kResumePoint);
    code_.Op(kGlobalGet, kResumePoint);
    operands_->Push(block.controls[1], kI32);

    code_.StoreWord(kI32, 0);
    if (!is_call) return;
    code_.Op(kGlobalGet, kResumePoint);
    code_.Const(kI64, 0);
    code_.Store(kI64, kWord);
  }

  // A stack pointer of 0 asks the function to resume, so one test serves for that and for the stack check.
  void WritePrologue(NodeId entry) {
    bool checks = !func_.flags.nosplit && (unit_.needs_stack || frame_.size > kSmallFrame);
    NodeId enter = NewNode(1);
    NodeId restore = resumptions_.empty() ? NodeId::kNone : WriteRestore();
    NodeId slow = checks ? WriteOverflow(restore) : restore;
    Begin(entry);
    if (slow != NodeId::kNone) {
      code_.Get(kFramePointer);
      checks ? WriteStackCheck() : code_.Op(kIsZero);
      graph_.nodes[entry].ends_in_opcode = true;
    }
    slow != NodeId::kNone ? End(Ending::kIf, {slow, enter}) : End(Ending::kJump, {enter});
    Begin(enter);
    if (unit_.needs_frame || frame_.size > kWord || Index(unit_.incoming) > 0 ||
        func_.signature.stack_size > 0 || func_.flags.noinline) {
      code_.Get(kFramePointer);
      code_.Const(kI32, frame_.size);
      code_.Op(kSub);
      code_.Set(kFramePointer);
    }
    for (uint32_t offset : frame_.words_to_clear) {
      code_.Get(kFramePointer);
      code_.Const(kI64, 0);
      code_.Store(kI64, kWord + offset);
    }
    End(Ending::kJump, {starts_[BlockId::kEntry]});
  }

  void WriteStackCheck() {
    code_.Op(kGlobalGet, kStackLimit);
    bool is_huge = frame_.size > kStackWindow / 2;
    if (is_huge) {
      code_.Op(kBelow);
      code_.Get(kFramePointer);
      code_.Op(kGlobalGet, kGoroutine);
      code_.Load(kI32, 0);
    }
    if (frame_.size > kSmallFrame) {
      code_.Const(kI32, frame_.size);
      code_.Op(kAdd);
    }
    code_.Op(kBelow);
    if (is_huge) code_.Op(kOr);
  }

  NodeId WriteOverflow(NodeId restore) {
    Begin(NewNode(0));
    NodeId node = current_;
    if (restore != NodeId::kNone) {
      code_.Get(kFramePointer);
      code_.Op(kIsZero);
      graph_.nodes[node].side_exit = {code_.size(), restore};
    }
    for (uint32_t local = 0; local <= locals_.params; ++local) code_.Get(local);
    code_.Const(kI32, kOwnPC, func_.name, kRestartSite);
    code_.Const(kI32, frame_.size);
    code_.Linked(kOverflow, SymbolOf(Helper::morestack), type_.Intern());
    code_.Op(kReturn);
    End(Ending::kNone);
    return node;
  }

  // Loads every local that any call saves, and leaves the caller's frame as the next to be resumed.
  NodeId WriteRestore() {
    Begin(NewNode(0));
    code_.Op(kGlobalGet, kResumePoint);
    code_.Op(kLocalTee, kFramePointer);
    code_.Const(kI32, frame_.size);
    code_.Op(kAdd);
    code_.Op(kGlobalSet, kResumePoint);
    for (uint32_t local = 0; local < save_slots_.size(); ++local) {
      if (save_slots_[local] == Spill::kNoSlot) continue;
      code_.Get(kFramePointer);
      code_.Load(TypeOf(locals_.locals[local].ty), SaveOffset(local));
      code_.Set(locals_.locals[local].index);
    }
    code_.Get(kFramePointer);
    code_.Load(kI32, 0);
    code_.Const(kI32, kOwnPC, func_.name, 0);
    code_.Op(kSub);
    code_.Set(graph_.label);
    End(Ending::kDispatch);
    for (auto [entry, target] : resumptions_) {
      graph_.nodes[current_].cases.push_back(entry);
      graph_.nodes[current_].targets.push_back(target);
    }
    return current_;
  }

  const Unit& unit_;
  const Func& func_;
  BlockOrder order_;
  Locals locals_;
  FuncType type_;
  Graph graph_;
  Writer& code_;
  Writer body_;
  Symbol symbol_;
  Frame frame_;
  std::optional<OperandWriter> operands_;
  std::vector<uint32_t> save_slots_;  // By local,
  std::vector<int> save_counts_;      // and how many calls save it.
  std::map<ValueId, Site> sites_;
  Store<BlockId, NodeId> starts_;
  std::map<std::pair<NodeId, uint32_t>, NodeId> saves_;
  std::vector<std::pair<Node::Case, NodeId>> resumptions_;
  NodeId unwind_ = NodeId::kNone;
  NodeId current_ = NodeId::kEntry;
};

}  // namespace

Symbol EmitFunction(Unit& unit, std::string* listing) {
  return FunctionWriter(unit, listing != nullptr).Run(listing);
}

}  // namespace goral::backend::wasm
