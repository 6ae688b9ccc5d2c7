// What the front and middle end know of a target. gen makes one from each folder of rules/.
#pragma once

#include <span>
#include <string_view>

#include "middle/ssa/generic_ops.h"
#include "middle/ssa/ty.h"

namespace goral::ssa {

// What Value::sym holds.
enum class SymKind : uint8_t { kNone, kSymbol, kSlot, kLayout, kPlace };

// A machine op's place is 0 for none, the id of a symbol's Name, or a SlotId plus this.
inline constexpr uint32_t kSlotPlace = uint32_t{1} << 31;
constexpr bool IsSlotPlace(uint32_t place) { return place >= kSlotPlace; }
constexpr bool IsSymbolPlace(uint32_t place) { return place != 0 && place < kSlotPlace; }

// A bit for each Ty, or this for the target's word.
using TySet = uint16_t;
inline constexpr TySet kWordType = 1 << 15;
inline constexpr size_t kMostTypedArgs = 4;

struct OpInfo {
  std::string_view name;
  int8_t arity;  // -1 if it varies.
  SymKind sym;
  bool has_aux;
  bool commutative;   // In its first two arguments.
  bool reads_memory;  // Its last argument is a memory state.
  bool is_missing;    // It belongs to a feature that the target lacks.
  // For a generic op, what the ops file says of the types of its value and of its arguments, unless those
  // vary.
  TySet types;
  TySet arg_types[kMostTypedArgs];
};

// A version of a machine, or an option that may follow one.
struct Level {
  std::string_view name;
  uint32_t includes;  // By index: a bit for itself, and for each that it implies.
  bool is_option;
  bool soft_floats;  // If the variable's value ends with it.
};

// The generic ops, for tools and tests that have no target.
std::span<const OpInfo> GenericOps();

struct Target {
  std::string_view goos;
  std::string_view goarch;
  std::string_view folder;  // In rules/. Machines that differ in byte order or word size share one.
  // Systems of one machine that agree in this get the same code from the same SSA, but for their conventions.
  std::string_view code_variant;
  std::span<const std::string_view> aliases;     // Other names by which people know the machine.
  std::span<const std::string_view> build_tags;  // Besides GOOS and GOARCH.
  std::string_view level_variable;               // Such as GOAMD64. Empty if there are no levels.
  std::span<const Level> levels;
  // The driver makes a copy of the target for each level but the first.
  std::string_view level;  // The variable's value.
  uint32_t level_mask = 0;
  bool soft_floats = false;           // No float is ever in a float register.
  bool position_independent = false;  // Always, or else likewise in a copy, for -buildmode=pie.
  std::string_view emulator;
  std::string_view host_machine;           // What uname calls a machine that needs no emulator.
  std::string_view also_runs_on;           // Likewise for one that is of another GOARCH.
  std::string_view object_format = "elf";  // Names the writer in link/formats.
  bool single_threaded = false;            // There is one thread, and no signal interrupts it.
  bool has_host = false;         // A program is a module inside a host, which imports and exports functions.
  std::string_view host_memory;  // The name by which the host finds the module's memory.
  bool host_starts = false;      // The host calls _start or _initialize, and not an export of the runtime's.
  bool checks_nil = false;       // Nothing faults, so code tests for nil and calls runtime.sigpanic.
  int word_size = 8;
  int address_size = 8;  // The low bytes of a word that an address may use.
  bool big_endian = false;
  bool unaligned = false;      // Unaligned accesses are fast.
  bool plain_calls = false;    // A direct call changes no allocated register that its callee leaves alone.
  int fewest_table_cases = 7;  // A switch with fewer is a search.
  // As in internal/abi, since reflect assigns arguments too.
  int int_arg_registers = 0;
  int float_arg_registers = 0;
  // A system call's further arguments lie on the stack, from this offset on.
  int syscall_registers = 0;
  int syscall_stack = 0;
  // A Go file of package runtime, with the description's constants. docs/runtime-interface.md lists them.
  std::string_view runtime_source;
  std::span<const OpInfo> ops;                    // By Op: the generic ones, then the target's.
  std::span<const std::string_view> block_kinds;  // The names of the kinds from kFirstTarget on.

  const OpInfo& Info(Op op) const { return ops[static_cast<size_t>(op)]; }
  Ty word() const { return IntegerOfSize(word_size); }
  // How many integer registers an argument of the type takes.
  int RegistersFor(Ty ty) const { return ty == Ty::kI64 && word_size == 4 ? 2 : 1; }
};

}  // namespace goral::ssa
