#include "middle/ipo/guess.h"

#include <algorithm>

namespace goral::ipo {

using namespace ssa;  // NOLINT(google-build-using-namespace)

namespace {

// A callee is worth a test if it has one in so many of the samples that its line's callees have.
constexpr int64_t kLeastShare = 4;

ValueId Append(Func& func, BlockId block, Value value) {
  value.block = block;
  return func[block].values.emplace_back(func.values.Add(std::move(value)));
}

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
  const Value original = func[call];
  BlockId before = original.block;
  const BlockId ways[] = {func.NewBlock(), func.NewBlock()};
  BlockId after = func.NewBlock();
  func.MoveEnding(before, after);
  std::vector<ValueId>& values = func[before].values;
  auto at = std::ranges::find(values, call);
  func[after].values.assign(at, values.end());
  values.erase(at, values.end());
  for (ValueId id : func[after].values) func[id].block = after;

  ValueId address =
      Append(func, before, {.op = Op::Addr, .ty = Ty::kPtr, .loc = original.loc, .sym = function.id()});
  ValueId is_same =
      Append(func, before,
             {.op = Op::EqPtr, .ty = Ty::kI8, .loc = original.loc, .args = {original.args[0], address}});
  func[before].kind = BlockKind::kIf;
  func[before].loc = original.loc;
  func[before].controls = {is_same};
  for (BlockId way : ways) {
    func.AddEdge(before, way);
    func.AddEdge(way, after);
  }
  Value direct = original;
  direct.op = Op::Call;
  direct.sym = function.id();
  direct.args = Args(std::span(original.args).subspan(1));
  const Args calls = {Append(func, ways[0], direct), Append(func, ways[1], original)};

  // The call and its results become the phis, so their users stay as they are.
  for (ValueId id : func[after].values) {
    Args inputs = calls;
    if (id != call) {
      if (func[id].op != Op::Result) break;
      for (size_t way : {0, 1}) {
        Value result = func[id];
        result.args = {calls[way]};
        inputs[way] = Append(func, ways[way], result);
      }
    }
    func[id] = {.op = Op::Phi, .ty = func[id].ty, .block = after, .loc = original.loc, .args = inputs};
  }
  return calls[1];
}

}  // namespace goral::ipo
