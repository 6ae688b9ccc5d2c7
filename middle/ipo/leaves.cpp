#include "middle/ipo/leaves.h"

#include <algorithm>

#include "middle/ssa/cfg.h"

namespace goral::ipo {

using namespace ssa;  // NOLINT(google-build-using-namespace)

namespace {

// Each level's code is made while the one above waits.
constexpr int kMostHeight = 4;

// One that looks at its caller's frame may have the collector read that frame's stack map later.
bool SuitsLeaf(Op op) {
  return op != Op::CallIndirect && op != Op::Syscall && op != Op::SetG && op != Op::CallerSP &&
         op != Op::CallerPC && op != Op::OutgoingArgs;
}

}  // namespace

Leaves FindLeaves(const Func& func, bool allocates, std::span<const Name> helpers, SummaryLookup lookup) {
  Leaves leaves;
  bool is_leaf = !allocates && func.signature.convention == Convention::kGo && !func.flags.topframe &&
                 !func.flags.runs_once;
  int below = 0;
  for (BlockId block : func.layout) {
    BlockKind kind = func[block].kind;
    is_leaf &= kind != BlockKind::kRecover && kind != BlockKind::kResume && kind != BlockKind::kCallOn;
    for (ValueId id : func[block].values) {
      const Value& value = func[id];
      is_leaf &= SuitsLeaf(value.op);
      if (value.op != Op::Call) continue;
      const Signature& signature = func.signatures[value.signature()];
      if (signature.panics) continue;
      is_leaf &= !func.flags.DefersSignals();
      if (std::ranges::count(helpers, value.symbol()) != 0) continue;
      const Summary* callee = signature.borrows ? nullptr : lookup(value.symbol());
      if (callee == nullptr || callee->leaf_height == 0) {
        is_leaf = false;
        continue;
      }
      leaves.callees.push_back(value.symbol());
      below = std::max<int>(below, callee->leaf_height);
    }
  }
  SortUniquely(leaves.callees);
  // Its callers have no stack check, so a signal must soon find a place to stop them.
  if (is_leaf && func.flags.DefersSignals()) is_leaf = Loops(func, Dominators(func)).count() == 0;
  if (is_leaf && below < kMostHeight) leaves.height = static_cast<uint8_t>(below + 1);
  return leaves;
}

}  // namespace goral::ipo
