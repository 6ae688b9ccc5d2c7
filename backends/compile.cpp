// Takes a function through the back end of its machine.
#include "backends/backend.h"
#include "backends/common/back_end.h"
#include "middle/ssa/verifier.h"
#include "support/check.h"

namespace goral::backend {

ssa::Symbol CompileFunction(ssa::Func& func, const Options& options) {
  Activity activity("making code for", func.name.text());
  if (options.verify) ssa::Verify(func);
  Unit unit{func, MachineOf(*func.target)};
  unit.verify = options.verify;
  unit.footprint_of = options.footprint_of;
  func.values.reserve(2 * func.values.size());
  const BackEnd& back_end = *unit.machine.back_end;
  bool is_expanded = false;
  for (const Pass& pass : back_end.passes) {
    if (pass.only_optimizing && !options.optimize) continue;
    pass.run(unit);
    if (options.after_pass) options.after_pass(pass.name, func);
    // What comes before expansion may already leave memory arguments as it does.
    is_expanded |= pass.run == Expand;
    if (options.verify && is_expanded) ssa::RequireNoFault(func, ssa::FindFault(func, ssa::Form::kExpanded));
  }
  ssa::Symbol symbol = back_end.emit(unit, options.assembly);
  symbol.marks = std::move(func.marks);
  symbol.frame->display_name = func.display_name;
  symbol.frame->flags = func.flags;
  symbol.frame->locs = std::move(func.locs);
  symbol.frame->inlined = std::move(func.inlined);
  for (const ssa::DebugVariable& variable : symbol.frame->variables) {
    if (symbol.keeps.empty() || symbol.keeps.back() != variable.type) symbol.keeps.push_back(variable.type);
  }
  return symbol;
}

}  // namespace goral::backend
