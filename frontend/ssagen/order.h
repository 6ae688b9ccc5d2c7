// The order of evaluation within the statements of one function.
//
// Where Go leaves the order of evaluation open, programs have come to rely on gc's: calls, receives and the
// like come first, from left to right, and variables are read after them. So an expression is translated in
// two steps. Hoist evaluates those "ordered" parts and keeps their values, and the Evaluator does the rest. A
// few other operands are read early if an ordered part follows them.
#pragma once

#include <memory_resource>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/ssagen/emitter.h"
#include "frontend/ssagen/instance.h"

namespace goral::ssagen {

class Order : Instance {
 public:
  class Evaluator {
   public:
    // Both steps.
    virtual Operand Evaluate(NodeId id) = 0;
    // The second step.
    virtual Operand Value(NodeId id) = 0;
    virtual Place PlaceOf(NodeId id) = 0;

   protected:
    ~Evaluator() = default;
  };
  // A pointer or an interface on the way to a selector's member, and the rest of the way.
  struct PinnedPath {
    Operand start;
    types::Member rest;
  };

  Order(const Instance& instance, const Captures& captures, Emitter& e, Evaluator& evaluator,
        std::pmr::memory_resource& arena)
      : Instance(instance),
        captures_(captures),
        e_(e),
        evaluator_(evaluator),
        hoisted_(&arena),
        stepwise_(&arena),
        paths_(&arena) {}

  // The first step.
  void Hoist(NodeId id);
  void HoistAs(NodeId id, const TypeInfo& type);
  void HoistKey(NodeId key, const TypeInfo& map);
  void HoistTargets(Nodes targets);
  void HoistParts(NodeId id);

  // Operands that are read early.
  void Pin(NodeId id);
  void PinPath(NodeId selector, PinnedPath path) { paths_[selector] = std::move(path); }
  // An ordered part comes next.
  void PinEarly();
  // None comes.
  void DropEarly() { early_.clear(); }

  // What the first step has kept, or null.
  const Operand* Hoisted(NodeId id) const {
    auto found = hoisted_.find(id);
    return found != hoisted_.end() ? &found->second : nullptr;
  }
  const PinnedPath* PathOf(NodeId selector) const {
    auto found = paths_.find(selector);
    return found != paths_.end() ? &found->second : nullptr;
  }

  bool IsStepwise(NodeId id) const;
  void MakeStepwise(NodeId id);

 private:
  bool IsOrdered(NodeId id) const;
  bool IsSettled(NodeId id) const;
  bool HasBytesAsString(NodeId key) const;
  void ReadEarly(NodeId id);
  void ReadUnlessAddressable(NodeId id);
  void HoistOperands(NodeId id);
  void HoistCallee(NodeId callee);
  void HoistArguments(NodeId call);
  void HoistBuiltinArguments(NodeId call);

  const Captures& captures_;
  Emitter& e_;
  Evaluator& evaluator_;
  std::pmr::unordered_map<NodeId, Operand> hoisted_;
  std::vector<NodeId> early_;  // To be pinned before the next ordered part, if one comes.
  std::pmr::unordered_set<NodeId> stepwise_;
  std::pmr::unordered_map<NodeId, PinnedPath> paths_;
};

}  // namespace goral::ssagen
