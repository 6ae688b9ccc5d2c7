// What a back end knows of a machine. gen makes one from each folder of rules/.
#pragma once

#include <span>
#include <string_view>

#include "middle/opt/rewriter.h"
#include "middle/ssa/target.h"

namespace goral::backend {

class Assembler;
struct BackEnd;

// A register's number in the machine's encodings, plus kClassSize if it holds floats and vectors.
using Reg = int8_t;
using RegSet = uint64_t;
inline constexpr Reg kNoReg = -1;
inline constexpr int kClassSize = 32;
inline constexpr int kRegCount = 2 * kClassSize;
inline constexpr size_t kMaxArgs = 4;
inline constexpr size_t kMaxTemps = 2;

constexpr RegSet SetOf(Reg reg) { return reg == kNoReg ? 0 : RegSet{1} << reg; }
constexpr RegSet SetOf(std::span<const Reg> regs) {
  RegSet set = 0;
  for (Reg reg : regs) set |= SetOf(reg);
  return set;
}
constexpr Reg FirstOf(RegSet set) { return set == 0 ? kNoReg : static_cast<Reg>(__builtin_ctzll(set)); }
constexpr bool IsFloatReg(Reg reg) { return reg >= kClassSize; }
constexpr bool NeedsFloatReg(ssa::Ty ty) { return ssa::IsFloat(ty) || ty == ssa::Ty::kV128; }
constexpr RegSet ClassSet(bool is_float) { return RegSet{UINT32_MAX} << (is_float ? kClassSize : 0); }

// Where an op's operands may be. A set is empty for an operand that is not in a register.
struct Constraints {
  RegSet result;
  RegSet args[kMaxArgs];
  RegSet temps[kMaxTemps];
  RegSet clobbers;
  RegSet fixed;  // The registers that the op names: its clobbers, and those of operands with no choice.
  bool in_place;
  uint8_t overwritten;  // If in_place, the argument whose register the result takes.
  bool early;
  bool cheap;
  bool commutative;
  uint8_t address_args;  // If not 0, the op faults when the sum of these and its first field is near 0.
  uint8_t offset_bits;   // The width of the first field.
  bool keeps_flags;
  Reg leaves_in;   // Where the result of `leaves` is, or kNoReg if that is flags.
  ssa::Op leaves;  // An op that it computes on the way, or Invalid.
  ssa::Op undoes;  // An op from whose result it restores the flags, or Invalid.
};

// What an encoder gets. Registers are numbers within their class.
struct Operands {
  int result = 0;
  int args[kMaxArgs] = {};
  int temps[kMaxTemps] = {};
  int64_t aux = 0;
  int64_t slot_offset = 0;  // If the op's place is a slot: its distance from SP. `symbol` is then 0.
  uint32_t symbol = 0;
};

// docs/description-language.md says what each must do.
struct Hooks {
  void (*move)(Assembler&, int64_t to, int64_t from);
  void (*move_float)(Assembler&, int64_t to, int64_t from);
  void (*move_to_float)(Assembler&, int64_t to, int64_t from);
  void (*move_from_float)(Assembler&, int64_t to, int64_t from);
  void (*spill)(Assembler&, ssa::Ty, int64_t reg, int64_t offset);
  void (*reload)(Assembler&, ssa::Ty, int64_t reg, int64_t offset);
  void (*clear)(Assembler&, int64_t offset);
  void (*adjust_sp)(Assembler&, int64_t bytes);
  void (*set_sp)(Assembler&, int64_t reg);
  void (*stack_check)(Assembler&, int64_t size, int64_t distance);
  void (*nil_check)(Assembler&, int64_t reg);
  void (*jump)(Assembler&, int64_t distance);
  void (*jump_indirect)(Assembler&, int64_t reg);
  void (*jump_table)(Assembler&, int64_t index, int64_t temp, int64_t base, uint32_t table);
  void (*call)(Assembler&, uint32_t symbol);
  void (*call_indirect)(Assembler&, int64_t reg);
  void (*ret)(Assembler&);
  void (*syscall)(Assembler&);
  void (*trap)(Assembler&);
  void (*pad)(Assembler&, int64_t bytes);
};

// A machine instruction or an op, for tests. `params` has a word for each parameter: rN is a register of
// class N, oN is one or none, sN and uN are constants of N bits, and =N is always N.
struct Instruction {
  std::string_view name;
  std::string_view params;
};

struct Encoders {
  void (*value)(Assembler&, ssa::Op, const Operands&);
  // `kind` counts from BlockKind::kFirstTarget, and `distance` from the branch's first byte.
  void (*branch)(Assembler&, int kind, const Operands&, bool negate, int64_t distance);
  Hooks hooks;
  std::span<const Instruction> instructions;
  void (*instruction)(Assembler&, size_t index, const int64_t* params);
};

// The numbers by which the object formats know one of the target's relocations.
struct Relocation {
  int elf;
  // Where it refers to code that is nearer than this, which may be 0, the two words take the place of its
  // instructions, and the second has the other relocation.
  int64_t near_reach;
  uint32_t near_words[2];
  int near_elf;
  bool is_distance;  // Its four bytes get the address less their own.
};

// From `llvm` on, the members are the settings of the .target file.
struct Machine {
  const ssa::Target* target;
  const BackEnd* back_end;
  opt::RuleSet rules;
  const Encoders* encoders;
  const Constraints* ops;
  const Constraints* blocks;
  std::span<const Relocation> relocations;  // From RelocKind::kFirstTarget on.
  std::span<const std::string_view> llvm;
  std::span<const std::string_view> llvm_directives;
  std::string_view elf_float_section;
  std::string_view coff_prefix;
  std::span<const uint32_t> elf_float_record;
  std::span<const uint32_t> coff_relocations;
  std::span<const uint32_t> coff_without_addend;
  std::string_view least_level;
  std::string_view elf_note_owner;
  std::string_view macho_name;
  std::string_view macho_least_version;
  std::span<const uint32_t> elf_notes;
  std::span<const uint32_t> macho_cpu;
  std::span<const uint32_t> macho_relocations;
  std::span<const uint32_t> dwarf_registers;
  std::span<const uint32_t> dwarf_float_registers;
  std::span<const std::string_view> macho_versions;
  int elf_brand = 0;
  int macho_subtractor = 0;
  int macho_addend = 0;
  bool vectors = false;
  bool supports_pie = false;
  bool delay_slots = false;

