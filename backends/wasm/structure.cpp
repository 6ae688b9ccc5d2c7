#include "backends/wasm/structure.h"

#include <algorithm>
#include <queue>

#include "support/components.h"

namespace goral::backend::wasm {
namespace {

using Ending = Node::Ending;

// A node, or a loop with what it holds. A loop's first item is its header.
struct Item {
  NodeId node;
  std::vector<Item> loop;
};

// Finds the loops and orders the nodes, outermost first. A region is the function or the inside of a loop,
// without the edges back to its first node.
class Nester {
 public:
  explicit Nester(Graph& graph) : graph_(graph), nodes_(graph.nodes) {}

  std::vector<Item> Nest(std::vector<NodeId> region) {
    FindComponents(region);
    if (GiveLoopsOneEntry(region) + AddLandings(region) > 0) FindComponents(region);
    std::vector<Component> components = std::move(components_);
    std::vector<Item> items;
    std::vector<size_t> order = Order(components);
    items.reserve(order.size());
    for (size_t index : order) {
      Component& component = components[index];
      items.push_back(
          {component.nodes[0], component.cyclic ? Nest(std::move(component.nodes)) : std::vector<Item>()});
    }
    return items;
  }

 private:
  struct State {
    uint32_t region = 0;
    uint32_t number = UINT32_MAX;  // Among the nodes that the region's first reaches.
    uint32_t component = UINT32_MAX;
  };
  struct Component {
    std::vector<NodeId> nodes;
    bool cyclic = false;
    int entering = 0;  // Edges from other components.
  };

  // Visits the edges that stay within the region.
  template <typename Visit>
  void ForEachEdge(NodeId from, const Visit& visit) {
    for (size_t index = 0; index < nodes_[from].targets.size(); ++index) {
      if (IsInside(nodes_[from].targets[index])) visit(nodes_[from].targets[index], index);
    }
    if (IsInside(nodes_[from].side_exit.target)) visit(nodes_[from].side_exit.target, SIZE_MAX);
  }

  bool IsInside(NodeId id) const {
    return Index(id) < states_.size() && states_[id].region == region_ && id != first_;
  }

  void FindComponents(const std::vector<NodeId>& region) {
    states_.resize(nodes_.size());
    ++region_;
    first_ = region[0];
    for (NodeId id : region) states_[id] = {region_};
    components_.clear();
    GroupReachedNodes();
    for (const Component& component : components_) {
      for (NodeId id : component.nodes) {
        ForEachEdge(id, [&](NodeId to, size_t) {
          Component& entered = components_[states_[to].component];
          if (&entered == &component) return;
          ++entered.entering;
          std::swap(entered.nodes[0], *std::ranges::find(entered.nodes, to));
        });
      }
    }
  }

  void GroupReachedNodes() {
    std::vector<NodeId> reached = {first_};
    std::vector<std::vector<uint32_t>> successors;
    while (successors.size() < reached.size()) {
      std::vector<uint32_t> numbers;
      ForEachEdge(reached[successors.size()], [&](NodeId to, size_t) {
        if (states_[to].number == UINT32_MAX) {
          states_[to].number = reached.size();
          reached.push_back(to);
        }
        numbers.push_back(states_[to].number);
      });
      successors.push_back(std::move(numbers));
    }
    for (uint32_t number = 0; uint32_t leader : ComponentLeaders(successors)) {
      if (leader == number) {
        states_[reached[leader]].component = components_.size();
        components_.emplace_back();
      }
      uint32_t index = states_[reached[number]].component = states_[reached[leader]].component;
      components_[index].nodes.push_back(reached[number]);
      components_[index].cyclic |= leader != number || std::ranges::count(successors[number], number) != 0;
      ++number;
    }
  }

  // The code is what the callback writes.
  template <typename Write>
  NodeId Add(std::vector<NodeId>& region, uint32_t rank, Ending ending, const SmallVector<NodeId, 2>& targets,
             const Write& write) {
    uint32_t begin = graph_.code.size();
    write(graph_.code);
    return region.emplace_back(nodes_.Add({begin, graph_.code.size(), rank, ending, targets}));
  }

  NodeId AddAssignment(std::vector<NodeId>& region, uint32_t rank, uint32_t local, uint32_t value,
                       NodeId next) {
    return Add(region, rank, Ending::kJump, {next}, [&](Writer& code) {
      code.Const(kI32, value);
      code.Set(local);
    });
  }

