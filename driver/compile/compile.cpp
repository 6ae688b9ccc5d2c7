#include "driver/compile/compile.h"

#include <algorithm>
#include <deque>
#include <set>

#include "backends/backend.h"
#include "driver/compile/dependencies.h"
#include "driver/compile/pipeline.h"
#include "driver/compile/runtime_tables.h"
#include "driver/compile/start_up.h"
#include "driver/compile/unit_records.h"
#include "frontend/ssagen/host_calls.h"
#include "frontend/ssagen/initializers.h"
#include "frontend/ssagen/static_data.h"
#include "support/check.h"

namespace goral::driver {
namespace {

constexpr std::string_view kRuntimeInits = "runtime.runtimeInits";
constexpr std::string_view kProgramInits = "runtime.programInits";
constexpr std::string_view kTypelinks = "runtime.typelinkOffsets";

bool IsMadeByLink(Name name) {
  return name.text() == kRuntimeInits || name.text() == kProgramInits || name.text() == kTypelinks ||
         IsRuntimeTable(name) || name.text().starts_with(ssa::kImportPrefix);
}

// Collects the live symbols, and adds those that depend on what is live.
class Linker {
 public:
  Linker(ssagen::Context& context, const Pipeline& pipeline) : context_(context), target_(context.target) {
    std::vector<std::pair<std::string_view, const Unit*>> sorted;
    sorted.reserve(pipeline.live().size());
    for (const Unit* unit : pipeline.live()) sorted.emplace_back(unit->name.text(), unit);
    std::ranges::sort(sorted);
    for (auto [name, unit] : sorted) {
      if (unit->symbol != nullptr) {
        symbols_.push_back(unit->symbol.get());
      } else if (!context.program.diagnostics().has_errors()) {
        missing_.push_back(unit);
      }
    }
  }

  void ReportMissing() const {
    for (const Unit* unit : missing_) {
      context_.program.diagnostics().Error(
          Pos::kNone,
          "{} has no definition in Go, but {} needs it\n\tGoral does not build assembly or C: the package "
          "needs a portable version of it",
          unit->name.text(), unit->first_user != nullptr ? unit->first_user->name.text() : "the program");
    }
  }

  void AddFuncList(std::string_view name, const std::vector<Name>& functions) {
    // The words that the func values point to follow the func values.
    int64_t word = target_.word_size;
    int64_t count = std::ssize(functions);
    ssa::Symbol& list = AddSlice(name, count);
    for (int64_t index = 0; index < count; ++index) {
      list.PutAddress(target_, (3 + index) * word, list.name, (3 + count + index) * word);
      list.PutAddress(target_, (3 + count + index) * word, functions[index]);
    }
  }

  void AddTypelinks() {
    std::vector<const ssa::Symbol*> types;
    std::ranges::copy_if(symbols_, std::back_inserter(types),
                         [](const ssa::Symbol* symbol) { return !symbol->typelink.empty(); });
    std::ranges::stable_sort(types, Name::ByText, &ssa::Symbol::typelink);
    ssa::Symbol& list = AddSlice(kTypelinks, std::ssize(types));
    for (const ssa::Symbol* type : types)
      list.PutAddress(target_, list.size, type->name, 0, ssa::RelocKind::kAddress32);
  }

  void Write(const CompileOptions& options, ThreadPool& pool) {
    // Hot functions share their pages and cache lines with one another.
    if (options.profile != nullptr) {
      std::ranges::stable_partition(symbols_, [&](const ssa::Symbol* symbol) {
        return symbol->frame != nullptr && options.profile->HasSamples(symbol->frame->display_name);
      });
    }
    for (ssa::Symbol& table : BuildRuntimeTables(target_, symbols_))
      symbols_.push_back(&made_.emplace_back(std::move(table)));
    std::string failure = target_.stack_machine
                              ? backend::WriteModule(target_, symbols_, options.module, options.object_path)
                              : backend::WriteObject(target_, symbols_, options.object_path, pool);
    if (!failure.empty()) context_.program.diagnostics().Error(Pos::kNone, "{}", failure);
  }

