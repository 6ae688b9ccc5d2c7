// What the driver asks of the back ends: the targets, and code for one function.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/function_ref.h"

namespace goral::backend {

// One for each folder of descriptions, by ascending name.
std::span<const ssa::Target* const> AllTargets();

struct Options {
  bool optimize = true;
  bool verify = false;              // Check the function after each pass, and its registers and stack maps.
  std::string* assembly = nullptr;  // If set, a listing is appended.
  std::function<void(std::string_view pass, const ssa::Func&)> after_pass;
  const FunctionRef<ssa::Footprint(Name callee)>* footprint_of = nullptr;  // Without it, none is known.
};

// Whether the slots and stack arguments reach 1 GiB. Such a function cannot be compiled.
bool HasHugeFrame(const ssa::Func& func);

// Turns generic SSA without Alloc and AllocArray into code. The function is used up. Any thread may call
// this.
ssa::Symbol CompileFunction(ssa::Func& func, const Options& options);

}  // namespace goral::backend
