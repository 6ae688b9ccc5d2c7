// Samples measure time, not how often code runs: a short way may be taken every time and still get few. So a
// way counts as rare only if it has far fewer than its length would earn at the rate of the code beside it.
#include "middle/ipo/rare_branches.h"

#include <algorithm>

#include "middle/ssa/cfg.h"

namespace goral::ipo {
namespace {

using namespace ssa;  // NOLINT(google-build-using-namespace)

constexpr size_t kMostBlocks = 6;  // Of a way, that are looked at.
constexpr int64_t kLeastExpected = 5;
constexpr int64_t kRareShare = 16;

// The samples in some lines, and roughly the instructions of theirs that were seen.
struct Tally {
  int64_t own = 0;
  int64_t total = 0;
  int64_t length = 0;
};

class Marker {
 public:
  Marker(Func& func, const Profile& profile) : func_(func), profile_(profile), dominators_(func) {}

  void Run() {
    const std::vector<BlockId>& order = dominators_.preorder();
    ranks_.resize(func_.blocks.size());
    for (size_t rank = 0; rank < order.size(); ++rank) ranks_[order[rank]] = rank;
    for (BlockId block : order) {
      if (func_[block].kind == BlockKind::kIf) Visit(block);
    }
  }

 private:
  // Each line counts once for a branch, so one that the branch's own block has is not credited to a way.
  void Count(BlockId block, Tally& tally) {
    size_t earlier = seen_.size();
    for (ValueId id : func_[block].values) {
      const Value& value = func_[id];
      if (value.args.empty() || value.op == Op::Phi || value.op == Op::OffPtr || value.op == Op::Result)
        continue;
      Profile::Place place = Profile::PlaceOf(func_, value.loc);
      auto known = static_cast<size_t>(std::ranges::find(seen_, place) - seen_.begin());
      if (known >= earlier) ++tally.length;
      if (known < seen_.size() || seen_.size() == kMostLines) continue;
      seen_.push_back(place);
      tally.own += profile_.At(place).own;
      tally.total += profile_.At(place).total;
    }
  }

  // Over the blocks that only this way leads to. The length is that of the first, which always runs.
  Tally CountWay(BlockId first) {
    Tally tally;
    if (func_[first].preds.size() != 1) return tally;
    Count(first, tally);
    Tally rest;
    std::span<const BlockId> below = std::span(dominators_.preorder()).subspan(ranks_[first] + 1);
    for (BlockId block : below.first(std::min(below.size(), kMostBlocks))) {
      if (dominators_.Dominates(first, block)) Count(block, rest);
    }
    tally.total += rest.total;
    return tally;
  }

  void Visit(BlockId id) {
    Block& block = func_[id];
    if (!profile_.HasSamples(Profile::PlaceOf(func_, block.loc).function)) return;
    seen_.clear();
    Tally here;
    Count(id, here);
    const Tally ways[] = {CountWay(block.succs[0].block), CountWay(block.succs[1].block)};
    for (size_t way : {0, 1}) {
      const Tally& other = ways[1 - way];
      int64_t expected =
          (here.own + other.own) * ways[way].length / std::max<int64_t>(here.length + other.length, 1);
      if (expected >= kLeastExpected && ways[way].total * kRareShare < expected)
        block.likely = way == 0 ? -1 : 1;
    }
  }

  static constexpr size_t kMostLines = 64;

  Func& func_;
  const Profile& profile_;
  Dominators dominators_;
  Store<BlockId, size_t> ranks_;
  std::vector<Profile::Place> seen_;
};

}  // namespace

void MarkRareBranches(Func& func, const Profile& profile) {
  bool is_sampled = profile.HasSamples(func.display_name) ||
                    std::ranges::any_of(func.inlined, [&](const InlinedCall& call) {
                      return profile.HasSamples(call.display_name);
                    });
  if (is_sampled) Marker(func, profile).Run();
}

}  // namespace goral::ipo
