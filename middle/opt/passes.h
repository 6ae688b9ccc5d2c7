// The machine-independent optimizer of one function.
#pragma once

#include <functional>
#include <span>

#include "middle/ssa/func.h"

namespace goral::opt {

// Each pass takes and leaves cleaned-up generic SSA.
struct Pass {
  std::string_view name;
  void (*run)(ssa::Func&);
};

// What to do after each pass.
struct Watch {
  bool verify = false;
  std::function<void(std::string_view pass, const ssa::Func&)> dump;
};

// Runs the pass, and dumps and verifies as asked.
void Run(const Pass& pass, ssa::Func& func, const Watch& watch);
void Run(std::span<const Pass> passes, ssa::Func& func, const Watch& watch);

// Cheap passes for every function that is translated: they let inlining and escape analysis see more. Alloc
// ops are still there, and nothing may be removed that makes a pointer escape.
std::span<const Pass> EarlyPasses();
// For the functions that are live, after escape analysis and before the back end.
std::span<const Pass> MainPasses();
// For the same functions, whether they are optimized or not.
std::span<const Pass> FinalPasses();

}  // namespace goral::opt
