// Stands in for code generation in a tree that lacks it, so that programs can be type-checked.
#include "backends/backend.h"
#include "driver/compile/compile.h"

std::span<const goral::ssa::Target* const> goral::backend::AllTargets() {
  static const ssa::Target target{
      .goos = "linux",
      .goarch = "amd64",
      .host_machine = "x86_64",
      .int_arg_registers = 9,
      .runtime_source =
          "package runtime; type intRegs struct{a uintptr}; type floatRegs struct{a float64}; const "
          "(hasLinkRegister = false; sigactionRestorers = 9; signalLink = 9; signalPC = 9; signalSP = 9; "
          "sysClockGettime = 9; sysClone = 9; sysExit = 9; sysExitGroup = 9; sysFcntl = 9; sysFutex = 9; "
          "sysGetpid = 9; sysGettid = 9; sysMadvise = 9; sysMmap = 9; sysMunmap = 9; sysNanosleep = 9; "
          "sysRead = 9; sysRtSigaction = 9; sysRtSigprocmask = 9; sysRtSigreturn = 9; sysSchedGetaffinity = "
          "9; sysSchedYield = 9; sysSigaltstack = 9; sysTgkill = 9; sysWrite = 9)"};
  static const ssa::Target* const all[] = {&target};
  return all;
}

bool goral::driver::CompileProgram(types::Program& program, const CompileOptions&, ThreadPool&) {
  program.diagnostics().Error(Pos::kNone, "this goral was built without code generation");
  return false;
}
