#include "middle/ipo/guess.h"

#include <algorithm>

#include "middle/ssa/bypass.h"

namespace goral::ipo {

using namespace ssa;  // NOLINT(google-build-using-namespace)

namespace {

// A callee is worth a test if it has one in so many of the samples that its line's callees have.
constexpr int64_t kLeastShare = 4;

}  // namespace

std::vector<Guess> GuessCallees(const Func& func, const Profile& profile,
                                FunctionRef<Name(Name function, bool is_method)> resolve) {
  std::vector<Guess> guesses;
  if (!profile.HasSamples(func.display_name)) return guesses;
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      const Value& call = func[id];
      if (call.op != Op::CallIndirect || func.signatures[call.signature()].convention != Convention::kGo)
        continue;
      // The line may have other calls too. Those of another method's name cannot be this one.
      std::string_view key = call.symbol().text();
      key = key.substr(0, key.find(' '));
      auto method_of = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
      std::vector<Profile::Callee> callees = profile.At(Profile::PlaceOf(func, call.loc)).callees;
      std::erase_if(callees, [&](const Profile::Callee& callee) {
        return !key.empty() && method_of(callee.function.text()) != method_of(key);
      });
      int64_t samples = 0;
      for (const Profile::Callee& callee : callees) samples += callee.samples;
      for (const Profile::Callee& callee : callees) {
        if (!profile.IsHot(callee) || callee.samples * kLeastShare < samples) break;
        if (Name function = resolve(callee.function, !key.empty()); !function.empty())
          guesses.push_back({id, function});
      }
    }
  }
  return guesses;
}

ValueId GuardCall(Func& func, ValueId call, Name function) {
  Bypass bypass(func, call);
  const Value& indirect = bypass.call();
  bypass.Branch(bypass.Add(Op::EqPtr, Ty::kI8,
                           {indirect.args[0], bypass.Add(Op::Addr, Ty::kPtr, {}, 0, function.id())}));
  ValueId direct =
      bypass.Add(Op::Call, Ty::kMem, Args(std::span(indirect.args).subspan(1)), indirect.aux, function.id());
  Args results;
  for (const Part& part : func.signatures[indirect.signature()].results) {
    results.push_back(part.place == Part::Place::kBlock
                          ? ValueId::kNone
                          : bypass.Add(Op::Result, part.ty, {direct}, std::ssize(results)));
  }
  return bypass.Join(results, direct);
}

}  // namespace goral::ipo
