// Appends the instructions that the back end needs for itself. Those of lowered values come from rules/wasm.
#pragma once

#include "backends/common/assembler.h"
#include "backends/wasm/convention.h"

namespace goral::backend::wasm {

struct Opcode {
  uint8_t byte;
  std::string_view name;
};

inline constexpr Opcode kUnreachable{0x00, "unreachable"}, kBlock{0x02, "block"}, kLoop{0x03, "loop"},
    kIf{0x04, "if"}, kEnd{0x0b, "end"}, kBranch{0x0c, "br"}, kBranchIf{0x0d, "br_if"},
    kBranchTable{0x0e, "br_table"}, kReturn{0x0f, "return"}, kCallFunction{0x10, "call"},
    kCallIndirect{0x11, "call_indirect"}, kDrop{0x1a, "drop"}, kSelect{0x1b, "select"},
    kLocalGet{0x20, "local.get"}, kLocalSet{0x21, "local.set"}, kLocalTee{0x22, "local.tee"},
    kGlobalGet{0x23, "global.get"}, kGlobalSet{0x24, "global.set"}, kLoad16{0x2f, "i32.load16_u"},
    kIsZero{0x45, "i32.eqz"}, kEqual{0x46, "i32.eq"}, kBelow{0x49, "i32.lt_u"}, kAbove{0x4b, "i32.gt_u"},
    kAdd{0x6a, "i32.add"}, kSub{0x6b, "i32.sub"}, kAnd{0x71, "i32.and"}, kOr{0x72, "i32.or"},
    kShiftLeft{0x74, "i32.shl"}, kShiftRight{0x76, "i32.shr_u"}, kWrap{0xa7, "i32.wrap_i64"},
    kExtend{0xad, "i64.extend_i32_u"};

class Writer : public Assembler {
 public:
  Writer() : Assembler(false) {}

  // A length, and then the bytes.
  void Counted(std::string_view bytes);

  void Op(Opcode opcode);
  void Op(Opcode opcode, uint64_t immediate);
  // Opens a block, loop or if without results.
  void Open(Opcode opcode);
  void Get(uint32_t local) { Op(kLocalGet, local); }
  void Set(uint32_t local) { Op(kLocalSet, local); }
  // Turns the last instruction, a Set that starts at this offset, into one that leaves its operand.
  void KeepOperand(uint32_t offset);
  void Const(ValueType type, int64_t number);
  // An i32 or i64 constant that the link step knows.
  void Const(ValueType type, Link link, Name symbol, int64_t addend);
  void Load(ValueType type, uint32_t offset);
  void Store(ValueType type, uint32_t offset);
  // Fills a whole word, even with an i32.
  void StoreWord(ValueType type, uint32_t offset);
  void Linked(Link link, Name symbol, Name type, int64_t addend = 0);
  // Appends what the other holds between two offsets. A relocation belongs to the byte before it.
  void Copy(const Writer& from, uint32_t begin, uint32_t end);
  // The same for code whose last byte is a whole instruction that gives an i32, which is then negated.
  void CopyNegated(const Writer& from, uint32_t begin, uint32_t end);

 private:
  void Access(int opcode, ValueType type, std::string_view verb, uint32_t offset);
};

// Calls visit(type, address) for each value's word in the register file.
template <typename Visit>
void ForEachRegister(std::string_view types, int int_registers, const Visit& visit) {
  uint32_t next[] = {kRegisterFile, kRegisterFile + static_cast<uint32_t>(int_registers) * kWord};
  for (char type : types) {
    uint32_t& address = next[type == kF32 || type == kF64 ? 1 : 0];
    visit(static_cast<ValueType>(type), address);
    address += kWord;
  }
}

}  // namespace goral::backend::wasm