  int GiveLoopsOneEntry(std::vector<NodeId>& region) {
    std::vector<std::vector<std::pair<NodeId, size_t>>> entries(components_.size());
    for (const Component& component : components_) {
      for (NodeId id : component.nodes) {
        ForEachEdge(id, [&](NodeId to, size_t index) {
          uint32_t entered = states_[to].component;
          if (components_[entered].cyclic && entered != states_[id].component)
            entries[entered].emplace_back(id, index);
        });
      }
    }
    int guards = 0;
    for (size_t index = 0; index < entries.size(); ++index) {
      auto target = [&](std::pair<NodeId, size_t> edge) { return nodes_[edge.first].targets[edge.second]; };
      if (std::ranges::all_of(entries[index],
                              [&](auto edge) { return target(edge) == target(entries[index][0]); }))
        continue;
      NodeId header = target(std::ranges::min(entries[index], {}, [&](auto edge) {
        return std::pair(nodes_[edge.first].ending == Ending::kDispatch, nodes_[target(edge)].rank);
      }));
      Guard(region, components_[index].nodes, header, entries[index]);
      ++guards;
    }
    return guards;
  }

  void Guard(std::vector<NodeId>& region, const std::vector<NodeId>& loop, NodeId header,
             const std::vector<std::pair<NodeId, size_t>>& entries) {
    uint32_t rank = nodes_[header].rank;
    NodeId dispatch = AddAssignment(region, 0, graph_.flag, 0, NodeId::kNone);
    nodes_[dispatch].ending = Ending::kDispatch;
    nodes_[dispatch].targets.clear();
    NodeId guard =
        Add(region, rank, Ending::kIf, {dispatch, header}, [&](Writer& code) { code.Get(graph_.flag); });
    NodeId raise = AddAssignment(region, 0, graph_.flag, 1, guard);
    for (NodeId id : loop) std::ranges::replace(nodes_[id].targets, header, guard);
    for (auto [from, index] : entries) {
      NodeId target = nodes_[from].targets[index];
      bool is_dispatch = nodes_[from].ending == Ending::kDispatch;
      NodeId way_in = target == header && !is_dispatch ? guard : raise;
      if (way_in == raise) {
        Node::Case entry = is_dispatch ? nodes_[from].cases[index] : Node::Case{graph_.unused_label++};
        if (is_dispatch) nodes_[from].cases[index].landing = NodeId::kNone;
        if (!is_dispatch) way_in = AddAssignment(region, rank, graph_.label, entry.label, raise);
        nodes_[dispatch].targets.push_back(target);
        nodes_[dispatch].cases.push_back(entry);
      }
      nodes_[from].targets[index] = way_in;
    }
  }

  // The cases of a dispatch that is in no inner loop are now final.
  int AddLandings(std::vector<NodeId>& region) {
    int added = 0;
    for (const Component& component : components_) {
      Node& node = nodes_[component.nodes[0]];
      for (size_t index = 0; !component.cyclic && index < node.cases.size(); ++index) {
        NodeId landing = std::exchange(node.cases[index].landing, NodeId::kNone);
        if (landing == NodeId::kNone) continue;
        nodes_[landing].targets = {std::exchange(node.targets[index], region.emplace_back(landing))};
        ++added;
      }
    }
    return added;
  }

  // Each component comes after those that lead to it, and otherwise by rank.
  std::vector<size_t> Order(std::vector<Component>& components) {
    using Ready = std::pair<uint32_t, size_t>;
    std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
    std::vector<size_t> order;
    for (ready.emplace(0, 0); !ready.empty();) {
      size_t index = order.emplace_back(ready.top().second);
      ready.pop();
      for (NodeId id : components[index].nodes) {
        ForEachEdge(id, [&](NodeId to, size_t) {
          uint32_t entered = states_[to].component;
          if (entered != index && --components[entered].entering == 0)
            ready.emplace(nodes_[to].rank, entered);
        });
      }
    }
    return order;
  }

  Graph& graph_;
  Store<NodeId, Node>& nodes_;
  Store<NodeId, State> states_;
  std::vector<Component> components_;
  NodeId first_ = NodeId::kEntry;
  uint32_t region_ = 0;
};

// A block ends before each node that a branch goes forward to. All of a region's blocks open at its start.
class Printer {
 public:
  Printer(const Graph& graph, Writer& out) : graph_(graph), out_(out), places_(graph.nodes.size()) {}

