#include "driver/compile/start_up.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "frontend/ssagen/initializers.h"

namespace goral::driver {
namespace {

using types::Package;

using Initializers = std::vector<const types::Initializer*>;

// In source order.
Initializers InitializersOf(const Package& package) {
  Initializers all;
  for (const types::Object* object : package.objects) {
    const types::Var* var = object->AsVar();
    if (var != nullptr && var->initializer != nullptr && var->initializer->variables[0] == var)
      all.push_back(var->initializer);
  }
  return all;
}

// Some of a package's initializers. Finding them means checking their expressions, so the cache keeps the
// list.
Initializers Remembered(RecordCache& cache, RecordKind kind, const Package& package,
                        FunctionRef<Initializers()> find) {
  if (!cache.is_open()) return find();
  Name name(ssagen::SymbolPrefix(package) + ".");
  Initializers chosen;
  if (std::optional<Decoder> in = cache.Find(kind, name)) {
    for (Initializers all = InitializersOf(package); !in->done();) chosen.push_back(all[in->Number()]);
    return chosen;
  }
  chosen = find();
  cache.Add(kind, name, cache.HomeOf(name), [&package, chosen](Encoder& out) {
    std::unordered_map<const types::Initializer*, size_t> numbers;
    for (const types::Initializer* initializer : InitializersOf(package))
      numbers.emplace(initializer, numbers.size());
    for (const types::Initializer* initializer : chosen) out.Number(numbers.at(initializer));
  });
  return chosen;
}

std::vector<Name> Joined(std::span<const std::vector<Name>> lists) {
  std::vector<Name> all;
  for (const std::vector<Name>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace

StartUp::StartUp(ssagen::Context& context, RecordCache& cache, const Package& main)
    : context_(context), cache_(cache) {
  AddWithImports(*context.program.FindPackage(Name("runtime")));
  runtime_packages_ = packages_.size();
  AddWithImports(main);
}

// The next package is always the first by path whose imports are all done.
void StartUp::AddWithImports(const Package& root) {
  struct State {
    int missing = 0;
    std::vector<const Package*> importers;
  };
  std::unordered_map<const Package*, State> states;
  std::set<const Package*> done(packages_.begin(), packages_.end());
  std::map<std::string_view, const Package*> ready;
  std::vector<const Package*> work = {&root};
  states[&root];
  while (!work.empty()) {
    const Package* package = work.back();
    work.pop_back();
    for (const Package* imported : package->imports) {
      if (done.contains(imported)) continue;
      if (!states.contains(imported)) work.push_back(imported);
      states[imported].importers.push_back(package);
      ++states[package].missing;
    }
    if (states[package].missing == 0) ready[package->path.text()] = package;
  }
  while (!ready.empty()) {
    const Package* package = packages_.emplace_back(ready.extract(ready.begin()).mapped());
    for (const Package* importer : states[package].importers) {
      if (--states[importer].missing == 0) ready[importer->path.text()] = importer;
    }
  }
}

std::vector<Name> StartUp::Roots(ThreadPool& pool) const {
  std::vector<std::vector<Name>> roots(packages_.size());
  pool.ForEach(packages_.size(), [&](size_t index) {
    Initializers effects = Remembered(cache_, RecordKind::kEffects, *packages_[index], [&] {
      Initializers all = InitializersOf(*packages_[index]);
      std::erase_if(all, [&](const types::Initializer* initializer) {
        return !ssagen::HasEffects(context_, *initializer);
      });
      return all;
    });
    for (const types::Initializer* initializer : effects)
      roots[index].push_back(ssagen::InitializerSymbol(context_, *initializer));
    for (const types::Func* init : packages_[index]->init_functions)
      roots[index].push_back(context_.FuncSymbol(*init));
  });
  return Joined(roots);
}

StartUp::Order StartUp::FindOrder(FunctionRef<bool(Name)> is_live, ThreadPool& pool) const {
  std::vector<std::vector<Name>> steps(packages_.size());
  pool.ForEach(packages_.size(), [&](size_t index) {
    const Package& package = *packages_[index];
    std::unordered_map<const types::Initializer*, Name> live;
    for (const types::Initializer* initializer : InitializersOf(package)) {
      Name symbol = ssagen::InitializerName(*initializer);
      if (is_live(symbol)) live[initializer] = symbol;
    }
    if (live.size() == 1) steps[index].push_back(live.begin()->second);
    if (live.size() > 1) {
      Initializers order = Remembered(cache_, RecordKind::kOrder, package, [&] {
        std::span<const types::Initializer* const> all = context_.program.InitOrder(package);
        return Initializers(all.begin(), all.end());
      });
      for (const types::Initializer* initializer : order) {
        if (live.contains(initializer)) steps[index].push_back(live[initializer]);
      }
    }
    for (const types::Func* init : package.init_functions) steps[index].push_back(context_.FuncSymbol(*init));
  });
  return {Joined(std::span(steps).first(runtime_packages_)),
          Joined(std::span(steps).subspan(runtime_packages_))};
}

}  // namespace goral::driver
