// Writes the tables that describe ops and machines.
#include <fmt/core.h>

#include <algorithm>

#include "gen/cpp_writer.h"
#include "gen/output.h"
#include "gen/settings.h"

namespace goral::gen {
namespace {

// The sets of types that the value and then its arguments may have, as OpInfo holds them.
std::string Types(const OpDecl& op) {
  auto set_of = [](const Operand& operand) {
    return operand.is_word ? "ssa::kWordType" : fmt::format("{:#x}", operand.tys);
  };
  std::string args;
  for (const Operand& arg : op.args) args += set_of(arg) + ", ";
  return fmt::format("{}, {{{}}}",
                     op.results.empty() ? fmt::format("{:#x}", op.tys()) : set_of(op.results.back()), args);
}

std::string OpInfos(const Description& description) {
  static constexpr std::string_view kSymKinds[] = {"kNone", "kSymbol", "kSlot", "kLayout", "kPlace"};
  std::string rows;
  for (const OpDecl& op : description.ops) {
    if (op.kind != OpDecl::Kind::kValue) continue;
    bool reads_memory = !op.args.empty() && op.args.back().IsMemory() && op.name != "Result";
    bool is_missing = op.generic && !op.feature.empty() && !description.features.contains(op.feature);
    rows += fmt::format("  {{{}, {}, ssa::SymKind::{}, {}, {}, {}, {}, {}}},\n", Quoted(op.name),
                        op.variadic ? -1 : static_cast<int>(op.args.size()),
                        kSymKinds[static_cast<int>(op.sym)], !op.fields.empty(), op.commutative, reads_memory,
                        is_missing, op.generic ? Types(op) : "");
  }
  return fmt::format("constexpr ssa::OpInfo kOps[] = {{\n{}}};\n", rows);
}

uint64_t MaskOf(const std::vector<int>& registers) {
  uint64_t mask = 0;
  for (int reg : registers) mask |= uint64_t{1} << reg;
  return mask;
}

std::string Masks(const std::vector<Operand>& operands, uint64_t allocatable) {
  std::string masks;
  for (const Operand& operand : operands) {
    const Variable& variable = operand.variable;
    if (operand.IsMemory()) continue;
    uint64_t mask = 0;
    if (operand.InRegister())
      mask = allocatable & uint64_t{UINT32_MAX} << (variable.register_class * kClassSize);
    if (variable.fixed_register >= 0) mask = uint64_t{1} << variable.fixed_register;
    masks += fmt::format("{}{:#x}u", masks.empty() ? "" : ", ", mask);
  }
  return "{" + masks + "}";
}

uint64_t FixedRegisters(const OpDecl& op) {
  std::vector<int> registers = op.clobbers;
  for (const std::vector<Operand>* operands : {&op.results, &op.args, &op.temps}) {
    for (const Operand& operand : *operands) {
      if (operand.variable.fixed_register >= 0) registers.push_back(operand.variable.fixed_register);
    }
  }
  return MaskOf(registers);
}

std::string Constraints(const Description& description, OpDecl::Kind kind,
                        const std::vector<Token>& reserved) {
  uint64_t allocatable = MaskOf(description.Registers("allocate"));
  for (const Token& token : reserved) {
    uint64_t mask = MaskOf({description.Register(token)});
    allocatable &= ~mask;
    for (const OpDecl& op : description.ops) {
      if ((FixedRegisters(op) & mask) != 0)
        Fail(token.position,
             fmt::format("the op {} needs {}, so it cannot be reserved", op.name, token.text));
    }
  }
  auto named = [](const OpDecl* op) { return fmt::format("ssa::Op{{{}}}", op != nullptr ? op->number : 0); };
  std::string rows;
  for (const OpDecl& op : description.ops) {
    if (op.kind != kind || op.generic) continue;
    size_t address_args = !op.faults ? 0 : op.group != nullptr ? op.group->args.size() : 1;
    std::string result = Masks(op.results, allocatable);
    rows +=
        fmt::format("  {{{}, {}, {}, {:#x}u, {:#x}u, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}},  // {}\n",
                    result == "{}" ? "0" : result.substr(1, result.size() - 2), Masks(op.args, allocatable),
                    Masks(op.temps, allocatable), MaskOf(op.clobbers), FixedRegisters(op), op.in_place,
                    op.group != nullptr ? op.group->args.size() : 0, op.early, op.cheap, op.commutative,
                    address_args, op.fields.empty() ? 0 : op.fields[0].bits, op.keeps_flags, op.leaves_in,
                    named(op.leaves), named(op.undoes), op.name);
  }
  return rows;
}

std::string ConstraintTables(const Description& description, const std::vector<Token>& reserved) {
  return fmt::format(R"(constexpr backend::Constraints kOpConstraints[] = {{
{}}};
constexpr backend::Constraints kBlockConstraints[] = {{
{}}};
)",
                     Constraints(description, OpDecl::Kind::kValue, reserved),
                     Constraints(description, OpDecl::Kind::kBlock, reserved));
}

