#include "middle/opt/passes.h"

#include "middle/opt/barriers.h"
#include "middle/opt/clear_loops.h"
#include "middle/opt/combine.h"
#include "middle/opt/cse.h"
#include "middle/opt/dead_stores.h"
#include "middle/opt/defers.h"
#include "middle/opt/flatten.h"
#include "middle/opt/hoist.h"
#include "middle/opt/prove.h"
#include "middle/opt/reassociate.h"
#include "middle/opt/rewrite.h"
#include "middle/opt/rotate.h"
#include "middle/opt/selects.h"
#include "middle/opt/thread_jumps.h"
#include "middle/opt/unroll.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/verifier.h"
#include "support/check.h"

namespace goral::opt {
namespace {

constexpr Pass kEarly[] = {
    {"simplify", Simplify},
    // Already here, so that the functions of encoding/binary are small enough to inline.
    {"combine", CombineAccesses},
};

constexpr Pass kMain[] = {
    {"simplify", Simplify},
    {"defers", ExpandDeferredCalls},
    {"flatten", FlattenLoops},
    // Before cse, which finds more once the paths of an inlined call are apart.
    {"thread", ThreadJumps},
    {"cse", MergeEqualValues},
    // After cse: a fact proved about one len(s) must reach the others.
    {"prove", Prove},
    {"resimplify", Simplify},
    // After prove, which learns more from a branch than from a Select, and knows loops by their first test.
    {"selects", MakeSelects},
    {"dead-stores", RemoveDeadStores},
    // After prove, since a check between two stores keeps them apart.
    {"combine", CombineAccesses},
    {"rotate", RotateLoops},
    {"hoist", HoistInvariants},
    // After hoist, which takes the checks and the loads of the slice out of such a loop.
    {"clear-loops", ReplaceClearLoops},
    {"unroll", UnrollLoops},
    // Last, since the rules would move the constants outwards again.
    {"reassociate", Reassociate},
};

constexpr Pass kFinal[] = {
    {"barriers", InsertWriteBarriers},
};

}  // namespace

std::span<const Pass> EarlyPasses() { return kEarly; }
std::span<const Pass> MainPasses() { return kMain; }
std::span<const Pass> FinalPasses() { return kFinal; }

void Run(const Pass& pass, ssa::Func& func, const Watch& watch) {
  Activity activity("pass", pass.name);
  pass.run(func);
  if (watch.dump) watch.dump(pass.name, func);
  if (watch.verify) ssa::Verify(func);
}

void Run(std::span<const Pass> passes, ssa::Func& func, const Watch& watch) {
  for (const Pass& pass : passes) Run(pass, func, watch);
}

}  // namespace goral::opt
