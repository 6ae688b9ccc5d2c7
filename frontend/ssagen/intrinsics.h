// The functions of GOROOT and the runtime that become ops instead of calls.
//
// Assumes: the library's function of that name does what its documentation says. A carry is 0 or 1.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

struct IntrinsicCall {
  const types::Func& declaration;
  std::span<const Operand> args;
  TypeList results;

  // The first leaf of an argument.
  ValueId operator[](size_t index) const { return args[index][0]; }
};

// Gives the leaves of the results.
using Intrinsic = Args (*)(Emitter& e, const IntrinsicCall& call);

// Null for an ordinary function.
Intrinsic FindIntrinsic(const types::Func& func);
Operands Expand(Emitter& e, Intrinsic intrinsic, const types::Func& func, std::span<const Operand> args,
                TypeList results);

// atomics.cpp. For a function without a body of package sync/atomic or internal/runtime/atomic.
Intrinsic FindAtomic(std::string_view name);
// wide_arithmetic.cpp. For a call of a function that has a body, which serves wherever this gives null.
Intrinsic FindWideArithmetic(const types::Func& func, const ssa::Target& target);
// vectors.cpp. For an exported function without a body of package internal/vector.
Intrinsic FindVectorOp(std::string_view name);

}  // namespace goral::ssagen
