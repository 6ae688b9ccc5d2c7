#include "middle/ipo/splice.h"

#include <algorithm>
#include <optional>

#include "middle/ssa/packing.h"
#include "middle/ssa/target.h"

namespace goral::ipo {
namespace {

using namespace ssa;  // NOLINT(google-build-using-namespace)

constexpr auto kUnmapped = static_cast<LocId>(UINT32_MAX);

// One inlined call.
class Copier {
 public:
  // `code` has those parts of the callee that can be packed.
  Copier(Func& func, ValueId call, const Func& callee, const Func& code)
      : func_(func),
        call_id_(call),
        call_(func[call]),
        callee_(callee),
        code_(code),
        first_slot_(func.slots.size()),
        values_(code.values.size()),
        blocks_(code.blocks.size()),
        locs_(callee.locs.size(), kUnmapped),
        inlined_(callee.inlined.size()) {}

  // Ends `before` with the body, and returns the block where the caller goes on.
  BlockId Run(BlockId before) {
    func_.marks.insert(func_.marks.end(), callee_.marks.begin(), callee_.marks.end());
    for (const KnownMethod& method : callee_.known_methods) {
      if (std::ranges::count(func_.known_methods, method) == 0) func_.known_methods.push_back(method);
    }
    for (const LikelyMethod& method : callee_.likely_methods) {
      if (std::ranges::count(func_.likely_methods, method) == 0) func_.likely_methods.push_back(method);
    }
    ValueId memory = call_.args.back();
    for (Slot slot : callee_.slots) {
      SlotId copy = func_.slots.Add({slot.layout});
      if (slot.role != Slot::Role::kParam) continue;
      memory = Append(before, Op::VarDef, Ty::kMem, {memory}, Index(copy));
      ValueId address = Append(before, Op::SlotAddr, Ty::kPtr, {}, Index(copy));
      memory =
          Append(before, Op::Move, Ty::kMem, {address, call_.args[slot.part], memory}, Index(slot.layout));
    }
    CopyValues(memory);
    BlockId after = func_.NewBlock();
    CopyBlocks(after);
    func_.AddEdge(before, blocks_[BlockId::kEntry]);
    ReceiveResults(after);
    return after;
  }

  ValueId Result(int64_t part) const { return results_[part]; }

 private:
  ValueId Append(BlockId block, Op op, Ty ty, const Args& args, uint32_t sym = 0) {
    ValueId id = func_.NewValue(block, op, ty, args, call_.loc, 0, sym);
    func_[block].values.push_back(id);
    return id;
  }

  InlineId Map(InlineId id) {
    if (inlined_[id] == InlineId::kNone) {
      InlinedCall copy{callee_.display_name, callee_.locs[LocId::kFunc].line, callee_.flags.wrapper,
                       call_.loc};
      if (id != InlineId::kNone) {
        copy = callee_.inlined[id];
        copy.call_site = Map(copy.call_site);
      }
      inlined_[id] = func_.inlined.Add(copy);
    }
    return inlined_[id];
  }

  LocId Map(LocId id) {
    if (locs_[id] == kUnmapped) {
      Loc loc = callee_.locs[id];
      loc.inlined = Map(loc.inlined);
      locs_[id] = func_.locs.Add(loc);
    }
    return locs_[id];
  }

  void MapAll(Args& args) const {
    for (ValueId& arg : args) arg = values_[arg];
  }

  void CopyValues(ValueId memory) {
    for (BlockId block : code_.layout) {
      BlockId copy = blocks_[block] = func_.NewBlock();
      func_[copy].values.reserve(code_[block].values.size());
      for (ValueId id : code_[block].values) {
        Value value = code_[id];
        if (value.op == Op::InitMem || value.op == Op::Arg) {
          values_[id] = value.op == Op::Arg ? call_.args[value.aux] : memory;
          continue;
        }
        value.block = copy;
        value.loc = Map(value.loc);
        if (func_.target->Info(value.op).sym == SymKind::kSlot) value.sym += first_slot_;
        if (value.op == Op::Call || value.op == Op::CallIndirect || value.op == Op::Syscall) {
          value.aux = Index(func_.signatures.Add(code_.signatures[value.signature()]));
        }
        values_[id] = func_.values.Add(std::move(value));
        func_[copy].values.push_back(values_[id]);
      }
    }
  }

