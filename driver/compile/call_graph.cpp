#include "driver/compile/call_graph.h"

#include <algorithm>
#include <deque>

namespace goral::driver {

struct Group {
  std::vector<Unit*> members;
  std::vector<Group*> callers;   // Once for each call between the two.
  std::atomic<int> waiting = 0;  // The calls whose groups are not done.
};

namespace {

// Tarjan's algorithm.
class GroupFinder {
 public:
  std::deque<Group> groups;

  void Visit(Unit& unit) {
    if (unit.visit != 0 || unit.prepared) return;
    unit.visit = unit.low_link = ++visits_;
    size_t base = open_.size();
    open_.push_back(&unit);
    for (Unit* callee : unit.callees) {
      Visit(*callee);
      if (!callee->prepared && callee->group == nullptr)
        unit.low_link = std::min(unit.low_link, callee->low_link);
    }
    if (unit.low_link != unit.visit) return;
    Group& group = groups.emplace_back();
    group.members.assign(open_.begin() + static_cast<ptrdiff_t>(base), open_.end());
    open_.resize(base);
    for (Unit* member : group.members) member->group = &group;
    for (Unit* member : group.members) {
      for (Unit* callee : member->callees) {
        if (callee->prepared || callee->group == &group) continue;
        callee->group->callers.push_back(&group);
        ++group.waiting;
      }
    }
  }

 private:
  std::vector<Unit*> open_;
  uint32_t visits_ = 0;
};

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
  GroupFinder finder;
  // The search is as deep as the longest chain of calls, so it needs one of the pool's stacks.
  pool.Submit([&] {
    for (Unit* unit : units) finder.Visit(*unit);
    std::vector<Group*> leaves;
    for (Group& group : finder.groups) {
      if (group.waiting == 0) leaves.push_back(&group);
    }
    for (Group* group : leaves) pool.Submit([group, &pool, &work] { Run(group, pool, work); });
  });
  pool.Wait();
}

}  // namespace goral::driver
