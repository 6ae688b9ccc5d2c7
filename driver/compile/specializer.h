// Gives a call that passes a small function, or an interface with small methods, its own copy of a callee
// that calls those again and again, such as a sort. In the copy they can be inlined.
//
// A copy's name spells what it is made from, and the choice rests on the source of those alone. So copies are
// cached like instances of generic functions. A copy knows one argument only, since the combinations of
// several multiply along a chain of calls.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "driver/compile/compile.h"
#include "frontend/ssagen/context.h"
#include "middle/ipo/specialize.h"

namespace goral::driver {

// Any thread may call any member.
class Specializer {
 public:
  Specializer(ssagen::Context& context, const CompileOptions& options, const std::unordered_set<Name>& opaque)
      : context_(context), options_(options), opaque_(opaque) {}

  // Redirects the calls of a function that has just been translated and simplified.
  void Redirect(ssa::Func& func);
  // Whether it is straight code that is likely to be inlined.
  bool IsSmall(Name function);

 private:
  // What becomes of one argument, in the callee and in all that it is handed on to.
  struct Reach {
    std::set<std::tuple<uint32_t, uint32_t, bool>> seen;  // Function, parameter, and whether in a loop.
    std::unordered_set<Name> callers;                     // The functions that call through it.
    std::set<int64_t> repeated;                           // The offsets of the calls that loops make.
  };

  // Null if the function must stay as it is.
  const ipo::Usage* UsageOf(Name function);
  void Follow(Name function, uint32_t param, bool in_loop, Reach& reach);
  Name FunctionAt(const ipo::Binding& binding, int64_t offset);
  bool Pays(Name callee, const ipo::Binding& binding, bool is_inherited);
  Name DeclareCopy(Name original, const ipo::Binding& binding);

  ssagen::Context& context_;
  const CompileOptions& options_;
  const std::unordered_set<Name>& opaque_;
  std::mutex mutex_;
  std::unordered_map<Name, std::unique_ptr<ipo::Usage>> usages_;
  std::unordered_map<Name, ipo::Binding> copies_;
};

}  // namespace goral::driver
