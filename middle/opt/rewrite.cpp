#include "middle/opt/rewrite.h"

#include "middle/opt/rewriter.h"
#include "middle/ssa/cleanup.h"

namespace goral::rules::generic {
bool MatchValue(opt::Rewriter& r, ssa::ValueId id);
bool MatchBlock(opt::Rewriter& r, const ssa::Block& root);
}  // namespace goral::rules::generic

namespace goral::opt {

void ApplyGenericRules(ssa::Func& func) {
  Rewriter(func, {rules::generic::MatchValue, rules::generic::MatchBlock}).Simplify();
  ssa::RemoveUnreachableBlocks(func);
  ssa::RemoveCopies(func);
}

void Simplify(ssa::Func& func) {
  ApplyGenericRules(func);
  ssa::RemoveDeadValues(func);
  ssa::MergeBlocks(func);
}

}  // namespace goral::opt