std::string RuntimeSource(const Description& description, const Pair& pair) {
  std::string source =
      fmt::format("// Generated from the {} description.\n\npackage runtime\n", description.name);
  int64_t align = description.Number("stack_align");
  source += fmt::format("\nconst (\n\thasLinkRegister = {}\n\tstackAlign = {}\n\tminFrameSize = {}\n",
                        !description.Values("link").empty(), align,
                        std::max(align, description.Number("word_size")));
  const std::vector<Token>& room = ValuesOf(pair.settings, "platform_room");
  source += fmt::format("\tplatformRoom = {}\n", room.empty() ? 0 : room[0].number);
  for (const auto& [name, value] : pair.runtime_constants) source += fmt::format("\t{} = {}\n", name, value);
  return source + ")\n";
}

// Writes the initializers of a struct whose members are named like the settings.
class SettingWriter {
 public:
  SettingWriter(const Description& description, const Pair& pair)
      : description_(description), settings_(pair.settings) {}

  void Member(std::string_view key, std::string_view value) {
    members_ += fmt::format("  .{} = {},\n", key, value);
  }

  void Scalars(std::initializer_list<std::string> keys) {
    for (const std::string& key : keys) {
      if (!ValuesOf(settings_, key).empty()) Member(key, Literal(ValuesOf(settings_, key)[0]));
    }
  }

  void Lists(std::string_view type, std::initializer_list<std::string> keys) {
    for (const std::string& key : keys) {
      std::string items;
      for (const Token& token : ValuesOf(settings_, key)) items += Literal(token) + ", ";
      if (items.empty()) continue;
      arrays_ += fmt::format("constexpr {} k_{}[] = {{{}}};\n", type, key, items);
      Member(key, "k_" + key);
    }
  }

  std::string Definition(std::string_view declaration) const {
    return fmt::format("{}{} = {{\n{}}};\n", arrays_, declaration, members_);
  }

 private:
  std::string Literal(const Token& token) const {
    if (token.kind == Token::Kind::kString) return Quoted(token.text);
    return std::to_string(token.kind == Token::Kind::kNumber ? token.number : description_.Register(token));
  }

  const Description& description_;
  const Settings& settings_;
  std::string arrays_;
  std::string members_;
};

std::string TargetDefinition(const Description& description, const Pair& pair) {
  SettingWriter target(description, pair);
  target.Member("goos", Quoted(pair.system));
  target.Member("goarch", Quoted(description.name));
  target.Member("folder", Quoted(description.folder));
  target.Member("code_variant", Quoted(CodeVariant(pair)));
  target.Lists("std::string_view", {"aliases", "build_tags"});
  target.Scalars({"level_variable"});
  std::string levels;
  for (const Level& level : description.levels)
    levels += fmt::format("{{{}, {:#x}u, {}, {}}}, ", Quoted(level.name), level.includes, level.is_option,
                          level.soft_floats);
  if (!levels.empty()) {
    levels = fmt::format("constexpr ssa::Level kLevels[] = {{{}}};\n", levels);
    target.Member("levels", "kLevels");
    target.Member("level", "kLevels[0].name");
    target.Member("level_mask", "kLevels[0].includes");
  }
  target.Scalars({"position_independent", "emulator", "host_machine", "also_runs_on", "object_format",
                  "single_threaded", "has_host", "host_memory", "host_starts", "checks_nil", "word_size"});
  int64_t address_size = description.Number("address_size");
  target.Member("address_size",
                std::to_string(address_size != 0 ? address_size : description.Number("word_size")));
  target.Scalars({"big_endian", "unaligned", "plain_calls", "fewest_table_cases"});
  target.Member("int_arg_registers", std::to_string(description.Values("int_args").size()));
  target.Member("float_arg_registers", std::to_string(description.Values("float_args").size()));
  target.Member("syscall_registers", std::to_string(ValuesOf(pair.settings, "syscall_args").size()));
  target.Scalars({"syscall_stack"});
  target.Member("runtime_source", Quoted(RuntimeSource(description, pair)));
  target.Member("ops", "kOps");
  target.Member("block_kinds", "kBlockKinds");
  std::string kinds;
  for (const OpDecl& op : description.ops) {
    if (op.kind == OpDecl::Kind::kBlock && !op.generic) kinds += Quoted(op.name) + ", ";
  }
  return levels + fmt::format("constexpr std::string_view kBlockKinds[] = {{{}}};\n", kinds) +
         target.Definition("constexpr ssa::Target kTarget");
}

