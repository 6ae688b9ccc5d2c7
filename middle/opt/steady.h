// Finds the loop variables that never change, although iterations compute them anew.
//
// Assumes: nothing beyond the Go spec.
// Cost:    bounded for each phi.
#pragma once

#include <optional>

#include "middle/opt/facts.h"

namespace goral::opt {

// The constant with which an integer phi starts, if every way that leads back to it gives that again.
std::optional<int64_t> SteadyValue(const ssa::Func& func, const Facts& facts, ssa::ValueId phi);

}  // namespace goral::opt
