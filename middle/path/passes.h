// The path of a function through the middle end. passes.cpp has the table of all its passes.
#pragma once

#include "middle/path/function.h"

namespace goral::path {

enum class Stage : uint8_t {
  // For every function that is translated, and again after inlining into it: cheap passes that let the next
  // stage see more. Alloc ops are still there, and nothing may be removed that makes a pointer escape.
  kTranslated,
  kGrouped,  // For each recursive group, once its callees have had this stage.
  kLive,     // For the functions that the program reaches. Then comes a back end.
};

// Each pass takes and leaves cleaned-up generic SSA.
struct Pass {
  enum When : uint8_t { kAlways, kOptimizing, kNotOptimizing };

  std::string_view name;
  Stage stage;
  When when;
  void (*run)(ssa::Func&);                 // For one that needs only the function;
  void (*run_on_group)(Group&) = nullptr;  // otherwise this, which is run always.
};

std::span<const Pass> AllPasses();

void RunTranslated(Function& function);
void RunGrouped(Group group);
// Gives all that the last stage reads. A body that others may inline stays as it is.
Function TakeLive(Function& function);
// Leaves the function for the back end.
void RunLive(Function& live);

// Between two stages a function may wait for all the others, so this makes it small. Until the next stage,
// only a body that is offered for inlining may be read.
void PutAside(Function& function);
// Drops the room of the values and blocks that are gone. Ids change.
void Compact(Function& function);

// Dumps and verifies the function, as its settings ask.
void Observe(std::string_view step, const Function& function);
// The stage kTranslated, for a function that has changed since.
void SimplifyAgain(Function& function);

}  // namespace goral::path
