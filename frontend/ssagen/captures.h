// Finds out, before a body is translated, how its variables are used and what its closures capture.
#pragma once

#include <unordered_map>
#include <vector>

#include "frontend/types/info.h"

namespace goral::ssagen {

using syntax::NodeId;

// A way out of a statement.
struct Exit {
  syntax::Kind kind;  // kBreak, kContinue, kGoto or kReturn.
  NodeId target;      // As Body::TargetOf gives it.
  bool operator==(const Exit&) const = default;
};

// The same for every instance of a generic body. A "function" here is the body itself (NodeId::kNone), a
// kFuncLit, or a kRange over a function, whose block becomes a closure.
class Captures {
 public:
  struct Variable {
    NodeId owner = NodeId::kNone;
    NodeId constant = NodeId::kNone;  // Its initial value, if that is a constant of its own type.
    bool reassigned = false;
    bool captured = false;
    bool addressed = false;
    bool boxed = false;  // Its address is taken, or a closure shares it.
  };

  struct Function {
    NodeId parent = NodeId::kNone;
    int ordinal = 0;  // From 1, among the literals or the range bodies of the nearest true function.
    bool defers = false;
    std::vector<const types::Var*> captured;
    std::vector<Exit> exits;  // Of a range body: those that its parent must complete.
  };

  explicit Captures(const types::Body& body);

  const Variable& operator[](const types::Var& var) const { return variables_[var.index]; }
  // A closure needs no copy of such a variable.
  bool IsConstant(const types::Var& var) const {
    return (*this)[var].constant != NodeId::kNone && !(*this)[var].reassigned && !(*this)[var].boxed;
  }
  const Function& FunctionAt(NodeId node) const { return functions_.at(node); }

 private:
  friend class CaptureFinder;
  std::vector<Variable> variables_;
  std::unordered_map<NodeId, Function> functions_;
};

}  // namespace goral::ssagen
