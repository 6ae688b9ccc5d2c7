#include "backends/wasm/operands.h"

#include <algorithm>

#include "support/check.h"

namespace goral::backend::wasm {

using namespace ssa;

namespace {

// The runtime reaches these instructions as imports of a module of this name.
constexpr std::string_view kInstructionModule = "goral.instructions ";
constexpr std::pair<std::string_view, std::string_view> kInstructions[] = {
    {"memory.size", {"\x3f\0", 2}},
    {"memory.grow", {"\x40\0", 2}},
    {"memory.copy", {"\xfc\x0a\0\0", 4}},
    {"memory.fill", {"\xfc\x0b\0", 3}},
};

}  // namespace

std::string TypesOf(std::span<const Part> parts) {
  std::string types;
  for (const Part& part : parts) {
    if (IsOperand(part)) types += TypeOf(part.ty);
  }
  return types;
}

void OperandWriter::Push(ValueId id) {
  if (locals_.of[id] == kNoLocal) return Compute(id);
  bool is_at_hand = last_set_.value == id && last_set_.end == code_.size();
  is_at_hand ? code_.KeepOperand(std::exchange(last_set_, {}).begin) : code_.Get(LocalOf(id));
}

void OperandWriter::Push(ValueId id, ValueType type) {
  Push(id);
  if (TypeOf(func_[id].ty) != type) code_.Op(type == kI32 ? kWrap : kExtend);
}

void OperandWriter::Compute(ValueId id) {
  const Value& value = func_[id];
  switch (value.op) {
    case Op::Register:
      return value.aux == unit_.machine.goroutine ? code_.Op(kGlobalGet, kGoroutine)
                                                  : code_.Get(kFramePointer);
    case Op::Arg: return code_.Op(kGlobalGet, kClosure);
    case Op::PtrToInt:
    case Op::IntToPtr: return Push(value.args[0], TypeOf(value.ty));
    default: GORAL_CHECK(value.op >= Op::kFirstTarget);
  }
  for (ValueId arg : value.args) {
    if (IsScalar(func_[arg].ty)) Push(arg);
  }
  Operands operands{.aux = value.aux, .symbol = value.sym};
  if (IsSlotPlace(value.sym)) {
    operands.slot_offset = kWord + frame_.slot_offsets[static_cast<SlotId>(value.sym - kSlotPlace)];
    operands.symbol = 0;
  }
  uint32_t begin = code_.size();
  unit_.machine.encoders->value(code_, value.op, operands);
  if (code_.size() == begin + 1) last_opcode_end_ = code_.size();
}

void OperandWriter::Evaluate(ValueId id) {
  const Value& value = func_[id];
  if (value.op == Op::SetG) {
    Push(value.args[0]);
    return code_.Op(kGlobalSet, kGoroutine);
  }
  bool has_local = locals_.of[id] != kNoLocal;
  bool is_closure = value.op == Op::Arg && locals_.of[id] >= locals_.params;
  bool is_computed =
      value.op >= Op::kFirstTarget || value.op == Op::PtrToInt || value.op == Op::IntToPtr || is_closure;
  if (!is_computed || (IsScalar(value.ty) && !has_local)) return;
  Compute(id);
  if (!has_local) return;
  uint32_t begin = code_.size();
  code_.Set(LocalOf(id));
  last_set_ = {id, begin, code_.size()};
}

bool OperandWriter::NeedsMoves(Edge edge) const {
  for (ValueId phi : func_[edge.block].values) {
    if (func_[phi].op != Op::Phi) break;
    if (locals_.of[phi] != kNoLocal && locals_.of[phi] != locals_.of[func_[phi].args[edge.index]])
      return true;
  }
  return false;
}

// The operand stack makes the moves simultaneous.
void OperandWriter::MoveAlong(Edge edge) {
  Args moved;
  for (ValueId phi : func_[edge.block].values) {
    if (func_[phi].op != Op::Phi) break;
    ValueId input = func_[phi].args[edge.index];
    if (locals_.of[phi] == kNoLocal || locals_.of[phi] == locals_.of[input]) continue;
    Push(input);
    moved.push_back(phi);
  }
  for (; !moved.empty(); moved.pop_back()) code_.Set(LocalOf(moved.back()));
}

FuncType OperandWriter::PushArguments(const Value& call, std::span<const ValueId> args) {
  FuncType type{"", TypesOf(func_.signatures[call.signature()].results)};
  for (ValueId arg : args) {
    Push(arg);
    type.params += TypeOf(func_[arg].ty);
  }
  return type;
}

void OperandWriter::Call(ValueId id) {
  const Value& call = func_[id];
  const Signature& signature = func_.signatures[call.signature()];
  bool is_indirect = call.op == Op::CallIndirect;
  std::span<const ValueId> args =
      std::span(call.args).subspan(is_indirect ? 1 : 0, call.args.size() - (is_indirect ? 2 : 1));
  if (!signature.params.empty() && signature.params.back().place == Part::Place::kClosure) {
    Push(args.back());
    code_.Op(kGlobalSet, kClosure);
    args = args.first(args.size() - 1);
  }
  if (signature.convention == Convention::kGo) code_.Get(kFramePointer);
  FuncType type = PushArguments(call, args);
  if (signature.convention != Convention::kGo) return CallImport(call, type);
  if (!is_indirect) return code_.Linked(kCall, call.symbol(), type.Intern());
  Push(call.args[0]);
  code_.Const(kI32, kSiteBits);
  code_.Op(kShiftRight);
  code_.Linked(call.symbol().empty() ? kCallValue : kCallIndex, func_.name, type.Intern(), scratch_);
}

void OperandWriter::CallImport(const Value& call, const FuncType& type) {
  std::string_view name = call.symbol().text();
  GORAL_CHECK(name.starts_with(kImportPrefix));
  name.remove_prefix(kImportPrefix.size());
  for (auto [instruction, bytes] : kInstructions) {
    if (!name.starts_with(kInstructionModule) || name.substr(kInstructionModule.size()) != instruction)
      continue;
    code_.Op({static_cast<uint8_t>(bytes[0]), instruction});
    return code_.Append(bytes.substr(1));
  }
  code_.Linked(kCall, call.symbol(), type.Intern());
}

void OperandWriter::SetResult(std::span<const ValueId> results, size_t part) {
  auto result =
      std::ranges::find(results, part, [&](ValueId id) { return static_cast<size_t>(func_[id].aux); });
  result == results.end() ? code_.Op(kDrop) : code_.Set(LocalOf(*result));
}

void OperandWriter::PopResults(ValueId call, std::span<const ValueId> results) {
  const std::vector<Part>& parts = func_.signatures[func_[call].signature()].results;
  for (size_t part = parts.size(); part-- > 0;) {
    if (IsOperand(parts[part])) SetResult(results, part);
  }
}

void OperandWriter::LoadResults(ValueId call, std::span<const ValueId> results) {
  FuncType type{"", TypesOf(func_.signatures[func_[call].signature()].results)};
  code_.Linked(kResults, func_.name, type.Intern());
  PopResults(call, results);
}

void OperandWriter::CallPanic(ValueId id, uint32_t pc) {
  const Value& call = func_[id];
  code_.Get(kFramePointer);
  FuncType type = PushArguments(call, std::span(call.args).first(call.args.size() - 1));
  code_.Const(kI32, kOwnPC, func_.name, pc);
  code_.Linked(kPanic, call.symbol(), type.Intern());
}

void OperandWriter::Return(const Block& block) {
  for (ValueId result : std::span(block.controls).first(block.controls.size() - 1)) Push(result);
  const std::vector<Part>& parts = func_.signature.results;
  if (!parts.empty() && parts.back().place == Part::Place::kClosure) code_.Op(kGlobalSet, kClosure);
  code_.Const(kI32, 0);
  code_.Op(kReturn);
}

}  // namespace goral::backend::wasm
