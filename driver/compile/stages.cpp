#include "driver/compile/stages.h"

#include <fmt/core.h>

#include <list>

#include "backends/backend.h"
#include "driver/compile/unit_cache.h"
#include "driver/report/reports.h"
#include "link/packed_frame.h"
#include "middle/path/fingerprint.h"
#include "middle/path/passes.h"
#include "middle/ssa/text.h"
#include "support/check.h"

namespace goral::driver {
namespace {

Page* PageOf(const Code& code) { return code.report != nullptr ? code.report->page.get() : nullptr; }

// Has the unit's passes recorded on its page, if it has one, while this lives. A recorder must stay on its
// thread.
class Recording {
 public:
  explicit Recording(Code& code) : code_(code) {
    if (Page* page = PageOf(code)) code.settings.dump = page->Recorder();
  }
  ~Recording() {
    if (PageOf(code_) != nullptr) code_.settings.dump = nullptr;
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

 private:
  Code& code_;
};

// The keys of the interface methods that the code calls, and those that translation noted.
std::vector<Name> MarksOf(const ssa::Func& func) {
  std::vector<Name> marks = func.marks;
  for (ssa::BlockId block : func.layout) {
    for (ssa::ValueId id : func[block].values) {
      if (func[id].op == ssa::Op::CallIndirect && func[id].sym != 0) marks.push_back(func[id].symbol());
    }
  }
  return marks;
}

void Compile(Unit& unit, path::Function& live, FunctionRef<ssa::Footprint(Name)> footprint_of,
             Diagnostics& diagnostics) {
  Code& code = *unit.code;
  path::RunLive(live);
  ssa::Func* func = live.func.get();
  if (backend::HasHugeFrame(*func)) {
    const ssa::Loc& loc = func->locs[ssa::LocId::kFunc];
    diagnostics.Error(Pos::kNone, "{}:{}: stack frame too large (>1GB)", loc.file.text(), loc.line);
    unit.symbol = std::make_unique<ssa::Symbol>();
    return;
  }
  if (code.report != nullptr) NoteBoundsChecks(*code.report, *func);
  Page* page = PageOf(code);
  func->marks = MarksOf(*func);
  backend::Options backend{code.settings.optimize, code.settings.verify,
                           code.print_assembly || page != nullptr ? &code.assembly : nullptr,
                           code.settings.dump};
  if (code.settings.optimize) backend.footprint_of = &footprint_of;
  unit.symbol = std::make_unique<ssa::Symbol>(backend::CompileFunction(*func, backend));
  // These stay until the end.
  unit.symbol->relocs.shrink_to_fit();
  unit.symbol->keeps.shrink_to_fit();
  if (page != nullptr)
    page->AddAssembly(code.print_assembly ? code.assembly : std::exchange(code.assembly, {}));
}

}  // namespace

void Begin(Unit& unit, ssagen::Definition definition, const CompileOptions& options) {
  Code& code = *(unit.code = std::make_unique<Code>());
  code.unit = &unit;
  code.func = std::move(definition.func);
  PackageFlags flags = definition.package != nullptr ? options.flags(*definition.package) : PackageFlags();
  // The runtime counts on inlining to stay within its stacks and off the heap.
  if (code.func->flags.in_runtime) flags.optimize = flags.inline_calls = true;
  code.settings = {flags.optimize, flags.inline_calls, options.verify, options.profile};
  code.settings.checks_races = options.checks_races && !code.func->flags.in_runtime;
  code.settings.logs_entry = definition.logs_entry;
  code.settings.counts_edges = flags.counts_edges && !code.func->flags.nosplit;
  code.print_assembly = flags.print_assembly;
  if (definition.outline) code.report = options.reports->Begin(*code.func, definition.outline, flags);
  if (code.report != nullptr) code.inline_log = std::make_unique<ipo::InlineLog>();
  if (unit.name.text() == options.dump_ssa) {
    code.settings.dump = [](std::string_view pass, const ssa::Func& func) {
      fmt::print(stderr, "// after {}\n{}\n", pass, ssa::ToText(func));
    };
  }
  Recording recording(code);
  path::RunTranslated(code);
}

void Prepare(std::span<Unit* const> members, FunctionRef<const Unit*(Name)> find,
             std::span<const Name> leaf_helpers) {
  if (members[0]->code == nullptr) return;
  auto asking = [&](auto* ask) {
    return [&find, ask](const path::Function& caller, Name name) -> const ipo::Summary* {
      const Unit* callee = find(name);
      return callee != nullptr ? ask(*static_cast<const Code&>(caller).unit, *callee) : nullptr;
    };
  };
  auto offer = asking(OfferFor);
  auto summary = asking(SummaryFor);
  path::Group::Lookup offer_of = offer;
  path::Group::Lookup summary_of = summary;
  SmallVector<path::Function*, 4> functions;
  std::list<Recording> recordings;
  for (Unit* member : members) {
    functions.push_back(member->code.get());
    if (PageOf(*member->code) != nullptr) recordings.emplace_back(*member->code);
  }
  path::RunGrouped({functions, &offer_of, &summary_of, leaf_helpers});
  for (Unit* member : members) {
    const Code& code = *member->code;
    if (code.report == nullptr) continue;
    if (code.settings.inline_calls)
      NoteInlining(*code.report, *code.func, code.summary, code.inline_budget, *code.inline_log);
    NoteEscapes(*code.report, *code.func, [&](Name name) { return summary(code, name); });
  }
  for (Unit* member : members) {
    path::PutAside(*member->code);
    std::exchange(member->code->callees, {});
  }
}

void Generate(Unit& unit, const CompileOptions& options, const RecordCache& cache,
              FunctionRef<ssa::Footprint(Name)> footprint_of, Diagnostics& diagnostics) {
  Activity activity("function", unit.name.text());
  Recording recording(*unit.code);
  path::Function live = path::TakeLive(*unit.code);
  Digest function = cache.is_open() ? options.key.With(path::FingerprintOf(live)) : Digest();
  std::unique_ptr<ssa::Symbol> earlier = RecallEarlierCode(cache, unit, function, footprint_of);
  if (earlier != nullptr && !options.verify) {
    unit.symbol = std::move(earlier);
    return;
  }
  std::vector<Name> asked;
  auto noting = [&](Name callee) {
    asked.push_back(callee);
    return footprint_of(callee);
  };
  Compile(unit, live, noting, diagnostics);
  link::PackFrame(*unit.symbol, *options.target, options.tracks_variables);
  if (earlier != nullptr) {
    GORAL_CHECK(AreAlike(*earlier, *unit.symbol));
    unit.symbol = std::move(earlier);
    return;
  }
  std::ranges::sort(asked, ipo::ByIdOfName);
  unit.code->origin =
      OriginOf(function, {asked.begin(), std::unique(asked.begin(), asked.end())}, footprint_of);
}

}  // namespace goral::driver
