#include "middle/opt/rotate.h"

#include <algorithm>

#include "middle/opt/duplicate.h"
#include "middle/opt/loop_info.h"
#include "middle/opt/rewrite.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr size_t kMaxCopied = 10;

bool IsSmallTest(const Func& func, const Block& header) {
  size_t copied = 0;
  for (ValueId id : header.values) {
    if (func[id].op == Op::Phi) continue;
    if (func[id].ty == Ty::kMem || ++copied > kMaxCopied) return false;
  }
  return header.kind == BlockKind::kIf;
}

}  // namespace

void RotateLoops(Func& func) {
  if (!MayHaveLoops(func)) return;
  Dominators dominators(func);
  Loops loops(func, dominators);
  if (loops.irreducible()) return;
  std::vector<LoopInfo> infos = DescribeLoops(func, dominators, loops);
  std::erase_if(infos, [&](const LoopInfo& info) {
    const Block& header = func[info.header];
    if (info.has_inner_loop || info.has_call || info.blocks.size() == 1 || !IsSmallTest(func, header))
      return true;
    return loops.Contains(info.id, header.succs[0].block) == loops.Contains(info.id, header.succs[1].block);
  });
  Duplicator duplicator(func);
  size_t original_blocks = func.blocks.size();
  for (const LoopInfo& info : infos) {
    // Rotating the loop before this one may have added an entry.
    const auto& preds = func[info.header].preds;
    auto is_entry = [&](Edge pred) {
      return Index(pred.block) >= original_blocks || !loops.Contains(info.id, pred.block);
    };
    if (std::ranges::count_if(preds, is_entry) != 1) continue;
    duplicator.CopyFor(info.header, std::ranges::find_if(preds, is_entry) - preds.begin());
  }
  duplicator.Finish();
  auto is_decided = [&](BlockId block) {
    if (func[block].kind != BlockKind::kIf) return false;
    const Value& test = func[func[block].controls[0]];
    return IsComparison(test.op) && IsConst(func[test.args[0]].op) && IsConst(func[test.args[1]].op);
  };
  if (!infos.empty() && std::ranges::any_of(func.layout, is_decided)) SimplifyClean(func);
}

}  // namespace goral::opt
