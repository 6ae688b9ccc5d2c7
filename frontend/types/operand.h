// What the checker knows of an expression.
#pragma once

#include <vector>

#include "frontend/syntax/views.h"
#include "frontend/types/info.h"
#include "frontend/types/relations.h"

namespace goral::types {

using syntax::Node;
using syntax::NodeId;
using syntax::Op;
using NodeKind = syntax::Kind;
using syntax::NodeList;

struct Operand {
  Mode mode = Mode::kInvalid;
  const Type* type = InvalidType();
  Constant value;
  NodeId node = NodeId::kNone;
  bool comma_ok = false;  // It can yield a second, boolean value.
  bool generic = false;   // A function or type that still lacks type arguments.
  bool is_part = false;   // One of the several values of its node.
  const Object* object = nullptr;
  TypeList type_args;  // Those written so far, of a generic function.

  bool valid() const { return mode != Mode::kInvalid; }
  bool is_constant() const { return mode == Mode::kConstant; }
  bool is_nil() const { return mode == Mode::kNil; }
};
using Operands = std::vector<Operand>;

}  // namespace goral::types