std::string_view BackEndOf(const Description& description) {
  return description.IsStackMachine() ? "wasm" : "native";
}

std::string MachineDefinition(const Description& description, const Pair& pair) {
  SettingWriter machine(description, pair);
  machine.Member("target", "&kTarget");
  machine.Member("back_end", fmt::format("&backend::{}::kBackEnd", BackEndOf(description)));
  machine.Member("rules", "{MatchValue, MatchBlock}");
  machine.Member("encoders", "&kEncoders");
  machine.Member("ops", "kOpConstraints");
  machine.Member("blocks", "kBlockConstraints");
  std::string relocations;
  for (const auto& [name, elf, reach, words, near_elf, is_distance] : description.relocations)
    relocations += fmt::format("  {{{}, {}, {{{}, {}}}, {}, {}}},  // {}\n", elf, reach, words[0], words[1],
                               near_elf, is_distance, name);
  if (!relocations.empty()) {
    relocations = fmt::format("constexpr backend::Relocation kRelocations[] = {{\n{}}};\n", relocations);
    machine.Member("relocations", "kRelocations");
  }
  machine.Lists("std::string_view", {"llvm", "llvm_directives"});
  machine.Scalars({"elf_float_section", "coff_prefix"});
  machine.Lists("uint32_t", {"elf_float_record", "coff_relocations", "coff_without_addend"});
  machine.Scalars({"least_level", "elf_note_owner", "macho_name", "macho_least_version"});
  machine.Lists("uint32_t",
                {"elf_notes", "macho_cpu", "macho_relocations", "dwarf_registers", "dwarf_float_registers"});
  machine.Lists("std::string_view", {"macho_versions"});
  machine.Scalars({"elf_brand", "macho_subtractor", "macho_addend"});
  machine.Scalars({"vectors",
                   "supports_pie",
                   "delay_slots",
                   "stack_align",
                   "function_align",
                   "symbol_align",
                   "code_limit",
                   "loop_align",
                   "branch_boundary",
                   "elf_machine",
                   "elf_flags",
                   "elf_type_bytes",
                   "elf_address",
                   "coff_machine",
                   "coff_image_offset",
                   "dwarf_stack_pointer",
                   "dwarf_return_address",
                   "dwarf_plain_floats",
                   "platform_room",
                   "stack_pointer",
                   "link",
                   "goroutine",
                   "closure",
                   "shuffle"});
  machine.Lists("backend::Reg", {"allocate", "int_args", "float_args", "platform_args", "platform_results",
                                 "syscall_args", "syscall_results", "syscall_clobbers"});
  return relocations + machine.Definition("extern constexpr backend::Machine kMachine");
}

}  // namespace

std::string GenericOpsTable(const Description& description) {
  return Preamble(description, {"middle/ssa/target.h"}) + "namespace goral::ssa {\n" + OpInfos(description) +
         "std::span<const OpInfo> GenericOps() { return kOps; }\n}\n";
}

static std::string TablesOf(const Description& description) {
  std::string pairs;
  for (const Pair& pair : description.pairs) {
    // A pair's own tables hide those of the architecture.
    const std::vector<Token>& reserved = ValuesOf(pair.settings, "reserved");
    pairs += fmt::format("namespace on_{} {{\n{}{}{}}}\n", pair.system,
                         reserved.empty() ? "" : ConstraintTables(description, reserved),
                         TargetDefinition(description, pair), MachineDefinition(description, pair));
  }
  return fmt::format(R"(bool MatchValue(opt::Rewriter& r, ssa::ValueId id);
bool MatchBlock(opt::Rewriter& r, const ssa::Block& root);
extern const backend::Encoders kEncoders;
{}{}{})",
                     OpInfos(description), ConstraintTables(description, {}), pairs);
}

std::string Tables(const Descriptions& machines) {
  return Preamble(machines[0], {fmt::format("backends/{}/back_end.h", BackEndOf(machines[0]))}) +
         ForEachMachine(machines, TablesOf, "");
}

}  // namespace goral::gen