  void Run(const std::vector<Item>& items) {
    Flatten(items);
    sequence_.push_back(NodeId::kNone);
    for (NodeId id : std::span(sequence_).first(sequence_.size() - 1)) {
      const Node& node = graph_.nodes[id];
      auto branches_to = [&](NodeId to) {
        places_[to].needs_block |= places_[to].position > places_[id].position;
      };
      if (node.side_exit.target != NodeId::kNone) branches_to(node.side_exit.target);
      for (NodeId target : node.targets) {
        if (target != After(id) || !CanFallThrough(node)) branches_to(target);
      }
    }
    PrintRegion(items);
    out_.Op(kUnreachable);
  }

 private:
  struct Place {
    uint32_t position = 0;
    bool needs_block = false;
    uint32_t block_depth = 0;
    uint32_t loop_depth = 0;
  };

  static bool CanFallThrough(const Node& node) {
    return node.targets.size() == 1 || (node.ending == Ending::kIf && node.targets[0] != node.targets[1]);
  }
  NodeId After(NodeId id) const { return sequence_[places_[id].position + 1]; }

  void Flatten(const std::vector<Item>& items) {
    for (const Item& item : items) {
      Flatten(item.loop);
      if (!item.loop.empty()) continue;
      places_[item.node].position = sequence_.size();
      sequence_.push_back(item.node);
    }
  }

  void PrintRegion(const std::vector<Item>& items) {
    for (size_t index = items.size(); index-- > 1;) {
      if (!places_[items[index].node].needs_block) continue;
      places_[items[index].node].block_depth = ++depth_;
      out_.Open(kBlock);
    }
    for (const Item& item : items) {
      if (&item != items.data() && places_[item.node].needs_block) Close();
      if (item.loop.empty()) {
        PrintNode(item.node);
        continue;
      }
      places_[item.node].loop_depth = ++depth_;
      out_.Open(kLoop);
      PrintRegion(item.loop);
      Close();
    }
  }

  void Close() {
    --depth_;
    out_.Op(kEnd);
  }

  uint32_t Label(NodeId from, NodeId to) const {
    const Place& place = places_[to];
    return depth_ - (place.position > places_[from].position ? place.block_depth : place.loop_depth);
  }

  void PrintNode(NodeId id) {
    const Node& node = graph_.nodes[id];
    uint32_t rest = node.begin;
    if (node.side_exit.target != NodeId::kNone) {
      out_.Copy(graph_.code, std::exchange(rest, node.side_exit.offset), node.side_exit.offset);
      out_.Op(kBranchIf, Label(id, node.side_exit.target));
    }
    bool inverted = node.ending == Ending::kIf && node.targets[0] == After(id);
    if (inverted && node.ends_in_opcode) {
      out_.CopyNegated(graph_.code, rest, node.end);
    } else {
      out_.Copy(graph_.code, rest, node.end);
      if (inverted) out_.Op(kIsZero);
    }
    if (node.ending == Ending::kNone) return;
    if (node.ending == Ending::kTable) return PrintTable(id, node.targets);
    if (node.ending == Ending::kDispatch && node.targets.size() > 1) return PrintDispatch(id);
    NodeId last = node.targets.back();
    if (node.ending == Ending::kIf) {
      out_.Op(kBranchIf, Label(id, node.targets[inverted ? 1 : 0]));
      if (inverted) return;
    }
    if (last != After(id)) out_.Op(kBranch, Label(id, last));
  }

  void PrintTable(NodeId id, std::span<const NodeId> targets) {
    out_.Op(kBranchTable, targets.size() - 1);
    for (NodeId target : targets) out_.Unsigned(Label(id, target));
  }

  void PrintDispatch(NodeId id) {
    const Node& node = graph_.nodes[id];
    auto [low, high] = std::ranges::minmax(node.cases, {}, &Node::Case::label);
    std::vector<NodeId> targets(high.label - low.label + 1, node.targets[0]);
    for (size_t index = 0; index < node.cases.size(); ++index)
      targets[node.cases[index].label - low.label] = node.targets[index];
    out_.Get(graph_.label);
    out_.Const(kI32, low.label);
    out_.Op(kSub);
    PrintTable(id, targets);
  }

  const Graph& graph_;
  Writer& out_;
  Store<NodeId, Place> places_;
  std::vector<NodeId> sequence_;
  uint32_t depth_ = 0;
};

}  // namespace

void Structure(Graph& graph, Writer& out) {
  std::vector<NodeId> all;
  for (uint32_t index = 0; index < graph.nodes.size(); ++index) all.push_back(NodeId{index});
  std::vector<Item> items = Nester(graph).Nest(std::move(all));
  Printer(graph, out).Run(items);
}

}  // namespace goral::backend::wasm
