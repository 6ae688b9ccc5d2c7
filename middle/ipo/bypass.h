// Gives a call an alternative that a test chooses.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ipo {

// Use it as: make it, add the values of the test, Branch, add those of the alternative, Join. The function
// then needs a Cleanup.
class Bypass {
 public:
  Bypass(ssa::Func& func, ssa::ValueId call);

  // The call as it was.
  const ssa::Value& call() const { return call_; }
  ssa::ValueId Add(ssa::Op op, ssa::Ty ty, const ssa::Args& args = {}, int64_t aux = 0, uint32_t sym = 0);
  // The alternative runs if the condition holds.
  void Branch(ssa::ValueId condition);
  // `results` has a value for each part of the signature's results that is no block. Returns the call's new
  // id.
  ssa::ValueId Join(const ssa::Args& results, ssa::ValueId memory);

 private:
  ssa::Func& func_;
  ssa::ValueId id_;
  ssa::Value call_;
  ssa::BlockId current_;
  ssa::BlockId calling_;
  ssa::BlockId after_;
};

}  // namespace goral::ipo
