#include "driver/compile/pipeline.h"

#include <array>

#include "driver/compile/call_graph.h"
#include "driver/compile/stages.h"
#include "driver/compile/unit_cache.h"
#include "link/packed_frame.h"
#include "middle/ipo/devirtualize.h"
#include "middle/ipo/likely_methods.h"
#include "middle/path/passes.h"
#include "support/check.h"
#include "support/permanent.h"

namespace goral::driver {

Pipeline::Pipeline(ssagen::Context& context, const CompileOptions& options, ThreadPool& pool,
                   RecordCache& cache, std::unordered_set<Name> opaque)
    : context_(context), options_(options), pool_(pool), cache_(cache), opaque_(std::move(opaque)) {
  for (const auto& [variable, value] : options.strings)
    UnitOf(context.Resolve(Name(variable))).is_given = true;
  for (size_t index = 0; index < Index(ssa::Helper::kCount) && context.target.plain_calls; ++index) {
    auto helper = static_cast<ssa::Helper>(index);
    if (ssa::InfoOf(helper, context.target).kind == ssa::HelperInfo::kLeaf)
      leaf_helpers_.push_back(context.RuntimeSymbol(helper));
  }
}

Unit& Pipeline::UnitOf(Name name) {
  return *units_.Intern(name, [&] { return NewPermanent<Unit>(name); });
}

bool Pipeline::IsLive(Name name) { return UnitOf(name).live; }

void Pipeline::Request(std::span<Unit* const> units) {
  std::vector<Unit*> fresh;
  {
    std::lock_guard lock(mutex_);
    for (Unit* unit : units) {
      if (!std::exchange(unit->requested, true)) fresh.push_back(translated_.emplace_back(unit));
    }
  }
  for (Unit* unit : fresh) pool_.Submit([this, unit] { Translate(*unit); });
}

void Pipeline::Translate(Unit& unit) {
  ssagen::Definition definition = context_.Define(unit.name);
  if (definition.func == nullptr) return;
  if (definition.release) definition.release();
  bool may_guess = options_.profile != nullptr && definition.package != nullptr &&
                   !context_.options.serves_runtime(*definition.package);
  Begin(unit, std::move(definition), options_);
  Code& code = *unit.code;
  bool inlines = code.settings.optimize && code.settings.inline_calls;
  if (inlines) specializer_.Redirect(*code.func);
  ipo::KeepLikelyMethods(*code.func, [&](Name method) { return inlines && specializer_.IsSmall(method); });
  for (Name itab : ipo::FindUsefulItabs(*code.func)) {
    // Its weak relocations are the methods.
    std::unique_ptr<ssa::Symbol> table = context_.Define(itab).data;
    for (const ssa::Reloc& reloc : table->relocs) {
      if (reloc.weak) code.func->known_methods.push_back({itab, reloc.offset, reloc.target});
    }
  }
  for (Name name : ipo::FindCallees(*code.func)) {
    if (!opaque_.contains(name)) code.callees.push_back(&UnitOf(name));
  }
  code.callees = NeededCallees(cache_, unit, std::move(code.callees));
  if (may_guess) {
    code.guesses = ipo::GuessCallees(*code.func, *options_.profile, [&](Name name, bool is_method) {
      return context_.ResolveCallee(name, is_method);
    });
    for (const ipo::Guess& guess : code.guesses) code.callees.push_back(&UnitOf(guess.function));
  }
  path::PutAside(code);
  Request(code.callees);
}

void Pipeline::MarkLive(Name name, Unit* user, std::vector<Unit*>& found) {
  Unit& unit = UnitOf(name);
  if (unit.live) return;
  unit.live = true;
  unit.first_user = user;
  live_.push_back(&unit);
  found.push_back(&unit);
}

void Pipeline::Follow(Unit& unit, std::vector<Unit*>& found) {
  const ssa::Symbol& symbol = *unit.symbol;
  // Most are live already, and need no lock.
  std::vector<Name> fresh;
  auto note = [&](Name name) {
    if (!IsLive(name)) __builtin_prefetch(fresh.emplace_back(name).text().data());
  };
  for (const ssa::Reloc& reloc : symbol.relocs) {
    if (!reloc.weak) note(reloc.target);
  }
  std::ranges::for_each(symbol.keeps, note);
  std::erase_if(fresh, [&](Name name) { return !follows_(name); });
  if (fresh.empty() && symbol.conditional.empty() && symbol.marks.empty()) return;
  std::lock_guard lock(mutex_);
  for (Name name : fresh) MarkLive(name, &unit, found);
  auto reach = [&](Name target, Unit* user) {
    if (follows_(target)) MarkLive(target, user, found);
  };
  for (auto [key, target] : symbol.conditional) {
    live_keys_.contains(key) ? reach(target, &unit) : conditional_[key].push_back({target, &unit});
  }
  for (Name key : symbol.marks) {
    if (!live_keys_.insert(key).second) continue;
    for (auto [target, user] : std::exchange(conditional_[key], {})) reach(target, user);
  }
}

// Makes the symbols of live units. Data is small, so it is done on the spot.
void Pipeline::CompleteAll(std::vector<Unit*> units) {
  while (!units.empty()) {
    if (constexpr ptrdiff_t kShare = 32; std::ssize(units) > 2 * kShare) {
      pool_.Submit([this, share = std::vector(units.end() - kShare, units.end())] { CompleteAll(share); });
      units.resize(units.size() - kShare);
      continue;
    }
    Unit* unit = units.back();
    units.pop_back();
    if (HasSymbol(cache_, *unit)) {
      Make(*unit);
      Follow(*unit, units);
    } else if (unit->prepared && (unit->code != nullptr || context_.IsFunction(unit->name))) {
      if (unit->code != nullptr) pool_.Submit([this, unit] { Complete(*unit); });
    } else if (NeedsUserToDeclare(*unit)) {
      std::lock_guard lock(mutex_);
      undeclared_.push_back(unit);
    } else if (context_.IsFunction(unit->name)) {
      std::lock_guard lock(mutex_);
      waiting_.push_back(unit);
    } else if ((unit->symbol = context_.Define(unit->name).data)) {
      link::PackFrame(*unit->symbol, context_.target, options_.tracks_variables);
      Follow(*unit, units);
    }
  }
}

// A cached symbol names others without saying how to make them. Mostly the name is enough.
bool Pipeline::NeedsUserToDeclare(const Unit& unit) {
  if (unit.is_declared || unit.first_user == nullptr || !unit.first_user->recalled.has_symbol) return false;
  if (context_.IsDeclared(unit.name)) return false;
  context_.Resolve(unit.name);
  return !context_.IsDeclared(unit.name);
}

// Has the symbol declared by making its user anew. Returns false if that takes another wave.
bool Pipeline::DeclareThroughUser(Unit& unit) {
  if (NeedsUserToDeclare(unit)) {
    Unit& user = *unit.first_user;
    if (!DeclareThroughUser(user)) return false;
    if (!context_.IsFunction(user.name)) {
      context_.Define(user.name);
    } else if (!user.prepared) {
      Request(std::array{&user});
      return false;
    }
  }
  return unit.is_declared = true;
}

// For a unit that is prepared or in the cache. A leaf may be wanted by several threads at once.
void Pipeline::Make(Unit& unit) {
  using enum Unit::Making;
  if (Unit::Making found = kNotStarted; !unit.making.compare_exchange_strong(found, kUnderWay))
    return unit.making.wait(kUnderWay);
  if (!RecallSymbol(cache_, unit)) {
    auto footprint_of = [&](Name callee) { return FootprintOf(unit, callee); };
    Generate(unit, options_, cache_, footprint_of, context_.program.diagnostics());
  }
  unit.making = kDone;
  unit.making.notify_all();
}

// No thread may come to wait for itself. Any function may call the helpers, even one of them, so a helper
// learns only of those before it. The other leaves have heights, which fall.
ssa::Footprint Pipeline::FootprintOf(const Unit& caller, Name callee) {
  auto own_place = std::ranges::find(leaf_helpers_, caller.name);
  bool is_known = std::find(leaf_helpers_.begin(), own_place, callee) != own_place ||
                  (own_place == leaf_helpers_.end() &&
                   std::ranges::binary_search(caller.code->leaves, callee, ipo::ByIdOfName));
  if (!is_known) return {};
  Unit& leaf = UnitOf(callee);
  Make(leaf);
  return leaf.symbol->packed_frame != nullptr ? leaf.symbol->packed_frame->footprint : ssa::Footprint();
}

void Pipeline::RequestLeafHelpers() {
  for (Name helper : leaf_helpers_) {
    if (Unit& unit = UnitOf(helper); !HasSymbol(cache_, unit)) Request(std::array{&unit});
  }
}

void Pipeline::Complete(Unit& unit) {
  Make(unit);
  std::vector<Unit*> found;
  Follow(unit, found);
  CompleteAll(std::move(found));
}

void Pipeline::Reach(std::span<const Name> roots, std::function<bool(Name)> follows) {
  follows_ = std::move(follows);
  std::vector<Unit*> wave;
  for (Name root : roots) MarkLive(root, nullptr, wave);
  while (!wave.empty()) {
    {
      Activity activity("phase", "generate");
      pool_.Submit([&] { CompleteAll(wave); });
      pool_.Wait();
    }
    Activity activity("phase", "translate and prepare");
    wave = std::exchange(waiting_, {});
    Request(wave);
    RequestLeafHelpers();
    if (wave.empty()) {
      wave = std::exchange(undeclared_, {});
      pool_.Submit([&] {
        for (Unit* unit : wave) DeclareThroughUser(*unit);
      });
    }
    pool_.Wait();
    ForEachGroup(translated_, pool_, [&](std::span<Unit*> members) {
      // Only callees in the call graph are asked for, directly or through inlined code, so the answer is
      // settled.
      Prepare(
          members, [&](Name name) { return opaque_.contains(name) ? nullptr : &UnitOf(name); },
          leaf_helpers_);
      KeepSummaries(cache_, members);
    });
    for (Unit* unit : std::exchange(translated_, {})) unit->prepared = true;
  }
}

}  // namespace goral::driver
