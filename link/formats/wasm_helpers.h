// The functions that the link step writes: the loop that resumes frames, and what it needs for each FuncType.
#pragma once

#include "backends/wasm/writer.h"

namespace goral::link::wasm {

using namespace backend::wasm;
using backend::wasm::Writer;

// Parameters and results are given beside the Go function's own.
enum class Helper : uint8_t {
  kStart,     // () -> (): runs runtime.entry.
  kRun,       // () -> (): goes on from the resume point, until that holds a pc of 0.
  kResults,   // () -> (...): loads them from the register file.
  kExport,    // (...) -> (...): runs a function on the system stack for the host.
  kInvoke,    // (sp, index) -> unwinding: calls any function, with values in the register file.
  kThunk,     // The same for one FuncType.
  kBridge,    // (sp, ..., index) -> (..., unwinding): calls a function of another FuncType.
  kAdapter,   // (sp, ...) -> (..., unwinding): the same for one function.
  kOverflow,  // (sp, ..., pc, frame size) -> (..., unwinding): empties the engine's stack, or grows the
              // goroutine's.
  kPanic,     // (sp, ..., pc) -> (): stores the return address, and calls a function that never returns.
};

struct HelperKey {
  Helper helper;
  FuncType type;
  uint32_t callee = 0;  // An adapter's index in the table, an export's pc, or the function index of a panic.
  auto operator<=>(const HelperKey&) const = default;
};

// What helpers need to know of the module.
class Module {
 public:
  virtual ~Module() = default;
  virtual uint32_t FunctionIndex(const HelperKey& key) = 0;
  // The type is as the engine sees it.
  virtual uint32_t TypeIndex(const FuncType& type) = 0;
  // For a function, its first pc.
  virtual uint32_t AddressOf(std::string_view symbol) const = 0;

  int int_registers = 0;
  uint32_t thunk_list = 0;   // The address of 16 bits for each entry of the table: which thunk calls it,
  uint32_t first_thunk = 0;  // counting from this entry.
  uint32_t first_stack = 0;  // The top of the stack on which the runtime starts.
};

FuncType EngineTypeOf(const FuncType& go_type);
FuncType EngineTypeOf(const HelperKey& key);
// Writes the locals and the code.
void WriteHelper(Module& module, const HelperKey& key, Writer& out);

}  // namespace goral::link::wasm
