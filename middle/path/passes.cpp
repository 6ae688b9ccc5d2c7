#include "middle/path/passes.h"

#include <algorithm>

#include "middle/opt/barriers.h"
#include "middle/opt/clear_loops.h"
#include "middle/opt/combine.h"
#include "middle/opt/cse.h"
#include "middle/opt/dead_stores.h"
#include "middle/opt/defers.h"
#include "middle/opt/flatten.h"
#include "middle/opt/hoist.h"
#include "middle/opt/intervals.h"
#include "middle/opt/large_values.h"
#include "middle/opt/promote.h"
#include "middle/opt/prove.h"
#include "middle/opt/reassociate.h"
#include "middle/opt/rewrite.h"
#include "middle/opt/rotate.h"
#include "middle/opt/selects.h"
#include "middle/opt/small_copies.h"
#include "middle/opt/thread_jumps.h"
#include "middle/opt/unroll.h"
#include "middle/path/group_passes.h"
#include "middle/ssa/packing.h"
#include "middle/ssa/verifier.h"
#include "support/check.h"

namespace goral::path {
namespace {

using enum Stage;
using enum Pass::When;

// The runner times, dumps and verifies each, so no pass does that for itself.
constexpr Pass kPasses[] = {
    {"promote", kTranslated, kOptimizing, opt::PromoteObjects},
    {"simplify", kTranslated, kOptimizing, opt::SimplifyClean},
    // Already here, so that the functions of encoding/binary are small enough to inline.
    {"combine", kTranslated, kOptimizing, opt::CombineAccesses},

    {"inline", kGrouped, kAlways, nullptr, InlineInGroup},
    // After inlining, which lets a constructor's object stay in its caller's frame.
    {"escape", kGrouped, kAlways, nullptr, FindEscapesInGroup},
    {"leaves", kGrouped, kAlways, nullptr, FindLeavesInGroup},

    {"place", kLive, kAlways, nullptr, PlaceAllocations},
    {"promote", kLive, kOptimizing, opt::PromoteObjects},
    {"rare-branches", kLive, kAlways, nullptr, MarkRareBranches},
    {"simplify", kLive, kOptimizing, opt::Simplify},
    // After inlining and folding, which make the sizes constants.
    {"small-copies", kLive, kOptimizing, opt::ExpandSmallCopies},
    // After promote, which leaves only the large values in slots, and before cse, which follows the new
    // stores.
    {"large-values", kLive, kOptimizing, opt::RemoveLargeCopies},
    {"defers", kLive, kOptimizing, opt::ExpandDeferredCalls},
    {"flatten", kLive, kOptimizing, opt::FlattenLoops},
    // Before cse, which finds more once the paths of an inlined call are apart.
    {"thread", kLive, kOptimizing, opt::ThreadJumps},
    {"cse", kLive, kOptimizing, opt::MergeEqualValues},
    // After cse: a fact proved about one len(s) must reach the others.
    {"prove", kLive, kOptimizing, opt::Prove},
    {"premises", kLive, kNotOptimizing, opt::RemovePremises},
    {"resimplify", kLive, kOptimizing, opt::SimplifyClean},
    // Before selects, which would hide the branches.
    {"fuzz-counters", kLive, kAlways, nullptr, AddFuzzCounters},
    // After prove, which learns more from two tests.
    {"intervals", kLive, kOptimizing, opt::JoinIntervalTests},
    // After prove, which learns more from a branch than from a Select, and knows loops by their first test.
    {"selects", kLive, kOptimizing, opt::MakeSelects},
    {"dead-stores", kLive, kOptimizing, opt::RemoveDeadStores},
    // After prove, since a check between two stores keeps them apart.
    {"combine", kLive, kOptimizing, opt::CombineAccesses},
    {"rotate", kLive, kOptimizing, opt::RotateLoops},
    {"hoist", kLive, kOptimizing, opt::HoistInvariants},
    // After hoist, which takes the checks and the loads of the slice out of such a loop.
    {"clear-loops", kLive, kOptimizing, opt::ReplaceClearLoops},
    {"unroll", kLive, kOptimizing, opt::UnrollLoops},
    // After the rules, which would move the constants outwards again.
    {"reassociate", kLive, kOptimizing, opt::Reassociate},
    // Late, since its calls would keep the other passes from merging and moving loads.
    {"races", kLive, kAlways, nullptr, CheckForRaces},
    // Last, since no pass may move a store away from its card.
    {"barriers", kLive, kAlways, opt::InsertWriteBarriers},
};

void Run(Stage stage, Group group) {
  for (const Pass& pass : kPasses) {
    if (pass.stage != stage) continue;
    Activity activity("pass", pass.name);
    if (pass.run_on_group != nullptr) pass.run_on_group(group);
    for (Function* member : pass.run != nullptr ? group.members : std::span<Function*>()) {
      if (pass.when == (member->settings.optimize ? kNotOptimizing : kOptimizing)) continue;
      pass.run(*member->func);
      Observe(pass.name, *member);
    }
  }
}

// The lists of ids stay ascending.
void Pack(Function& function) {
  ssa::Packed packed = ssa::Pack(*function.func);
  function.packed = std::move(packed.bytes);
  for (ipo::Guess& guess : function.guesses) guess.call = packed.new_ids[guess.call];
  for (std::vector<ssa::ValueId>* ids : {&function.escapes.on_heap, &function.escapes.held}) {
    for (ssa::ValueId& id : *ids) id = packed.new_ids[id];
    std::ranges::sort(*ids);
  }
}

constexpr int kRoomToGrow = 50;

void Unpack(Function& function, int spare_percent) {
  if (!function.packed.empty())
    ssa::Unpack(*function.func, std::exchange(function.packed, {}), spare_percent);
}

void Run(Stage stage, Function& function) {
  Function* only[] = {&function};
  Run(stage, Group{only});
}

}  // namespace

std::span<const Pass> AllPasses() { return kPasses; }

void Observe(std::string_view step, const Function& function) {
  if (function.settings.dump) function.settings.dump(step, *function.func);
  if (function.settings.verify) ssa::Verify(*function.func);
}

void SimplifyAgain(Function& function) { Run(kTranslated, function); }

void RunTranslated(Function& function) {
  Activity activity("function", function.func->name.text());
  Observe("translate", function);
  Run(kTranslated, function);
  function.summary.signature = function.func->signature;
}

void Compact(Function& function) {
  Pack(function);
  Unpack(function, 0);
}

void PutAside(Function& function) {
  // Small bodies are inlined too often to be unpacked each time.
  constexpr int kMostCostOfUnpacked = 16;
  ipo::Summary& summary = function.summary;
  if (summary.body != nullptr && summary.cost <= kMostCostOfUnpacked) return Compact(function);
  Pack(function);
  if (summary.body != nullptr) summary.packed = function.packed;
}

void RunGrouped(Group group) {
  for (Function* member : group.members) Unpack(*member, group.members.size() == 1 ? kRoomToGrow : 0);
  Run(kGrouped, group);
}

Function TakeLive(Function& function) {
  bool is_offered = function.summary.body != nullptr;
  Function live{.settings = function.settings,
                .func = is_offered ? std::make_unique<ssa::Func>(*function.func) : std::move(function.func),
                .packed = is_offered ? function.packed : std::move(function.packed),
                .escapes = std::move(function.escapes)};
  Unpack(live, kRoomToGrow);
  return live;
}

void RunLive(Function& live) { Run(kLive, live); }

}  // namespace goral::path
