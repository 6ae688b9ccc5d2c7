// Orders the initializers of a package: next is always the first in the source whose dependencies have run.
#include <algorithm>
#include <queue>
#include <tuple>
#include <unordered_map>

#include "frontend/types/session.h"

namespace goral::types {
namespace {

// The initializers, which come first and in source order, and the functions and variables that they reach.
class DependencyGraph {
 public:
  explicit DependencyGraph(Session& session) : session_(session) {
    for (const Initializer* initializer : initializers_) {
      session.CheckBody(*initializer);
      Add(initializer->declaration, initializer->variables.empty() ? nullptr : initializer->variables[0]);
    }
    for (uint32_t from = 0; from < nodes_.size(); ++from) AddEdges(from);
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].order == 0) FindGroups(i);
    }
  }

  std::vector<const Initializer*> Order() {
    for (const Node& node : nodes_) {
      for (uint32_t needed : node.needs) {
        if (nodes_[needed].group == node.group) continue;
        ++nodes_[node.group].waiting_for;
        nodes_[nodes_[needed].group].needed_by.push_back(node.group);
      }
    }
    auto later = [&](uint32_t a, uint32_t b) { return Rank(a) > Rank(b); };
    std::priority_queue<uint32_t, std::vector<uint32_t>, decltype(later)> ready(later);
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].group == i && nodes_[i].waiting_for == 0) ready.push(i);
    }
    std::vector<const Initializer*> order;
    while (!ready.empty()) {
      uint32_t next = ready.top();
      ready.pop();
      if (IsInitializer(next)) order.push_back(initializers_[next]);
      for (uint32_t waiter : nodes_[next].needed_by) {
        if (--nodes_[waiter].waiting_for == 0) ready.push(waiter);
      }
    }
    return order;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Node {
    const Declaration* declaration;
    const Object* object;
    std::vector<uint32_t> needs;
    // A group is a strongly connected component, and goes by its first member.
    uint32_t group = kNone;
    uint32_t order = 0;
    uint32_t waiting_for = 0;
    std::vector<uint32_t> needed_by;
  };

  bool IsInitializer(uint32_t node) const { return node < initializers_.size(); }
  bool IsFunction(uint32_t node) const { return !IsInitializer(node) && nodes_[node].object->AsFunc(); }

  // Functions take no time, so they come first. The rest go in source order.
  std::tuple<bool, uint32_t, syntax::NodeId, uint32_t> Rank(uint32_t node) const {
    const Declaration& declaration = *nodes_[node].declaration;
    return {!IsFunction(node), declaration.file->index, declaration.node, declaration.index};
  }

  uint32_t Add(const Declaration* declaration, const Object* object) {
    auto [entry, is_new] = index_.try_emplace(declaration, static_cast<uint32_t>(nodes_.size()));
    if (is_new) nodes_.push_back({declaration, object});
    return entry->second;
  }

  void AddEdges(uint32_t from) {
    if (IsFunction(from)) session_.CheckBody(*nodes_[from].object->AsFunc());
    if (!nodes_[from].declaration->body) return;
    std::vector<uint32_t> needs;
    for (const Object* object : nodes_[from].declaration->body->references) {
      if (const Var* var = object->AsVar()) {
        // A variable without an initializer still has its turn, and others wait for that.
        needs.push_back(Add(var->initializer ? var->initializer->declaration : var->declaration, var));
      } else if (object->AsFunc()->has_body) {
        needs.push_back(Add(object->declaration, object));
      }
    }
    nodes_[from].needs = std::move(needs);
  }

  // Tarjan's algorithm. Returns the lowest order that the node reaches among those without a group.
  uint32_t FindGroups(uint32_t index) {
    Node& node = nodes_[index];
    uint32_t lowest = node.order = ++visited_;
    size_t mark = stack_.size();
    stack_.push_back(index);
    for (uint32_t needed : node.needs) {
      if (nodes_[needed].group != kNone) continue;
      lowest = std::min(lowest, nodes_[needed].order == 0 ? FindGroups(needed) : nodes_[needed].order);
    }
    if (lowest < node.order) return lowest;
    std::span<const uint32_t> members = std::span(stack_).subspan(mark);
    uint32_t first = *std::ranges::min_element(members);
    for (uint32_t member : members) nodes_[member].group = first;
    if (IsInitializer(first) && (members.size() > 1 || std::ranges::count(node.needs, index) > 0)) {
      ReportCycle(first);
    }
    stack_.resize(mark);
    return lowest;
  }

  // Finds a shortest way from the initializer back to itself.
  void ReportCycle(uint32_t start) {
    std::unordered_map<uint32_t, uint32_t> reached_from;
    for (std::queue<uint32_t> work({start}); !reached_from.contains(start); work.pop()) {
      for (uint32_t needed : nodes_[work.front()].needs) {
        if (reached_from.emplace(needed, work.front()).second) work.push(needed);
      }
    }
    std::vector<const Object*> cycle;
    uint32_t at = start;
    do {
      at = reached_from[at];
      cycle.insert(cycle.begin(), nodes_[at].object);
    } while (at != start);
    // Variables whose types depend on each other have been reported already.
    if (std::ranges::none_of(cycle, [](const Object* object) { return object->declaration->in_cycle; })) {
      session_.ReportCycle(cycle);
    }
  }

  Session& session_;
  const std::vector<const Initializer*>& initializers_ = session_.state().initializers;
  std::vector<Node> nodes_;
  std::unordered_map<const Declaration*, uint32_t> index_;
  std::vector<uint32_t> stack_;
  uint32_t visited_ = 0;
};

}  // namespace

void OrderInitializers(Session& session) { session.state().init_order = DependencyGraph(session).Order(); }

}  // namespace goral::types
