#include "driver/compile/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "backends/backend.h"
#include "driver/report/reports.h"
#include "middle/ipo/escape.h"
#include "middle/ipo/inline.h"
#include "middle/ipo/placement.h"
#include "middle/ipo/rare_branches.h"
#include "middle/opt/passes.h"
#include "middle/opt/promote.h"
#include "middle/opt/prove.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/text.h"
#include "middle/ssa/verifier.h"
#include "support/check.h"

namespace goral::driver {
namespace {

opt::Watch WatchFor(const Unit& unit, const CompileOptions& options) {
  opt::Watch watch{options.verify};
  if (unit.report != nullptr && unit.report->page != nullptr) {
    watch.dump = unit.report->page->Recorder();
  } else if (unit.name.text() == options.dump_ssa) {
    watch.dump = [](std::string_view pass, const ssa::Func& func) {
      fmt::print(stderr, "// after {}\n{}\n", pass, ssa::ToText(func));
    };
  }
  return watch;
}

void Observe(std::string_view step, const ssa::Func& func, const opt::Watch& watch) {
  Activity activity("pass", step);
  if (watch.dump) watch.dump(step, func);
  if (watch.verify) ssa::Verify(func);
}

void Simplify(Unit& unit, const opt::Watch& watch) {
  if (!unit.flags.optimize) return;
  opt::PromoteObjects(*unit.func);
  Observe("promote", *unit.func, watch);
  opt::Run(opt::EarlyPasses(), *unit.func, watch);
}

void Inline(Unit& unit, const CompileOptions& options, ipo::SummaryLookup lookup) {
  Activity activity("inlining into", unit.name.text());
  if (!unit.flags.inline_calls) return;
  opt::Watch watch = WatchFor(unit, options);
  auto simplify = [&] {
    ssa::Cleanup(*unit.func);
    Observe("inline", *unit.func, watch);
    Simplify(unit, watch);
  };
  ipo::InlineLog log;
  ipo::InlineCalls(*unit.func, lookup, simplify,
                   {options.profile, unit.guesses, unit.report != nullptr ? &log : nullptr, &unit.inlined});
  int budget = ipo::OfferForInlining(*unit.func, unit.summary, options.profile);
  if (unit.report != nullptr) NoteInlining(*unit.report, *unit.func, unit.summary, budget, log);
}

bool AreInOneGroup(const Unit& caller, const Unit& callee) {
  return !callee.prepared && callee.group == caller.group;
}

// A callee with a recorded summary may be at work in another group just now.
const ipo::Summary* SummaryFor(const Unit& caller, const Unit* callee) {
  if (callee == nullptr) return nullptr;
  return callee->recorded && !AreInOneGroup(caller, *callee) ? callee->recorded.get() : &callee->summary;
}

// Likewise, but with the body if the caller may want it. The caller has then waited for the callee.
const ipo::Summary* OfferFor(const Unit& caller, const Unit* callee) {
  bool is_wanted =
      callee != nullptr && callee->recorded_as_inlinable && !caller.declined.contains(callee->name);
  return is_wanted ? &callee->summary : SummaryFor(caller, callee);
}

// Within a group the summaries start with no leaks, and grow until they agree.
void FindEscapes(std::span<Unit*> members, FunctionRef<const Unit*(Name)> find) {
  std::unordered_map<const Unit*, std::unordered_set<Unit*>> readers;
  std::vector<Unit*> work(members.begin(), members.end());
  for (size_t next = 0; next < work.size(); ++next) {
    Unit& unit = *work[next];
    Activity activity("escape analysis of", unit.name.text());
    ipo::Escapes escapes = ipo::FindEscapes(*unit.func, [&](Name name) -> const ipo::Summary* {
      const Unit* callee = find(name);
      if (callee != nullptr && AreInOneGroup(unit, *callee)) readers[callee].insert(&unit);
      return SummaryFor(unit, callee);
    });
    unit.on_heap = std::move(escapes.on_heap);
    unit.held = std::move(escapes.held);
    if (escapes.leaks == unit.summary.leaks) continue;
    unit.summary.leaks = std::move(escapes.leaks);
    for (Unit* reader : readers[&unit]) {
      if (std::find(work.begin() + static_cast<ptrdiff_t>(next) + 1, work.end(), reader) == work.end())
        work.push_back(reader);
    }
  }
}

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

}  // namespace

void SimplifyTranslated(Unit& unit, const CompileOptions& options) {
  Activity activity("function", unit.name.text());
  opt::Watch watch = WatchFor(unit, options);
  Observe("translate", *unit.func, watch);
  Simplify(unit, watch);
  unit.summary.signature = unit.func->signature;
}

void PrepareGroup(std::span<Unit*> members, const CompileOptions& options,
                  FunctionRef<const Unit*(Name)> find) {
  if (members[0]->func == nullptr) return;
  // Within a group, a function may inline those that are smaller.
  if (members.size() > 1) {
    for (Unit* member : members) member->summary.cost = ipo::CostOf(*member->func);
    std::ranges::stable_sort(members, {}, [](const Unit* member) { return member->summary.cost; });
  }
  for (Unit* member : members) {
    Inline(*member, options, [&](Name name) { return OfferFor(*member, find(name)); });
  }
  FindEscapes(members, find);
  for (Unit* member : members) {
    if (member->report != nullptr) {
      NoteEscapes(*member->report, *member->func, [&](Name name) { return SummaryFor(*member, find(name)); });
    }
  }
}

void Generate(Unit& unit, const CompileOptions& options, Diagnostics& diagnostics) {
  Activity activity("function", unit.name.text());
  opt::Watch watch = WatchFor(unit, options);
  // A body that others may inline must stay as it is.
  auto func = unit.summary.body != nullptr ? std::make_unique<ssa::Func>(*unit.func) : std::move(unit.func);
  ipo::PlaceAllocations(*func, unit.on_heap, unit.held);
  ssa::Cleanup(*func);
  Observe("place", *func, watch);
  if (unit.flags.optimize) {
    opt::PromoteObjects(*func);
    if (options.profile != nullptr) ipo::MarkRareBranches(*func, *options.profile);
    opt::Run(opt::MainPasses(), *func, watch);
  } else {
    opt::RemovePremises(*func);
  }
  opt::Run(opt::FinalPasses(), *func, watch);
  if (backend::HasHugeFrame(*func)) {
    const ssa::Loc& loc = func->locs[ssa::LocId::kFunc];
    diagnostics.Error(Pos::kNone, "{}:{}: stack frame too large (>1GB)", loc.file.text(), loc.line);
    unit.symbol = std::make_unique<ssa::Symbol>();
    return;
  }
  if (unit.report != nullptr) NoteBoundsChecks(*unit.report, *func);
  Page* page = unit.report != nullptr ? unit.report->page.get() : nullptr;
  std::vector<Name> marks = MarksOf(*func);
  backend::Options backend{unit.flags.optimize, options.verify,
                           unit.flags.print_assembly || page != nullptr ? &unit.assembly : nullptr,
                           watch.dump};
  unit.symbol = std::make_unique<ssa::Symbol>(backend::CompileFunction(*func, backend));
  if (page != nullptr)
    page->AddAssembly(unit.flags.print_assembly ? unit.assembly : std::exchange(unit.assembly, {}));
  unit.symbol->marks = std::move(marks);
}

}  // namespace goral::driver
