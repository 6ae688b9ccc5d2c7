// What the parts of a translated function are called in the source, for reports to the user.
#pragma once

#include <string>
#include <vector>

#include "frontend/types/info.h"
#include "middle/ssa/func.h"

namespace goral::ssagen {

struct Outline {
  // An allocation or an indirect call. Its Loc has a column of its own, which survives inlining.
  struct Subject {
    enum class Kind : uint8_t { kVariable, kExpression, kMethodCall, kFuncCall };
    Kind kind;
    Pos pos;
    std::string text;
    ssa::ValueId value;
  };
  // A parameter or result.
  struct Variable {
    Pos pos;
    std::string name;   // Empty if it has none.
    uint32_t end_part;  // It has the signature's parts from the previous variable's end to here.
    bool has_pointers;
  };
  struct Capture {
    const types::Var* var;
    bool by_reference;
    bool addressed;
    bool reassigned;
    int64_t size;
  };

  const types::Body* body = nullptr;
  syntax::NodeId function = syntax::NodeId::kNone;  // As Captures counts them.
  Pos pos = Pos::kNone;
  std::vector<Pos> positions;  // By LocId.
  std::vector<Subject> subjects;
  std::vector<Variable> params;
  std::vector<Variable> results;
  std::vector<Capture> captures;
};

}  // namespace goral::ssagen
