// Orders the initializers of a package: next is always the first in the source whose dependencies have run.
#include <algorithm>
#include <queue>
#include <set>
#include <tuple>
#include <unordered_map>

#include "frontend/types/session.h"
#include "support/components.h"

namespace goral::types {
namespace {

std::span<const Object* const> ReferencesOf(const Declaration& declaration) {
  if (const auto* left = declaration.loan_references.load()) return *left;
  if (declaration.body != nullptr) return declaration.body->references;
  return declaration.references != nullptr ? *declaration.references : std::span<const Object* const>();
}

// The initializers, which come first and in source order, the constants that mention something, and
// the functions and variables that those reach.
class DependencyGraph {
 public:
  explicit DependencyGraph(Session& session) : session_(session) {
    for (const Initializer* initializer : initializers_) {
      session.Vet(*initializer);
      Add(initializer->declaration, initializer->variables.empty() ? nullptr : initializer->variables[0]);
    }
    for (const Object* object : session.package().objects) {
      if (object->AsConst() && object->declaration->references) Add(object->declaration, object);
    }
    for (uint32_t from = 0; from < nodes_.size(); ++from) AddEdges(from);
    groups_ = ComponentLeaders(needs_);
    ReportCycles();
  }

  std::vector<const Initializer*> Order() {
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (IsConstant(i)) continue;  // What it mentions can close a cycle, but delays nothing.
      for (uint32_t needed : needs_[i]) {
        if (groups_[needed] == groups_[i]) continue;
        ++nodes_[groups_[i]].waiting_for;
        nodes_[groups_[needed]].needed_by.push_back(groups_[i]);
      }
    }
    auto later = [&](uint32_t a, uint32_t b) { return Rank(a) > Rank(b); };
    std::priority_queue<uint32_t, std::vector<uint32_t>, decltype(later)> ready(later);
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (groups_[i] == i && nodes_[i].waiting_for == 0) ready.push(i);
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
  struct Node {
    const Declaration* declaration;
    const Object* object;
    uint32_t waiting_for = 0;
    std::vector<uint32_t> needed_by;
  };

  bool IsInitializer(uint32_t node) const { return node < initializers_.size(); }
  bool IsFunction(uint32_t node) const { return !IsInitializer(node) && nodes_[node].object->AsFunc(); }
  bool IsConstant(uint32_t node) const { return !IsInitializer(node) && nodes_[node].object->AsConst(); }

  // Functions and constants take no time, so they come first. The rest go in source order.
  std::tuple<bool, uint32_t, syntax::NodeId, uint32_t> Rank(uint32_t node) const {
    const Declaration& declaration = *nodes_[node].declaration;
    return {!IsFunction(node) && !IsConstant(node), declaration.file->index, declaration.node,
            declaration.index};
  }

  uint32_t Add(const Declaration* declaration, const Object* object) {
    auto [entry, is_new] = index_.try_emplace(declaration, static_cast<uint32_t>(nodes_.size()));
    if (is_new) nodes_.push_back({declaration, object});
    return entry->second;
  }

  void AddEdges(uint32_t from) {
    const Declaration& declaration = *nodes_[from].declaration;
    if (IsFunction(from)) session_.Vet(*nodes_[from].object->AsFunc());
    std::vector<uint32_t>& needs = needs_.emplace_back();
    for (const Object* object : ReferencesOf(declaration)) {
      if (const Var* var = object->AsVar()) {
        // A variable without an initializer still has its turn, and others wait for that.
        needs.push_back(Add(var->initializer ? var->initializer->declaration : var->declaration, var));
      } else if (object->AsConst() || object->AsFunc()->has_body) {
        needs.push_back(Add(object->declaration, object));
      }
    }
  }

  void ReportCycles() {
    std::set<uint32_t> cyclic;
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (groups_[i] != i || std::ranges::count(needs_[i], i) > 0) cyclic.insert(groups_[i]);
    }
    for (uint32_t group : cyclic) {
      if (IsInitializer(group) || IsConstant(group)) ReportCycle(group);
    }
  }

  // Finds a shortest way from the initializer or constant back to itself.
  void ReportCycle(uint32_t start) {
    std::unordered_map<uint32_t, uint32_t> reached_from;
    for (std::queue<uint32_t> work({start}); !reached_from.contains(start); work.pop()) {
      for (uint32_t needed : needs_[work.front()]) {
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
  std::vector<std::vector<uint32_t>> needs_;
  std::vector<uint32_t> groups_;  // A group is a strongly connected component, and goes by its first member.
};

}  // namespace

void OrderInitializers(Session& session) { session.state().init_order = DependencyGraph(session).Order(); }

}  // namespace goral::types
