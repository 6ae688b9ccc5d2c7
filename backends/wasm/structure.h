// Turns any graph of jumps into wasm's nested blocks and loops.
#pragma once

#include <vector>

#include "backends/wasm/writer.h"

namespace goral::backend::wasm {

enum class NodeId : uint32_t { kEntry = 0, kNone = UINT32_MAX };

// Straight code, which leaves the operand stack empty but for what its ending takes.
struct Node {
  enum class Ending : uint8_t {
    kNone,      // The code returns or traps.
    kJump,      //
    kIf,        // Takes an i32. To the first target unless that is 0.
    kTable,     // Takes an i32 that picks a target.
    kDispatch,  // To the target whose case has the value of Graph::label.
  };
  struct Case {
    uint32_t label;
    NodeId landing = NodeId::kNone;  // Runs on the way, and ends with a jump to the same target.
  };
  // Takes an i32, and leaves the code unless that is 0. Operands below it may remain.
  struct SideExit {
    uint32_t offset;
    NodeId target;
  };

  uint32_t begin = 0;  // In Graph::code.
  uint32_t end = 0;
  uint32_t rank = 0;  // Where there is a choice, a lower one comes first.
  Ending ending = Ending::kNone;
  SmallVector<NodeId, 2> targets;
  std::vector<Case> cases;  // For each target of a dispatch.
  SideExit side_exit{0, NodeId::kNone};
  bool ends_in_opcode = false;  // Its last byte is a whole instruction.
};

struct Graph {
  Writer code;
  Store<NodeId, Node> nodes;
  // Two i32 locals that start as 0. The flag says that control is on its way to the label.
  uint32_t label = 0;
  uint32_t flag = 0;
  uint32_t unused_label = 0;  // And all above it.
};

// A loop that is entered in the middle, by a dispatch or a goto, gets a guard: a test of the flag at its top.
void Structure(Graph& graph, Writer& out);

}  // namespace goral::backend::wasm
