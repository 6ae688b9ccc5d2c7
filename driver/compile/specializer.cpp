#include "driver/compile/specializer.h"

#include <algorithm>

#include "middle/ipo/inline.h"
#include "middle/ssa/cleanup.h"

namespace goral::driver {
namespace {

// Costs are those of code that is not yet simplified.
constexpr int kMostCostOfSmall = 90;
constexpr size_t kMostCallsOfSmall = 4;
constexpr int kMostCostOfCopies = 2000;
constexpr size_t kMostFollowed = 48;

}  // namespace

const ipo::Usage* Specializer::UsageOf(Name function) {
  {
    std::lock_guard lock(mutex_);
    if (auto known = usages_.find(function); known != usages_.end()) return known->second.get();
  }
  std::unique_ptr<ipo::Usage> usage;
  ssagen::Definition definition =
      opaque_.contains(function) ? ssagen::Definition() : context_.Define(function);
  PackageFlags flags = definition.package != nullptr ? options_.flags(*definition.package) : PackageFlags();
  if (ssa::Func* func = definition.func.get(); func != nullptr && flags.optimize && flags.inline_calls &&
                                               !func->flags.noinline && !func->flags.nosplit &&
                                               !func->flags.in_runtime) {
    ssa::Cleanup(*func);
    usage = std::make_unique<ipo::Usage>(ipo::FindUsage(*func));
  }
  std::lock_guard lock(mutex_);
  return usages_.try_emplace(function, std::move(usage)).first->second.get();
}

void Specializer::Follow(Name function, uint32_t param, bool in_loop, Reach& reach) {
  if (reach.seen.size() == kMostFollowed || !reach.seen.emplace(function.id(), param, in_loop).second) return;
  const ipo::Usage* usage = UsageOf(function);
  if (usage == nullptr) return;
  for (const ipo::Usage::Call& call : usage->calls) {
    if (call.param != param) continue;
    reach.callers.insert(function);
    if (in_loop || call.in_loop) reach.repeated.insert(call.offset);
  }
  for (const ipo::Usage::Handover& handover : usage->handovers) {
    if (handover.param == param)
      Follow(handover.callee, handover.as_param, in_loop || handover.in_loop, reach);
  }
}

bool Specializer::IsSmall(Name function) {
  const ipo::Usage* usage = function.empty() ? nullptr : UsageOf(function);
  if (usage != nullptr && usage->flags.wrapper && usage->callees.size() == 1)
    usage = UsageOf(usage->callees[0]);
  return usage != nullptr && usage->is_straight && usage->cost <= kMostCostOfSmall &&
         usage->callees.size() <= kMostCallsOfSmall;
}

// Empty if there is none.
Name Specializer::FunctionAt(const ipo::Binding& binding, int64_t offset) {
  if (binding.is_closure) return offset == 0 ? binding.known : Name();
  std::unique_ptr<ssa::Symbol> table = context_.Define(binding.known).data;
  auto entry = std::ranges::find(table->relocs, offset, &ssa::Reloc::offset);
  return entry != table->relocs.end() ? entry->target : Name();
}

bool Specializer::Pays(Name callee, const ipo::Binding& binding, bool is_inherited) {
  bool is_func = !binding.known.text().starts_with(ssa::kItabPrefix);
  if (!is_inherited && is_func && !IsSmall(FunctionAt(binding, 0))) return false;
  Reach reach;
  Follow(callee, binding.param, false, reach);
  // The first copy was made for the sake of all these.
  if (is_inherited) return !reach.callers.empty();
  int cost = 0;
  for (Name caller : reach.callers) cost += UsageOf(caller)->cost;
  if (reach.repeated.empty() || cost > kMostCostOfCopies || reach.seen.size() == kMostFollowed) return false;
  // Inlining does better still, since the closure may then vanish.
  if (is_func) return cost > ipo::kFuncArgumentBudget;
  return std::ranges::all_of(reach.repeated,
                             [&](int64_t offset) { return IsSmall(FunctionAt(binding, offset)); });
}

Name Specializer::DeclareCopy(Name original, const ipo::Binding& binding) {
  std::string name = ipo::NameOfCopy(original, binding);
  {
    std::lock_guard lock(mutex_);
    copies_.try_emplace(Name(name), binding);
  }
  return context_.DeclareFunction(name, [&]() -> ssagen::Recipe {
    return [this, original, binding] {
      ssagen::Definition definition = context_.Define(original);
      definition.outline = nullptr;  // Reports are of the original.
      ipo::Bind(*definition.func, binding);
      return definition;
    };
  });
}

void Specializer::Redirect(ssa::Func& func) {
  if (func.flags.runs_once || func.flags.in_runtime || options_.checks_races) return;
  const ipo::Binding* own = nullptr;
  if (func.name.text().ends_with('}')) {
    std::lock_guard lock(mutex_);
    if (auto copy = copies_.find(func.name); copy != copies_.end()) own = &copy->second;
  }
  auto is_inherited = [&](const ipo::Binding& binding) {
    return own != nullptr && own->known == binding.known;
  };
  for (ssa::BlockId block : func.layout) {
    for (ssa::ValueId id : func[block].values) {
      ssa::Value& call = func[id];
      if (call.op != ssa::Op::Call || func.signatures[call.signature()].borrows) continue;
      std::vector<ipo::Binding> bindings = ipo::FindBindings(func, call, own);
      std::ranges::stable_partition(bindings, is_inherited);
      auto chosen = std::ranges::find_if(bindings, [&](const ipo::Binding& binding) {
        return Pays(call.symbol(), binding, is_inherited(binding));
      });
      if (chosen != bindings.end() &&
          UsageOf(call.symbol())->signature.params == func.signatures[call.signature()].params)
        call.sym = DeclareCopy(call.symbol(), *chosen).id();
    }
  }
}

}  // namespace goral::driver
