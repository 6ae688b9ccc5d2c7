// Stands in for code generation in a tree that lacks it, so that programs can be type-checked.
#include "backends/backend.h"
#include "driver/compile/compile.h"

std::span<const goral::ssa::Target* const> goral::backend::AllTargets() {
  static const ssa::Target target{.goos = "linux", .goarch = "amd64", .host_machine = "x86_64", .int_arg_registers = 9};
  static const ssa::Target* const all[] = {&target};
  return all;
}

bool goral::driver::CompileProgram(types::Program& program, const CompileOptions&, ThreadPool&) {
  program.diagnostics().Error(Pos::kNone, "this goral was built without code generation");
  return false;
}
