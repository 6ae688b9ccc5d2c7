#include "middle/opt/passes.h"

#include "middle/ssa/cleanup.h"
#include "middle/ssa/verifier.h"
#include "support/check.h"

namespace goral::opt {
namespace {

constexpr Pass kEarly[] = {
    {"cleanup", ssa::Cleanup},
};

constexpr Pass kMain[] = {
    {"cleanup", ssa::Cleanup},
};

}  // namespace

std::span<const Pass> EarlyPasses() { return kEarly; }
std::span<const Pass> MainPasses() { return kMain; }

void Run(const Pass& pass, ssa::Func& func, const Watch& watch) {
  Activity activity("pass", pass.name);
  pass.run(func);
  ssa::Cleanup(func);
  if (watch.dump) watch.dump(pass.name, func);
  if (watch.verify) ssa::Verify(func);
}

void Run(std::span<const Pass> passes, ssa::Func& func, const Watch& watch) {
  for (const Pass& pass : passes) Run(pass, func, watch);
}

}  // namespace goral::opt
