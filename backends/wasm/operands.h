// Writes the code of lowered values: trees of operands, locals, and the arguments and results of calls.
#pragma once

#include "backends/common/frame.h"
#include "backends/wasm/locals.h"
#include "backends/wasm/writer.h"

namespace goral::backend::wasm {

// The local with the address of the word below the frame, where a callee's return address goes. On entry it
// is the caller's.
inline constexpr uint32_t kFramePointer = 0;

class OperandWriter {
 public:
  OperandWriter(const Unit& unit, const Locals& locals, const Frame& frame, Writer& code, uint32_t scratch)
      : unit_(unit), func_(unit.func), locals_(locals), frame_(frame), code_(code), scratch_(scratch) {}

  uint32_t LocalOf(ssa::ValueId id) const { return locals_.locals[locals_.of[id]].index; }
  // Control may come to the next code from elsewhere.
  void StartAfresh() {
    last_set_ = {};
    last_opcode_end_ = UINT32_MAX;
  }
  // Whether the last byte is a whole instruction.
  bool EndsInOpcode() const { return last_opcode_end_ == code_.size(); }
  void Push(ssa::ValueId id);
  // Pushes an integer or a pointer as this type.
  void Push(ssa::ValueId id, ValueType type);
  // Any value of a block but a call.
  void Evaluate(ssa::ValueId id);
  // Sets the phis of the block that the edge enters.
  void MoveAlong(ssa::Edge edge);
  bool NeedsMoves(ssa::Edge edge) const;

  // A Go function leaves on top whether it is unwinding.
  void Call(ssa::ValueId id);
  // It also stores the return address. It leaves nothing, and comes back only to unwind.
  void CallPanic(ssa::ValueId id, uint32_t pc);
  // Both take the call's Result values, which follow it in its block.
  void PopResults(ssa::ValueId call, std::span<const ssa::ValueId> results);
  void LoadResults(ssa::ValueId call, std::span<const ssa::ValueId> results);
  void Return(const ssa::Block& block);

 private:
  struct Setting {
    ssa::ValueId value{};
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  void Compute(ssa::ValueId id);
  FuncType PushArguments(const ssa::Value& call, std::span<const ssa::ValueId> args);
  void CallImport(const ssa::Value& call, const FuncType& type);
  void SetResult(std::span<const ssa::ValueId> results, size_t part);

  const Unit& unit_;
  const ssa::Func& func_;
  const Locals& locals_;
  const Frame& frame_;
  Writer& code_;
  uint32_t scratch_;  // An i32 local.
  Setting last_set_;
  uint32_t last_opcode_end_ = UINT32_MAX;
};

std::string TypesOf(std::span<const ssa::Part> parts);

}  // namespace goral::backend::wasm