  void CopyBlocks(BlockId after) {
    for (BlockId id : code_.layout) {
      const Block& block = code_[id];
      Block& copy = func_[blocks_[id]];
      for (ValueId value : copy.values) MapAll(func_[value].args);
      for (Edge edge : block.preds) copy.preds.push_back({blocks_[edge.block], edge.index});
      for (Edge edge : block.succs) copy.succs.push_back({blocks_[edge.block], edge.index});
      copy.loc = Map(block.loc);
      copy.controls = block.controls;
      MapAll(copy.controls);
      if (block.kind == BlockKind::kReturn) {
        returned_.push_back(std::move(copy.controls));
        func_.AddEdge(blocks_[id], after);
      } else {
        copy.kind = block.kind;
        copy.likely = block.likely;
      }
    }
  }

  void ReceiveResults(BlockId after) {
    size_t next = 0;
    auto merge = [&](Ty ty) {
      Args inputs;
      for (const Args& controls : returned_) inputs.push_back(controls[next]);
      ++next;
      return inputs.size() == 1 ? inputs[0] : Append(after, Op::Phi, ty, inputs);
    };
    for (const Part& part : callee_.signature.results) {
      results_.push_back(part.place == Part::Place::kBlock ? ValueId::kNone : merge(part.ty));
    }
    ValueId memory = merge(Ty::kMem);
    size_t destination = func_.signatures[call_.signature()].params.size();
    for (uint32_t index = 0; index < callee_.slots.size(); ++index) {
      const Slot& slot = callee_.slots[SlotId{index}];
      if (slot.role != Slot::Role::kResult) continue;
      ValueId address = Append(after, Op::SlotAddr, Ty::kPtr, {}, first_slot_ + index);
      ValueId to = call_.args[destination++];
      // A slot that the result fills holds garbage while the body runs, so its life must start only here.
      if (func_[to].op == Op::SlotAddr && func_.slots[func_[to].slot()].layout == slot.layout)
        memory = Append(after, Op::VarDef, Ty::kMem, {memory}, func_[to].sym);
      memory = Append(after, Op::Move, Ty::kMem, {to, address, memory}, Index(slot.layout));
    }
    func_.ReplaceWith(call_id_, memory);
  }

  Func& func_;
  ValueId call_id_;
  const Value call_;
  const Func& callee_;
  const Func& code_;
  uint32_t first_slot_;
  Store<ValueId, ValueId> values_;
  Store<BlockId, BlockId> blocks_;
  Store<LocId, LocId> locs_;
  Store<InlineId, InlineId> inlined_;
  std::vector<Args> returned_;
  Args results_;
};

}  // namespace

void Splice(Func& func, const std::unordered_map<ValueId, const Summary*>& callees) {
  auto is_inlined = [&](ValueId id) { return func[id].op == Op::Call && callees.contains(id); };
  for (BlockId block : std::vector(func.layout)) {
    if (std::ranges::none_of(func[block].values, is_inlined)) continue;
    BlockId ending = func.NewBlock();
    func.MoveEnding(block, ending);
    std::vector<ValueId> values = std::exchange(func[block].values, {});
    for (size_t next = 0; next < values.size();) {
      ValueId id = values[next++];
      if (!is_inlined(id)) {
        func[id].block = block;
        func[block].values.push_back(id);
        continue;
      }
      const Summary& callee = *callees.at(id);
      std::optional<Func> unpacked;
      if (!callee.packed.empty()) Unpack(unpacked.emplace(*func.target), callee.packed, 0);
      Copier copier(func, id, *callee.body, unpacked ? *unpacked : *callee.body);
      block = copier.Run(block);
      for (; next < values.size() && func[values[next]].op == Op::Result; ++next) {
        func.ReplaceWith(values[next], copier.Result(func[values[next]].aux));
      }
    }
    func.AddEdge(block, ending);
  }
}

}  // namespace goral::ipo
