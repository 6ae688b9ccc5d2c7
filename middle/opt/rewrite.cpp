#include "middle/opt/rewrite.h"

#include "middle/opt/rewriter.h"
#include "middle/ssa/cleanup.h"

namespace goral::rules::generic {
bool MatchValue(opt::Rewriter& r, ssa::ValueId id);
bool MatchBlock(opt::Rewriter& r, const ssa::Block& root);
}  // namespace goral::rules::generic

namespace goral::opt {

constexpr RuleSet kGenericRules = {rules::generic::MatchValue, rules::generic::MatchBlock};

void ApplyGenericRules(ssa::Func& func) {
  Rewriter(func, kGenericRules).Simplify();
  ssa::RemoveUnreachableBlocks(func);
  ssa::RemoveCopies(func);
}

void Simplify(ssa::Func& func) {
  Rewriter(func, kGenericRules).Simplify();
  ssa::Cleanup(func);
}

void SimplifyClean(ssa::Func& func) {
  if (Rewriter(func, kGenericRules).Simplify()) ssa::Cleanup(func);
}

}  // namespace goral::opt
