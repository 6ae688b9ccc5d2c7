// Gives a call an alternative that a test chooses.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ssa {

// Use it as: make it, add the values of the test, Branch, add those of the alternative, Join. The function
// then needs a Cleanup.
class Bypass {
 public:
  Bypass(Func& func, ValueId call);

  // The call as it was.
  const Value& call() const { return call_; }
  ValueId Add(Op op, Ty ty, const Args& args = {}, int64_t aux = 0, uint32_t sym = 0);
  // The alternative runs if the condition holds.
  void Branch(ValueId condition);
  // `results` has a value for each part of the signature's results that is no block. Returns the call's new
  // id.
  ValueId Join(const Args& results, ValueId memory);

 private:
  Func& func_;
  ValueId id_;
  Value call_;
  BlockId current_;
  BlockId calling_;
  BlockId after_;
};

}  // namespace goral::ssa