  int stack_align = 0;
  int function_align = 0;
  int symbol_align = 1;
  int64_t code_limit = INT32_MAX;
  int loop_align = 0;
  int branch_boundary = 0;
  int elf_machine = 0;
  int elf_flags = 0;
  bool elf_type_bytes = false;
  int elf_address = 0;
  int coff_machine = 0;
  int coff_image_offset = 0;
  int dwarf_stack_pointer = 0;
  int dwarf_return_address = 0;
  bool dwarf_plain_floats = false;
  int platform_room = 0;
  Reg stack_pointer = kNoReg;
  Reg link = kNoReg;
  Reg goroutine = kNoReg;
  Reg closure = kNoReg;
  Reg shuffle = kNoReg;
  std::span<const Reg> allocate;
  std::span<const Reg> int_args;
  std::span<const Reg> float_args;
  std::span<const Reg> platform_args;
  std::span<const Reg> platform_results;
  std::span<const Reg> syscall_args;
  std::span<const Reg> syscall_results;
  std::span<const Reg> syscall_clobbers;

  const Constraints& Of(ssa::Op op) const { return ops[Index(op) - Index(ssa::Op::kFirstTarget)]; }
  const Constraints& Of(ssa::BlockKind kind) const {
    return blocks[Index(kind) - Index(ssa::BlockKind::kFirstTarget)];
  }
  // kNoReg for a part on the stack.
  Reg RegisterOf(const ssa::Part& part, ssa::Convention convention, bool is_result) const;
};

std::span<const Machine* const> AllMachines();
const Machine& MachineOf(const ssa::Target& target);

}  // namespace goral::backend
