// Makes functions from text, for a machine that has only the generic ops.
#pragma once

#include <gtest/gtest.h>

#include "middle/ssa/target.h"
#include "middle/ssa/text.h"
#include "middle/ssa/verifier.h"

namespace goral::ipo {

inline std::unique_ptr<ssa::Func> Parse(std::string_view text) {
  static const ssa::Target kTarget = [] {
    ssa::Target target;
    target.ops = ssa::GenericOps();
    return target;
  }();
  std::string error;
  std::unique_ptr<ssa::Func> func = ssa::ParseFunc(kTarget, text, error);
  if (func == nullptr) throw std::invalid_argument(error);
  EXPECT_EQ(ssa::FindFault(*func), "");
  return func;
}

inline int Count(const ssa::Func& func, ssa::Op op) {
  int count = 0;
  for (ssa::BlockId block : func.layout) {
    for (ssa::ValueId id : func[block].values) count += func[id].op == op ? 1 : 0;
  }
  return count;
}

}  // namespace goral::ipo
