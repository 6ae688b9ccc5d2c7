#include "middle/opt/thread_jumps.h"

#include <optional>

#include "middle/opt/alias.h"
#include "middle/opt/duplicate.h"
#include "middle/ssa/cfg.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr int kRounds = 3;
constexpr size_t kMaxWork = 3;  // Values besides phis and constants that may be copied.
constexpr size_t kMaxValues = 24;

bool IsConstant(Op op) { return IsConst(op) || op == Op::Addr; }

class Threader {
 public:
  explicit Threader(Func& func) : func_(func), duplicator_(func) {}

  bool Run() {
    std::vector<BlockId> candidates;
    for (BlockId block : func_.layout) {
      if (IsCandidate(func_[block])) candidates.push_back(block);
    }
    if (candidates.empty()) return false;
    // Threading past a loop's header would enter the loop at a second place.
    Store<BlockId, uint32_t> rank(func_.blocks.size());
    uint32_t next = 0;
    for (BlockId block : ReversePostorder(func_)) rank[block] = next++;
    std::erase_if(candidates, [&](BlockId block) {
      return std::ranges::any_of(func_[block].preds,
                                 [&](Edge pred) { return rank[pred.block] >= rank[block]; });
    });
    bool changed = false;
    for (BlockId block : candidates) {
      for (size_t pred = func_[block].preds.size(); pred-- > 0;) {
        std::optional<bool> outcome = Outcome(func_[block].controls[0], block, pred);
        if (!outcome) continue;
        func_.KeepOnlySuccessor(duplicator_.CopyFor(block, pred), *outcome ? 0 : 1);
        changed = true;
      }
    }
    duplicator_.Finish();
    return changed;
  }

 private:
  bool IsCandidate(const Block& block) const {
    if (block.kind != BlockKind::kIf || block.preds.size() < 2 || block.values.size() > kMaxValues)
      return false;
    size_t work = 0;
    for (ValueId id : block.values) {
      const Value& value = func_[id];
      if (value.op == Op::Phi || IsConstant(value.op)) continue;
      if (value.ty == Ty::kMem || ++work > kMaxWork) return false;
    }
    BlockId self = func_[block.preds[0].block].succs[block.preds[0].index].block;
    for (size_t pred = 0; pred < block.preds.size(); ++pred) {
      if (Outcome(block.controls[0], self, pred)) return true;
    }
    return false;
  }

  ValueId Input(ValueId id, BlockId block, size_t pred) const {
    return func_[id].op == Op::Phi && func_[id].block == block ? func_[id].args[pred] : id;
  }

  std::optional<bool> Outcome(ValueId condition, BlockId block, size_t pred) const {
    condition = Input(condition, block, pred);
    const Value& value = func_[condition];
    if (IsIntConst(value.op)) return value.aux != 0;
    Edge from = func_[block].preds[pred];
    if (func_[from.block].kind == BlockKind::kIf && func_[from.block].controls[0] == condition) {
      return from.index == 0;
    }
    if (value.block != block || value.args.size() != 2) return std::nullopt;
    const Value& x = func_[Input(value.args[0], block, pred)];
    const Value& y = func_[Input(value.args[1], block, pred)];
    if (value.op == Op::EqPtr || value.op == Op::NeqPtr) {
      std::optional<bool> equal = PointersEqual(x, y);
      if (!equal) equal = PointersEqual(y, x);
      return equal ? std::optional(*equal == (value.op == Op::EqPtr)) : std::nullopt;
    }
    if (!IsIntConst(x.op) || !IsIntConst(y.op)) return std::nullopt;
    // Sign extension keeps the unsigned order too.
    auto ux = static_cast<uint64_t>(x.aux);
    auto uy = static_cast<uint64_t>(y.aux);
    if (value.op == Sized(Family::Eq, x.ty)) return ux == uy;
    if (value.op == Sized(Family::Neq, x.ty)) return ux != uy;
    if (value.op == Sized(Family::Less, x.ty)) return x.aux < y.aux;
    if (value.op == Sized(Family::Leq, x.ty)) return x.aux <= y.aux;
    if (value.op == Sized(Family::LessU, x.ty)) return ux < uy;
    if (value.op == Sized(Family::LeqU, x.ty)) return ux <= uy;
    return std::nullopt;
  }

  std::optional<bool> PointersEqual(const Value& x, const Value& nil) const {
    if (nil.op != Op::ConstNil) return std::nullopt;
    if (x.op == Op::ConstNil) return true;
    if (x.op == Op::Addr || x.op == Op::SlotAddr || IsNewObject(func_, x)) return false;
    return std::nullopt;
  }

  Func& func_;
  Duplicator duplicator_;
};

}  // namespace

void ThreadJumps(Func& func) {
  for (int round = 0; round < kRounds; ++round) {
    if (!Threader(func).Run()) break;
  }
}

}  // namespace goral::opt
