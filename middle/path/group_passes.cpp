#include "middle/path/group_passes.h"

#include <algorithm>
#include <unordered_map>

#include "middle/instrument/fuzzing.h"
#include "middle/instrument/races.h"
#include "middle/ipo/leaves.h"
#include "middle/ipo/placement.h"
#include "middle/ipo/rare_branches.h"
#include "middle/path/passes.h"
#include "middle/ssa/cleanup.h"
#include "middle/ssa/target.h"
#include "support/check.h"

namespace goral::path {
namespace {

void Inline(Function& function, const Group::Lookup& offer_of) {
  Activity activity("inlining into", function.func->name.text());
  auto simplify = [&] {
    Observe("inline", function);
    SimplifyAgain(function);
  };
  const ipo::Profile* profile = function.settings.profile;
  ipo::InlineCalls(*function.func, [&](Name callee) { return offer_of(function, callee); }, simplify,
                   {profile, function.guesses, function.inline_log.get(), &function.inlined});
  function.guesses.clear();
  function.inline_budget = ipo::OfferForInlining(*function.func, function.summary, profile);
}

}  // namespace

void InlineInGroup(Group& group) {
  if (group.members.size() > 1) {
    for (Function* member : group.members) member->summary.cost = ipo::CostOf(*member->func);
    std::ranges::stable_sort(group.members, {}, [](const Function* member) { return member->summary.cost; });
  }
  for (Function* member : group.members) {
    if (member->settings.inline_calls) Inline(*member, *group.offer_of);
    if (group.members.size() > 1 && !member->inlined.empty()) Compact(*member);
  }
}

void FindEscapesInGroup(Group& group) {
  struct State {
    std::vector<Function*> readers;  // The members that have read its summary.
    bool is_waiting = true;
  };
  std::unordered_map<const ipo::Summary*, State> states;
  for (Function* member : group.members) states.try_emplace(&member->summary);
  std::vector<Function*> work(group.members.begin(), group.members.end());
  for (size_t next = 0; next < work.size(); ++next) {
    Function& function = *work[next];
    Activity activity("escape analysis of", function.func->name.text());
    State& state = states.at(&function.summary);
    state.is_waiting = false;
    function.escapes = ipo::FindEscapes(*function.func, [&](Name callee) {
      const ipo::Summary* summary = (*group.summary_of)(function, callee);
      if (auto member = states.find(summary); member != states.end())
        member->second.readers.push_back(&function);
      return summary;
    });
    if (function.escapes.leaks == function.summary.leaks) continue;
    function.summary.leaks = std::move(function.escapes.leaks);
    for (Function* reader : std::exchange(state.readers, {})) {
      if (!std::exchange(states.at(&reader->summary).is_waiting, true)) work.push_back(reader);
    }
  }
}

void FindLeavesInGroup(Group& group) {
  for (Function* member : group.members) {
    if (!member->settings.optimize || !member->func->target->plain_calls) continue;
    ipo::Leaves leaves = ipo::FindLeaves(*member->func, !member->escapes.on_heap.empty(), group.leaf_helpers,
                                         [&](Name callee) { return (*group.summary_of)(*member, callee); });
    member->leaves = std::move(leaves.callees);
    member->summary.leaf_height = leaves.height;
  }
}

void PlaceAllocations(Group& group) {
  for (Function* member : group.members) {
    ipo::PlaceAllocations(*member->func, member->escapes.on_heap, member->escapes.held);
    // Only promote, which needs slots, comes before the next pass that cleans up.
    if (!member->settings.optimize || member->func->slots.size() > 0 || member->settings.profile != nullptr)
      ssa::Cleanup(*member->func);
    Observe("place", *member);
  }
}

void MarkRareBranches(Group& group) {
  for (Function* member : group.members) {
    if (!member->settings.optimize || member->settings.profile == nullptr) continue;
    ipo::MarkRareBranches(*member->func, *member->settings.profile);
    Observe("rare-branches", *member);
  }
}

void AddFuzzCounters(Group& group) {
  for (Function* member : group.members) {
    if (!member->settings.counts_edges || member->func->flags.runs_once) continue;
    instrument::AddFuzzCounters(*member->func);
    Observe("fuzz-counters", *member);
  }
}

void CheckForRaces(Group& group) {
  for (Function* member : group.members) {
    if (!member->settings.checks_races) continue;
    instrument::CheckForRaces(*member->func, member->settings.logs_entry);
    Observe("races", *member);
  }
}

}  // namespace goral::path
