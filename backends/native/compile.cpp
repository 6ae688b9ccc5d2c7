// The native back end's passes, in order.
#include "backends/backend.h"
#include "backends/native/allocator.h"
#include "backends/native/checkers.h"
#include "backends/native/emit.h"
#include "backends/wasm/prepare.h"
#include "backends/wasm/reenter.h"
#include "backends/wasm/wasm.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/verifier.h"
#include "support/check.h"

namespace goral::backend {
namespace {

void ExpandPass(Unit& unit) {
  Expand(unit);
  ssa::RemoveCopies(unit.func);
}

void LowerPass(Unit& unit) {
  unit.first_of_rules = static_cast<ssa::ValueId>(unit.func.values.size());
  opt::Rewriter(unit.func, unit.machine.rules).Lower();
  ssa::RemoveUnreachableBlocks(unit.func);
  ssa::RemoveCopies(unit.func);
  ssa::RemoveDeadValues(unit.func);
}

constexpr struct {
  std::string_view name;
  void (*run)(Unit&);
  bool needs_registers = false;
} kPasses[] = {
    {"expand", ExpandPass},
    {"lower", LowerPass},
    {"schedule", Schedule, true},
    {"byproducts", UseByproducts, true},
};

}  // namespace

ssa::Symbol CompileFunction(ssa::Func& func, const Options& options) {
  Activity activity("making code for", func.name.text());
  if (options.verify) ssa::Verify(func);
  Unit unit{func, MachineOf(*func.target)};
  unit.verify = options.verify;
  func.values.reserve(2 * func.values.size());
  bool is_wasm = func.target->stack_machine;
  if (is_wasm) wasm::SpellOutChecksAndAtomics(func);
  if (is_wasm && options.optimize) wasm::ReenterLongLoops(func);
  for (const auto& pass : kPasses) {
    if (is_wasm && pass.needs_registers) continue;
    pass.run(unit);
    if (options.after_pass) options.after_pass(pass.name, func);
    if (options.verify) ssa::RequireNoFault(func, ssa::FindFault(func, ssa::Form::kExpanded));
  }

  if (is_wasm) return wasm::EmitFunction(unit, options.assembly);
  BlockOrder order(func);

  Liveness liveness(unit, order);
  Code code = Allocator(unit, order, liveness).Run();

  ssa::Symbol symbol{.name = func.name, .section = ssa::Section::kText, .marks = std::move(func.marks)};
  symbol.frame = std::make_unique<ssa::FrameInfo>();
  ssa::FrameInfo& info = *symbol.frame;
  Frame frame = BuildFrame(unit, order, code, info);
  if (options.verify) {
    ssa::RequireNoFault(func, FindAllocationFault(unit, order, liveness, code, frame, info));
    ssa::RequireNoFault(func, FindSlotFault(unit, frame, info));
  }
  Chunks chunks = Emit(unit, order, code, frame, options.assembly != nullptr);
  info.display_name = func.display_name;
  info.flags = func.flags;
  info.locs = std::move(func.locs);
  info.inlined = std::move(func.inlined);
  Assemble(unit.machine, chunks, symbol, options.assembly);
  return symbol;
}

}  // namespace goral::backend
