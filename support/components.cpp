#include "support/components.h"

#include <algorithm>

namespace goral {

// Tarjan's algorithm, with a stack of its own, since a path may be as long as the input.
std::vector<uint32_t> ComponentLeaders(std::span<const std::vector<uint32_t>> successors) {
  constexpr uint32_t kNone = UINT32_MAX;
  struct Visit {
    uint32_t node;
    uint32_t lowest;  // The first place in `open` that the node is known to reach.
    size_t next = 0;
  };
  std::vector<uint32_t> leaders(successors.size(), kNone);
  std::vector<uint32_t> places(successors.size(), kNone);
  std::vector<uint32_t> open;
  std::vector<Visit> path;
  auto enter = [&](uint32_t node) {
    places[node] = static_cast<uint32_t>(open.size());
    open.push_back(node);
    path.push_back({node, places[node]});
  };
  for (uint32_t root = 0; root < successors.size(); ++root) {
    if (places[root] == kNone) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next < successors[visit.node].size()) {
        uint32_t to = successors[visit.node][visit.next++];
        if (places[to] == kNone) {
          enter(to);
        } else if (leaders[to] == kNone) {
          visit.lowest = std::min(visit.lowest, places[to]);
        }
        continue;
      }
      if (visit.lowest < places[visit.node]) {
        path.end()[-2].lowest = std::min(path.end()[-2].lowest, visit.lowest);
      } else {
        std::span<const uint32_t> members = std::span(open).subspan(visit.lowest);
        uint32_t leader = std::ranges::min(members);
        for (uint32_t member : members) leaders[member] = leader;
        open.resize(visit.lowest);
      }
      path.pop_back();
    }
  }
  return leaders;
}

}  // namespace goral
