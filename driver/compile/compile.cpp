#include "driver/compile/compile.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "driver/compile/dependencies.h"
#include "driver/compile/pipeline.h"
#include "driver/compile/start_up.h"
#include "driver/compile/unit_cache.h"
#include "frontend/ssagen/host_calls.h"
#include "frontend/ssagen/initializers.h"
#include "link/link.h"
#include "support/check.h"

namespace goral::driver {
namespace {

std::string_view WhyUndefined(std::string_view symbol, const CompileOptions& options) {
  if (ssa::PrefixOfSymbol(symbol) == "runtime")
    return "Goral's runtime is not gc's: a package that depends on the insides of that needs a portable "
           "version";
  if (options.assembly != nullptr) return "neither a Go file nor an assembly file of this build defines it";
  return "Goral builds no assembly for this target: the package needs a portable version of it";
}

std::vector<std::pair<std::string_view, const Unit*>> SortedByName(std::span<Unit* const> units,
                                                                   ThreadPool& pool) {
  // The threads share out the first letters.
  std::vector<std::vector<std::pair<std::string_view, const Unit*>>> groups(256);
  for (const Unit* unit : units) {
    std::string_view name = unit->name.text();
    groups[name.empty() ? 0 : static_cast<unsigned char>(name[0])].emplace_back(name, unit);
  }
  std::vector<size_t> letters(groups.size());
  std::iota(letters.begin(), letters.end(), 0);
  std::ranges::sort(letters, std::greater(), [&](size_t letter) { return groups[letter].size(); });
  pool.ForEach(letters.size(), [&](size_t index) {
    std::ranges::sort(groups[letters[index]], {}, [](const auto& item) { return item.first; });
  });
  auto joined = groups | std::views::join;
  return {joined.begin(), joined.end()};
}

// By name. A live symbol that nothing defines is an error.
std::vector<const ssa::Symbol*> LiveSymbols(const Pipeline& pipeline, const CompileOptions& options,
                                            Diagnostics& diagnostics, ThreadPool& pool) {
  std::vector<const ssa::Symbol*> symbols;
  bool had_errors = diagnostics.has_errors();
  for (auto [name, unit] : SortedByName(pipeline.live(), pool)) {
    if (unit->symbol != nullptr) {
      symbols.push_back(unit->symbol.get());
    } else if (!had_errors) {
      if (name.ends_with(ssa::kAssemblySuffix)) name.remove_suffix(ssa::kAssemblySuffix.size());
      diagnostics.Error(Pos::kNone, "{} has no definition, but {} needs it\n\t{}", name,
                        unit->first_user != nullptr ? unit->first_user->name.text() : "the program",
                        WhyUndefined(name, options));
    }
  }
  return symbols;
}

std::vector<const types::Func*> FindExports(const types::Program& program) {
  std::vector<const types::Func*> exports;
  for (const types::Package* package : program.Packages()) {
    for (const types::Object* object : package->objects) {
      const types::Func* func = object->AsFunc();
      if (func != nullptr && !func->directives.wasm_export_name.empty()) exports.push_back(func);
    }
  }
  return exports;
}

void AddExports(ssagen::Context& context, std::vector<Name>& roots) {
  if (!context.target.has_host) return;
  std::set<std::string_view> names = {context.target.host_memory, "_start", "_initialize"};
  for (const types::Func* func : FindExports(context.program)) {
    std::string_view name = func->directives.wasm_export_name.text();
    if (!names.insert(name).second)
      context.program.diagnostics().Error(func->pos, "go:wasmexport: {} is already exported", name);
    if (Name symbol = ssagen::ExportSymbol(context, *func); !symbol.empty())
      roots.insert(roots.end(), {symbol, context.RuntimeSymbol(ssa::Helper::hostStack)});
  }
}

void AddExportsToC(ssagen::Context& context, std::vector<Name>& roots) {
  for (const types::Package* package : context.program.Packages()) {
    for (const types::Object* object : package->linknamed) {
      if (object->linkname.text().starts_with(ssa::kExportPrefix))
        roots.push_back(context.Resolve(object->linkname));
    }
  }
}

// Only a program that reads the processor's features asks for them, since that takes the assembler.
std::vector<Name> FeatureProbes(ssagen::Context& context, const Pipeline& pipeline) {
  Name probe("internal/cpu.probe");
  bool is_wanted =
      context.FindDeclaration(probe) != nullptr && std::ranges::any_of(pipeline.live(), [](const Unit* unit) {
        return unit->name.text().starts_with("internal/cpu.");
      });
  return is_wanted ? std::vector{context.Resolve(probe)} : std::vector<Name>();
}

// Modules such as purego call C without cgo, by imitating gc's runtime/cgo. The library tests for C first.
void RefuseCallsOfC(const types::Program& program, Pipeline& pipeline) {
  Name call("runtime.cgocall");
  if (!pipeline.IsLive(call)) return;
  for (const Unit* unit : pipeline.live()) {
    if (unit->symbol == nullptr || std::ranges::count(unit->symbol->relocs, call, &ssa::Reloc::target) == 0)
      continue;
    for (const types::Package* package : program.Packages()) {
      if (package->in_goroot || ssagen::SymbolPrefix(*package) != ssa::PrefixOfSymbol(unit->name.text()))
        continue;
      program.diagnostics().Error(
          Pos::kNone, "{} calls C through runtime.cgocall, which needs cgo; build with CGO_ENABLED=1",
          package->path.text());
    }
  }
}

void LinkCommand(ssagen::Context& context, Pipeline& pipeline, RecordCache& cache,
                 const CompileOptions& options, ThreadPool& pool) {
  StartUp start_up(context, cache, *options.main);
  std::vector<Name> roots = start_up.Roots(pool);
  options.link.has_c ? AddExportsToC(context, roots)
                     : roots.push_back(context.Resolve(Name(link::kEntrySymbol)));
  AddExports(context, roots);
  auto is_compiled = [](Name name) { return !link::Defines(name); };
  pipeline.Reach(roots, is_compiled);
  std::vector<Name> probes = FeatureProbes(context, pipeline);
  pipeline.Reach(probes, is_compiled);
  Activity activity("phase", "write the object");
  Diagnostics& diagnostics = context.program.diagnostics();
  std::vector<const ssa::Symbol*> symbols = LiveSymbols(pipeline, options, diagnostics, pool);
  if (!options.link.has_c && options.target->object_format == "elf")
    RefuseCallsOfC(context.program, pipeline);
  StartUp::Order order = start_up.FindOrder([&](Name name) { return pipeline.IsLive(name); }, pool);
  if (diagnostics.has_errors()) return;
  order.runtime.insert(order.runtime.begin(), probes.begin(), probes.end());
  // Hot functions share their pages and cache lines with one another.
  if (options.profile != nullptr) {
    std::ranges::stable_partition(symbols, [&](const ssa::Symbol* symbol) {
      return symbol->packed_frame != nullptr &&
             options.profile->HasSamples(symbol->packed_frame->display_name);
    });
  }
  uint64_t size = 0;
  for (const ssa::Symbol* symbol : symbols) size += symbol->size;
  link::Program program{context.target,
                        std::move(symbols),
                        std::move(order.runtime),
                        std::move(order.program),
                        options.strings.at("runtime.buildVersion"),
                        options.strings.at("runtime.modinfo")};
  std::string failure = link::Write(std::move(program), options.link, options.object_path, pool);
  failure.empty() ? options.on_written(size) : diagnostics.Error(Pos::kNone, "{}", failure);
}

void CompileWhole(ssagen::Context& context, Pipeline& pipeline,
                  std::span<const types::Package* const> packages) {
  std::vector<Name> roots;
  std::set<std::string, std::less<>> prefixes;
  for (const types::Package* package : packages) {
    prefixes.insert(ssagen::SymbolPrefix(*package));
    for (const types::Object* object : package->objects) {
      if (ssagen::IsBlank(object->name)) continue;
      const types::Func* func = object->AsFunc();
      if (func != nullptr && func->has_body && func->type_params.empty())
        roots.push_back(context.FuncSymbol(*func));
      if (const types::Var* var = object->AsVar()) roots.push_back(context.VarSymbol(*var));
    }
  }
  pipeline.Reach(roots, [&](Name name) { return prefixes.contains(ssagen::PrefixOfSymbol(name.text())); });
}

void PrintListings(const Pipeline& pipeline) {
  std::vector<Unit*> listed;
  std::ranges::copy_if(pipeline.live(), std::back_inserter(listed), [](const Unit* unit) {
    return unit->code != nullptr && !unit->code->assembly.empty();
  });
  std::ranges::sort(listed, Name::ByText, &Unit::name);
  for (const Unit* unit : listed) fmt::print(stderr, "{}", unit->code->assembly);
}

}  // namespace

Digest DigestOf(const PackageFlags& flags) {
  static_assert(std::has_unique_object_representations_v<PackageFlags>);
  return Digest::Of({reinterpret_cast<const char*>(&flags), sizeof(flags)});
}

bool CompileProgram(types::Program& program, const CompileOptions& options, ThreadPool& pool) {
  ssagen::Options translation;
  translation.checks_bounds = [&](const types::Package& package) {
    return options.flags(package).check_bounds;
  };
  translation.checks_races = options.checks_races;
  translation.serves_runtime = [below = RuntimeAndImports(program)](const types::Package& package) {
    return below.contains(&package);
  };
  translation.describes_data = options.describes_data;
  translation.describes_locals = [&options, serves_runtime =
                                                translation.serves_runtime](const types::Package& package) {
    return !options.flags(package).optimize && !serves_runtime(package);
  };
  translation.tracks_variables = options.tracks_variables;
  translation.lists_locations = [&](const types::Package& package) {
    return options.flags(package).lists_locations;
  };
  translation.outlines = options.reports != nullptr;
  translation.assembly = options.assembly;
  translation.strings = options.strings;
  translation.has_exports =
      options.target->has_host && !std::ranges::all_of(FindExports(program), ssagen::IsOfRuntime);
  // Taking these apart would only delay the end of the process, so they stay.
  auto& context = *new ssagen::Context(program, *options.target, std::move(translation));
  auto& cache = *new RecordCache;
  Dependencies dependencies = FindDependencies(context, options, pool);
  if (options.cache != nullptr)
    cache.Open(*options.cache, std::move(dependencies.stamps), options.key, options.claims_path, pool);
  auto& pipeline = *new Pipeline(context, options, pool, cache, std::move(dependencies.opaque));
  ssagen::DeclareRuntime(context);
  if (std::vector<Name> unused; options.main == nullptr) {
    AddExports(context, unused);  // For its errors.
  } else {
    LinkCommand(context, pipeline, cache, options, pool);
  }
  if (!program.diagnostics().has_errors()) CompileWhole(context, pipeline, options.whole);
  PrintListings(pipeline);
  if (program.diagnostics().has_errors()) return false;
  if (cache.is_open()) {
    for (const Unit* unit : pipeline.live()) KeepSymbol(cache, *unit);
    cache.Store(pool);
  }
  return true;
}

}  // namespace goral::driver