  uint64_t Size() const {
    uint64_t size = 0;
    for (const ssa::Symbol* symbol : symbols_) size += symbol->size;
    return size;
  }

 private:
  // A slice whose elements follow it.
  ssa::Symbol& AddSlice(std::string_view name, int64_t length) {
    ssa::Symbol& slice = made_.emplace_back();
    slice.name = Name(name);
    slice.align = target_.word_size;
    ssagen::WriteSlice(context_, slice.name, length, slice, 0);
    slice.relocs[0].addend = static_cast<int64_t>(slice.size);
    symbols_.push_back(&slice);
    return slice;
  }

  ssagen::Context& context_;
  const ssa::Target& target_;
  std::vector<const ssa::Symbol*> symbols_;
  std::vector<const Unit*> missing_;
  std::deque<ssa::Symbol> made_;
};

std::vector<const types::Func*> FindExports(const types::Program& program) {
  std::vector<const types::Func*> exports;
  for (const types::Package* package : program.Packages()) {
    for (const types::Object* object :
         package->in_goroot ? std::span<types::Object* const>() : package->objects) {
      const types::Func* func = object->AsFunc();
      if (func != nullptr && !func->directives.wasm_export_name.empty()) exports.push_back(func);
    }
  }
  return exports;
}

void AddExports(ssagen::Context& context, std::vector<Name>& roots) {
  if (!context.target.stack_machine) return;
  std::set<std::string_view> names = {"memory", "_start", "_initialize"};
  for (const types::Func* func : FindExports(context.program)) {
    std::string_view name = func->directives.wasm_export_name.text();
    if (!names.insert(name).second)
      context.program.diagnostics().Error(func->pos, "go:wasmexport: {} is already exported", name);
    if (Name symbol = ssagen::ExportSymbol(context, *func); !symbol.empty()) {
      roots.insert(roots.end(), {symbol, context.RuntimeSymbol(ssa::Helper::callFromHost),
                                 context.RuntimeSymbol(ssa::Helper::hostStack)});
    }
  }
}

void LinkCommand(ssagen::Context& context, Pipeline& pipeline, RecordCache& cache,
                 const CompileOptions& options, ThreadPool& pool) {
  StartUp start_up(context, cache, *options.main);
  std::vector<Name> roots = start_up.Roots(pool);
  roots.push_back(context.Resolve(Name(backend::kEntrySymbol)));
  AddExports(context, roots);
  pipeline.Reach(roots, [](Name name) { return !IsMadeByLink(name); });
  Activity activity("phase", "write the object");
  Linker linker(context, pipeline);
  linker.ReportMissing();
  StartUp::Order order = start_up.FindOrder([&](Name name) { return pipeline.IsLive(name); }, pool);
  if (context.program.diagnostics().has_errors()) return;
  linker.AddFuncList(kRuntimeInits, order.runtime);
  linker.AddFuncList(kProgramInits, order.program);
  linker.AddTypelinks();
  linker.Write(options, pool);
  if (!context.program.diagnostics().has_errors()) options.on_written(linker.Size());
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
  std::ranges::copy_if(pipeline.live(), std::back_inserter(listed),
                       [](const Unit* unit) { return !unit->assembly.empty(); });
  std::ranges::sort(listed, Name::ByText, &Unit::name);
  for (const Unit* unit : listed) fmt::print(stderr, "{}", unit->assembly);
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
  translation.outlines = options.reports != nullptr;
  translation.strings = options.strings;
  translation.has_exports = options.target->stack_machine && !FindExports(program).empty();
  // Taking these apart would only delay the end of the process, so they stay.
  auto& context = *new ssagen::Context(program, *options.target, std::move(translation));
  auto& cache = *new RecordCache;
  Dependencies dependencies = FindDependencies(context, options);
  if (options.cache != nullptr) cache.Open(*options.cache, std::move(dependencies.stamps), pool);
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
    for (const Unit* unit : pipeline.live()) AddSymbol(cache, *unit);
    cache.Store(pool);
  }
  return true;
}

}  // namespace goral::driver
