#include "driver/compile/call_graph.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "support/components.h"

namespace goral::driver {
namespace {

struct Group {
  std::vector<Unit*> members;
  std::vector<Group*> callers;   // Once for each call between the two.
  std::atomic<int> waiting = 0;  // The calls whose groups are not done.
};

// For each unit, the places among them of its callees that are not prepared.
std::vector<std::vector<uint32_t>> CallsAmong(std::span<Unit* const> units) {
  std::unordered_map<const Unit*, uint32_t> places(units.size());
  for (const Unit* unit : units) places.emplace(unit, places.size());
  std::vector<std::vector<uint32_t>> calls(units.size());
  for (size_t caller = 0; caller < units.size(); ++caller) {
    if (units[caller]->code == nullptr) continue;
    for (const Unit* callee : units[caller]->code->callees) {
      if (!callee->prepared) calls[caller].push_back(places.at(callee));
    }
  }
  return calls;
}

void Run(Group* group, ThreadPool& pool, const std::function<void(std::span<Unit*>)>& work) {
  // Going on with one ready caller saves a trip through the pool.
  while (group != nullptr) {
    std::ranges::sort(group->members, Name::ByText, &Unit::name);
    work(group->members);
    Group* next = nullptr;
    for (Group* caller : group->callers) {
      if (--caller->waiting > 0) continue;
      if (next != nullptr) pool.Submit([next, &pool, &work] { Run(next, pool, work); });
      next = caller;
    }
    group = next;
  }
}

}  // namespace

void ForEachGroup(std::span<Unit* const> units, ThreadPool& pool,
                  const std::function<void(std::span<Unit*>)>& work) {
  std::vector<std::vector<uint32_t>> calls = CallsAmong(units);
  std::vector<uint32_t> leaders = ComponentLeaders(calls);
  std::vector<Group> groups(units.size());  // By leader.
  for (size_t caller = 0; caller < units.size(); ++caller) {
    Group& group = groups[leaders[caller]];
    group.members.push_back(units[caller]);
    units[caller]->group = units[leaders[caller]];
    for (uint32_t callee : calls[caller]) {
      if (leaders[callee] == leaders[caller]) continue;
      groups[leaders[callee]].callers.push_back(&group);
      ++group.waiting;
    }
  }
  std::vector<Group*> leaves;
  for (Group& group : groups) {
    if (!group.members.empty() && group.waiting == 0) leaves.push_back(&group);
  }
  for (Group* group : leaves) pool.Submit([group, &pool, &work] { Run(group, pool, work); });
  pool.Wait();
}

}  // namespace goral::driver
