#include "gen/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <sstream>

namespace goral::gen {
namespace {

// The file that a setting belongs in.
enum class Part : uint8_t { kArchitecture, kSystem, kPair };
constexpr std::string_view kFileOfPart[] = {"the .target file", "the system's .system file", "a .pair file"};

// A machine with an operand stack does without what only one with registers needs.
enum class Need : uint8_t { kAlways, kWithRegisters, kForSystemCalls, kForCoff, kForMachO, kOptional };

struct SettingDecl {
  std::string_view key;
  Part part;
  Token::Kind kind;
  Need need = Need::kOptional;
  bool is_list = false;
};

using enum Token::Kind;
using enum Need;
constexpr SettingDecl kSettings[] = {
    {"aliases", Part::kArchitecture, kString, kOptional, true},
    {"build_tags", Part::kArchitecture, kString, kOptional, true},
    {"level_variable", Part::kArchitecture, kString},
    {"levels", Part::kArchitecture, kString, kOptional, true},
    {"level_options", Part::kArchitecture, kString, kOptional, true},
    {"soft_floats", Part::kArchitecture, kString, kOptional, true},
    {"llvm", Part::kArchitecture, kString, kWithRegisters, true},
    {"llvm_directives", Part::kArchitecture, kString, kOptional, true},
    {"stack_machine", Part::kArchitecture, kNumber},
    {"checks_nil", Part::kArchitecture, kNumber},
    {"word_size", Part::kArchitecture, kNumber, kAlways},
    {"address_size", Part::kArchitecture, kNumber},
    {"big_endian", Part::kArchitecture, kNumber},
    {"vectors", Part::kArchitecture, kNumber},
    {"unaligned", Part::kArchitecture, kNumber},
    {"plain_calls", Part::kArchitecture, kNumber},
    {"fewest_table_cases", Part::kArchitecture, kNumber},
    {"supports_pie", Part::kArchitecture, kNumber},
    {"position_independent", Part::kArchitecture, kNumber},
    {"stack_align", Part::kArchitecture, kNumber, kAlways},
    {"function_align", Part::kArchitecture, kNumber, kWithRegisters},
    {"symbol_align", Part::kArchitecture, kNumber},
    {"code_limit", Part::kArchitecture, kNumber},
    {"loop_align", Part::kArchitecture, kNumber},
    {"branch_boundary", Part::kArchitecture, kNumber},
    {"delay_slots", Part::kArchitecture, kNumber},
    {"elf_machine", Part::kArchitecture, kNumber, kWithRegisters},
    {"elf_flags", Part::kArchitecture, kNumber},
    {"elf_type_bytes", Part::kArchitecture, kNumber},
    {"elf_float_section", Part::kArchitecture, kString},
    {"elf_float_record", Part::kArchitecture, kNumber, kOptional, true},
    {"elf_address", Part::kArchitecture, kNumber, kWithRegisters},
    {"dwarf_stack_pointer", Part::kArchitecture, kNumber},
    {"dwarf_return_address", Part::kArchitecture, kNumber},
    {"dwarf_registers", Part::kArchitecture, kNumber, kOptional, true},
    {"dwarf_float_registers", Part::kArchitecture, kNumber, kOptional, true},
    {"dwarf_plain_floats", Part::kArchitecture, kNumber},
    {"allocate", Part::kArchitecture, kRegister, kWithRegisters, true},
    {"scratch", Part::kArchitecture, kRegister, kWithRegisters, true},
    {"stack_pointer", Part::kArchitecture, kRegister, kAlways},
    {"link", Part::kArchitecture, kRegister},
    {"zero", Part::kArchitecture, kRegister},
    {"goroutine", Part::kArchitecture, kRegister, kAlways},
    {"closure", Part::kArchitecture, kRegister, kWithRegisters},
    {"shuffle", Part::kArchitecture, kRegister, kWithRegisters},
    {"int_args", Part::kArchitecture, kRegister, kAlways, true},
    {"float_args", Part::kArchitecture, kRegister, kAlways, true},

    {"object_format", Part::kSystem, kString, kAlways},
    {"single_threaded", Part::kSystem, kNumber},
    {"has_host", Part::kSystem, kNumber},
    {"host_memory", Part::kSystem, kString},
    {"host_starts", Part::kSystem, kNumber},
    {"through_libraries", Part::kSystem, kNumber},
    {"elf_brand", Part::kSystem, kNumber},
    {"elf_note_owner", Part::kSystem, kString},
    {"elf_notes", Part::kSystem, kNumber, kOptional, true},
    {"macho_least_version", Part::kSystem, kString, kForMachO},
    {"needs", Part::kSystem, kName, kOptional, true},

    {"emulator", Part::kPair, kString, kAlways},
    {"host_machine", Part::kPair, kString, kWithRegisters},
    {"also_runs_on", Part::kPair, kString},
    {"coff_machine", Part::kPair, kNumber, kForCoff},
    {"coff_image_offset", Part::kPair, kNumber, kForCoff},
    {"coff_relocations", Part::kPair, kNumber, kForCoff, true},
    {"coff_without_addend", Part::kPair, kNumber, kOptional, true},
    {"coff_prefix", Part::kPair, kString},
    {"reserved", Part::kPair, kRegister, kOptional, true},
    {"macho_name", Part::kPair, kString, kForMachO},
    {"macho_cpu", Part::kPair, kNumber, kForMachO, true},
    {"macho_relocations", Part::kPair, kNumber, kForMachO, true},
    {"macho_subtractor", Part::kPair, kNumber, kForMachO},
    {"macho_addend", Part::kPair, kNumber},
    {"macho_versions", Part::kPair, kString, kOptional, true},
    {"least_level", Part::kPair, kString},
    {"platform_room", Part::kPair, kNumber},
    {"syscall_stack", Part::kPair, kNumber},
    {"platform_args", Part::kPair, kRegister, kWithRegisters, true},
    {"platform_results", Part::kPair, kRegister, kWithRegisters, true},
    {"syscall_args", Part::kPair, kRegister, kForSystemCalls, true},
    {"syscall_results", Part::kPair, kRegister, kForSystemCalls, true},
    {"syscall_clobbers", Part::kPair, kRegister, kOptional, true},
};

Position StartOfLastFile(const Description& description) { return {&description.files.back(), 1, 1}; }

void ParseRegisters(Tokens& tokens, Description& description) {
  if (description.classes.size() == 2) Fail(tokens.position(), "a machine has two register classes");
  RegisterClass& added = description.classes.emplace_back();
  added.name = tokens.ExpectName();
  tokens.Expect("=");
  while (!tokens.AtEnd()) {
    if (added.registers.size() == kClassSize) Fail(tokens.position(), "a class has at most 32 registers");
    added.registers.push_back(tokens.ExpectName());
  }
}

std::string_view Article(Token::Kind kind) {
  return kind == kString   ? "a string"
         : kind == kNumber ? "a number"
         : kind == kName   ? "a name"
                           : "a register";
}

void ParseSetting(Tokens& tokens, Part part, const Description& description, Settings& settings) {
  Setting setting{tokens.position()};
  std::string key = tokens.ExpectName();
  if (key == "runtime") Fail(setting.position, "a runtime line belongs in a .pair file");
  const SettingDecl* decl = std::ranges::find(kSettings, key, &SettingDecl::key);
  if (decl == std::end(kSettings)) Fail(setting.position, fmt::format("there is no setting {}", key));
  if (decl->part != part)
    Fail(setting.position, fmt::format("{} belongs in {}", key, kFileOfPart[static_cast<int>(decl->part)]));
  do {
    setting.values.push_back(tokens.Expect(decl->kind, Article(decl->kind)));
    if (decl->kind == kRegister) description.Register(setting.values.back());
  } while (decl->is_list && !tokens.AtEnd());
  if (!settings.emplace(key, setting).second) Fail(setting.position, fmt::format("{} is already set", key));
}

bool HasFormat(const Settings& settings, std::string_view format) {
  return std::ranges::count(ValuesOf(settings, "object_format"), format, &Token::text) > 0;
}

bool IsNeeded(Need need, const Description& description, const Settings& settings) {
  switch (need) {
    case kAlways: return true;
    case kWithRegisters: return !description.IsStackMachine();
    case kForSystemCalls: return !description.IsStackMachine() && !settings.contains("through_libraries");
    case kForCoff: return HasFormat(settings, "coff");
    case kForMachO: return HasFormat(settings, "macho");
    case kOptional: break;
  }
  return false;
}

void CheckComplete(Part part, const Description& description, const Settings& settings, Position file) {
  for (const SettingDecl& decl : kSettings) {
    if (decl.part == part && IsNeeded(decl.need, description, settings) &&
        !settings.contains(std::string(decl.key)))
      Fail(file, fmt::format("the setting {} is missing", decl.key));
  }
}

// Each register of the lists `keys` is there once, and in the class `wanted`.
void CheckClass(const Description& description, const Settings& settings,
                std::initializer_list<std::string> keys, int wanted) {
  for (const std::string& key : keys) {
    std::set<int> seen;
    for (const Token& token : ValuesOf(settings, key)) {
      int reg = description.Register(token);
      if (reg == kNoRegister || reg / kClassSize != wanted)
        Fail(token.position, fmt::format("{} takes registers of {}", key, description.classes[wanted].name));
      if (!seen.insert(reg).second) Fail(token.position, fmt::format("{} has {} twice", key, token.text));
    }
  }
}

// The registers of the lists `keys` are all in `allocate`, or all outside it.
void CheckAllocated(const Description& description, const Settings& settings,
                    std::initializer_list<std::string> keys, bool wanted) {
  std::vector<int> allocated = description.Registers("allocate");
  for (const std::string& key : keys) {
    for (const Token& token : ValuesOf(settings, key)) {
      if ((std::ranges::count(allocated, description.Register(token)) != 0) == wanted) continue;
      Fail(token.position,
           fmt::format("{} is in {}, so it {} be in allocate", token.text, key, wanted ? "must" : "cannot"));
    }
  }
}

void CheckRegisters(const Description& description) {
  const Settings& settings = description.settings;
  CheckClass(description, settings, {"int_args", "stack_pointer", "link", "zero", "goroutine", "closure"}, 0);
  CheckClass(description, settings, {"float_args", "shuffle"}, 1);
  if (description.IsStackMachine()) return;
  CheckAllocated(description, settings, {"stack_pointer", "link", "zero", "goroutine", "shuffle", "scratch"},
                 false);
  CheckAllocated(description, settings, {"int_args", "float_args", "closure"}, true);
  const Token& closure = description.Values("closure")[0];
  if (std::ranges::count(description.Registers("int_args"), description.Register(closure)) != 0)
    Fail(closure.position, "the closure register cannot be in int_args");
}

void CheckNumbers(const Description& description) {
  for (const char* key : {"word_size", "address_size", "stack_align", "function_align", "symbol_align",
                          "loop_align", "branch_boundary"}) {
    for (const Token& token : description.Values(key)) {
      if (token.number > 1 << 12 || !std::has_single_bit(static_cast<uint64_t>(token.number)))
        Fail(token.position, fmt::format("{} must be a power of two, up to 4096", key));
    }
  }
  for (const char* key : {"elf_float_section", "elf_float_record"}) {
    for (const Token& token : description.Values(key)) {
      if (description.Values("elf_float_section").empty() || description.Values("elf_float_record").empty())
        Fail(token.position, "elf_float_section and elf_float_record need each other");
    }
  }
  for (auto [key, other] : {std::pair{"dwarf_stack_pointer", "dwarf_return_address"},
                            std::pair{"dwarf_return_address", "dwarf_stack_pointer"}}) {
    for (const Token& token : description.Values(key)) {
      if (description.Values(other).empty() || description.Number(other) == token.number)
        Fail(token.position, fmt::format("{} needs {}, with another number", key, other));
      if (token.number < 0 || token.number > UINT16_MAX)
        Fail(token.position, fmt::format("{} must fit in 16 bits", key));
    }
  }
}

void ParseConstant(Tokens& tokens, Pair& pair) {
  Position position = tokens.position();
  std::string name = tokens.ExpectName();
  int64_t sign = tokens.Accept("-") ? -1 : 1;
  if (!pair.runtime_constants.emplace(name, sign * tokens.Expect(kNumber, "a number").number).second)
    Fail(position, fmt::format("{} is already set", name));
}

// A file of runtime lines that several architectures share.
void Include(const std::string& path, Description& description, Pair& pair) {
  for (const Statement& statement : ReadFile(path, description)) {
    Tokens tokens(statement);
    tokens.Expect("runtime");
    ParseConstant(tokens, pair);
    tokens.ExpectEnd();
  }
}

// Its runtime lines go to `defaults`.
void LoadSystem(const std::string& path, Description& description, Pair& pair, Pair& defaults) {
  for (const Statement& statement : ReadFile(path, description)) {
    Tokens tokens(statement);
    if (tokens.Accept("runtime")) {
      ParseConstant(tokens, defaults);
    } else {
      ParseSetting(tokens, Part::kSystem, description, pair.settings);
    }
    tokens.ExpectEnd();
  }
  CheckComplete(Part::kSystem, description, pair.settings, StartOfLastFile(description));
}

// Takes the registers that the system keeps for itself out of the pair's `allocate`.
void Reserve(const Description& description, Settings& settings) {
  CheckAllocated(description, settings, {"reserved"}, true);
  for (const Token& reserved : ValuesOf(settings, "reserved")) {
    auto is_it = [&](const Token& token) { return token.text == reserved.text; };
    for (const char* key : {"int_args", "float_args", "closure", "platform_args", "platform_results",
                            "syscall_args", "syscall_results"}) {
      if (std::ranges::any_of(ValuesOf(settings, key), is_it))
        Fail(reserved.position, fmt::format("{} is in {}, so it cannot be reserved", reserved.text, key));
    }
    std::erase_if(settings.at("allocate").values, is_it);
  }
}

Pair LoadPair(const std::filesystem::path& systems, const std::filesystem::path& path,
              Description& description) {
  Pair pair{.system = path.stem(), .settings = description.settings};
  std::vector<Statement> statements = ReadFile(path, description);
  Position file = StartOfLastFile(description);
  std::filesystem::path system = systems / (pair.system + ".system");
  if (!std::filesystem::exists(system)) Fail(file, fmt::format("there is no system {}", pair.system));
  Pair defaults;
  LoadSystem(system, description, pair, defaults);
  for (const Statement& statement : statements) {
    Tokens tokens(statement);
    if (tokens.Accept("runtime")) {
      ParseConstant(tokens, pair);
    } else if (tokens.Accept("include")) {
      Include(systems / tokens.Expect(kString, "a string").text, description, pair);
    } else {
      ParseSetting(tokens, Part::kPair, description, pair.settings);
    }
    tokens.ExpectEnd();
  }
  pair.runtime_constants.merge(defaults.runtime_constants);
  CheckComplete(Part::kPair, description, pair.settings, file);
  for (const Token& name : ValuesOf(pair.settings, "needs")) {
    if (!pair.runtime_constants.contains(name.text))
      Fail(file, fmt::format("the line `runtime {} NUMBER` is missing", name.text));
  }
  std::initializer_list<std::string> operands = {"platform_args", "platform_results", "syscall_args",
                                                 "syscall_results"};
  CheckClass(description, pair.settings, operands, 0);
  CheckAllocated(description, pair.settings, operands, true);
  Reserve(description, pair.settings);
  constexpr size_t kNumberAndArguments = 7;
  if (IsNeeded(kForSystemCalls, description, pair.settings) &&
      ValuesOf(pair.settings, "syscall_args").size() < kNumberAndArguments &&
      !pair.settings.contains("syscall_stack"))
    Fail(file, "syscall_args has fewer than 7 registers, so syscall_stack must say where the rest go");
  if (ValuesOf(pair.settings, "coff_relocations").size() % 3 != 0)
    Fail(file, "coff_relocations takes three numbers for each relocation");
  if (ValuesOf(pair.settings, "coff_without_addend").size() % 2 != 0)
    Fail(file, "coff_without_addend takes two numbers for each relocation");
  if (ValuesOf(pair.settings, "macho_relocations").size() % 4 != 0)
    Fail(file, "macho_relocations takes four numbers for each relocation");
  if (HasFormat(pair.settings, "macho") && ValuesOf(pair.settings, "macho_cpu").size() != 2)
    Fail(file, "macho_cpu takes a type and a subtype");
  if (ValuesOf(pair.settings, "elf_notes").size() % 2 != 0)
    Fail(file, "elf_notes takes a type and a value for each note");
  return pair;
}

}  // namespace

std::string CodeVariant(const Pair& pair) {
  // These serve the driver, the link step, or the system's own conventions. A new setting counts.
  constexpr std::string_view kOthers[] = {"object_format", "elf_",  "coff_",        "macho_",
                                          "emulator",      "host_", "also_runs_on", "least_level",
                                          "platform_",     "needs", "syscall_",     "through_libraries"};
  std::string variant;
  for (const SettingDecl& decl : kSettings) {
    auto names_it = [&](std::string_view start) { return decl.key.starts_with(start); };
    if (decl.part == Part::kArchitecture || std::ranges::any_of(kOthers, names_it)) continue;
    for (const Token& token : ValuesOf(pair.settings, std::string(decl.key)))
      variant += fmt::format("{}={} ", decl.key, token.text);
  }
  return variant;
}

std::string ContentsOf(const std::string& path) {
  std::ifstream stream(path);
  if (!stream) Fail({&path, 1, 1}, "cannot read this file");
  std::ostringstream contents;
  contents << stream.rdbuf();
  return contents.str();
}

std::vector<Statement> ReadFile(const std::string& path, Description& description) {
  const std::string& file = description.files.emplace_back(path);
  return ReadStatements(file, ContentsOf(file), description.words);
}

std::vector<Statement> LoadArchitecture(const std::string& path, Description& description) {
  std::vector<Statement> hooks;
  for (const Statement& statement : ReadFile(path, description)) {
    Tokens tokens(statement);
    if (tokens.At("machine") && tokens.position().column == 1) continue;
    if (tokens.At("hook") || tokens.At("def")) {
      hooks.push_back(statement);
      continue;
    }
    if (tokens.Accept("registers")) {
      ParseRegisters(tokens, description);
    } else {
      ParseSetting(tokens, Part::kArchitecture, description, description.settings);
    }
    tokens.ExpectEnd();
  }
  Position file = StartOfLastFile(description);
  if (description.classes.size() != 2)
    Fail(file, "a target declares integer registers, then float registers");
  CheckComplete(Part::kArchitecture, description, description.settings, file);
  CheckRegisters(description);
  CheckNumbers(description);
  return hooks;
}

void LoadPairs(const std::filesystem::path& systems, const std::string& folder, Description& description) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".pair") paths.insert(entry.path());
  }
  if (paths.empty()) Fail(StartOfLastFile(description), "the folder has no .pair file, such as linux.pair");
  for (const std::filesystem::path& path : paths)
    description.pairs.push_back(LoadPair(systems, path, description));
}

}  // namespace goral::gen
