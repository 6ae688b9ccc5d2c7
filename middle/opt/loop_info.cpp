#include "middle/opt/loop_info.h"

#include <algorithm>

namespace goral::opt {

using namespace ssa;

bool MayHaveLoops(const Func& func) {
  if (func.layout.size() == 1) return false;
  // Without a cycle, taking away blocks that have no predecessor left takes them all.
  Store<BlockId, uint32_t> arrived(func.blocks.size());
  std::vector<BlockId> taken;
  taken.reserve(func.layout.size());
  taken.push_back(BlockId::kEntry);
  for (size_t next = 0; next < taken.size(); ++next) {
    for (Edge succ : func[taken[next]].succs) {
      if (++arrived[succ.block] == func[succ.block].preds.size()) taken.push_back(succ.block);
    }
  }
  return taken.size() < func.layout.size();
}

std::vector<LoopInfo> DescribeLoops(const Func& func, const Dominators& dominators, const Loops& loops) {
  std::vector<LoopInfo> infos(loops.count());
  auto is_call = [&](ValueId id) { return func[id].op == Op::Call || func[id].op == Op::CallIndirect; };
  for (BlockId block : dominators.preorder()) {
    LoopId loop = loops.Of(block);
    if (loop == LoopId::kNone) continue;
    LoopInfo& info = infos[Index(loop) - 1];
    info.id = loop;
    info.header = loops[loop].header;
    info.blocks.push_back(block);
    if (loops[loop].parent != LoopId::kNone) infos[Index(loops[loop].parent) - 1].has_inner_loop = true;
    if (info.has_call || std::ranges::none_of(func[block].values, is_call)) continue;
    info.has_call = std::ranges::all_of(func[info.header].preds, [&](Edge pred) {
      return !dominators.Dominates(info.header, pred.block) || dominators.Dominates(block, pred.block);
    });
  }
  return infos;
}

}  // namespace goral::opt
