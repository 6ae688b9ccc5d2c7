#include "backends/wasm/check_locals.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/common/holdings.h"
#include "middle/ssa/text.h"

namespace goral::backend::wasm {
namespace {

using namespace ssa;

class LocalChecker {
 public:
  LocalChecker(const Unit& unit, const Locals& locals)
      : unit_(unit), func_(unit.func), locals_(locals), calls_(func_.values.size()) {
    for (const Locals::Call& call : locals.calls) calls_[call.value] = &call;
  }

  std::string Run(const BlockOrder& order) {
    FollowHoldings(
        func_, order, {}, [&](BlockId block, Holdings& held) { ThroughBlock(func_[block], held); },
        [&](BlockId block, size_t succ, Holdings& held) { AlongEdge(func_[block], succ, held); });
    return fault_;
  }

 private:
  // A value without a local is computed here, from its own arguments.
  void Use(const Holdings& held, ValueId id) {
    if (!IsScalar(func_[id].ty)) return;
    if (locals_.of[id] == kNoLocal) {
      for (ValueId arg : func_[id].args) Use(held, arg);
    } else if (!held.Has(locals_.of[id], id) && fault_.empty()) {
      fault_ = fmt::format("`{}` is not in its local where it is used", ToText(func_, id));
    }
  }

  void ThroughBlock(const Block& block, Holdings& held) {
    for (ValueId id : block.values) {
      const Value& value = func_[id];
      if (value.op == Op::Phi || (IsScalar(value.ty) && locals_.of[id] == kNoLocal)) continue;
      for (ValueId arg : value.args) Use(held, arg);
      if (locals_.of[id] != kNoLocal) held.Put(locals_.of[id], id);
      if (!IsCall(value.op) || (value.flags & kNoSafePoint) != 0) continue;
      Holdings saved;
      for (ValueId live : calls_[id] != nullptr ? std::span(calls_[id]->live) : std::span<const ValueId>()) {
        Use(held, live);
        if (!IsHiddenAddress(unit_, live)) saved.Put(locals_.of[live], live);
      }
      held = std::move(saved);
    }
    for (ValueId control : block.controls) Use(held, control);
  }

  void AlongEdge(const Block& block, size_t succ, Holdings& held) {
    if (block.kind == BlockKind::kRecover && succ == 1) held = {};
    Edge edge = block.succs[succ];
    Args phis;
    for (ValueId phi : func_[edge.block].values) {
      if (func_[phi].op != Op::Phi) break;
      Use(held, func_[phi].args[edge.index]);
      if (locals_.of[phi] != kNoLocal) phis.push_back(phi);
    }
    for (ValueId phi : phis) held.Put(locals_.of[phi], phi);
  }

  const Unit& unit_;
  const Func& func_;
  const Locals& locals_;
  Store<ValueId, const Locals::Call*> calls_;
  std::string fault_;
};

}  // namespace

std::string FindLocalFault(const Unit& unit, const BlockOrder& order, const Locals& locals,
                           std::span<const uint32_t> save_slots, const Frame& frame, const FrameInfo& info) {
  for (const Locals::Call& call : locals.calls) {
    std::vector<uint32_t> pointers;
    for (ValueId id : call.live) {
      if (unit.func[id].ty == Ty::kPtr)
        pointers.push_back(frame.OffsetOf({save_slots[locals.of[id]]}) / kWord);
    }
    std::ranges::sort(pointers);
    if (pointers != info.maps[frame.maps[call.value]].pointers)
      return fmt::format("the stack map of v{} differs from the pointers that it saves", Index(call.value));
  }
  return LocalChecker(unit, locals).Run(order);
}

}  // namespace goral::backend::wasm
