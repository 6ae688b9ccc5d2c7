#include "link/link.h"

#include <algorithm>
#include <unordered_map>

#include "link/code_order.h"
#include "link/frame_maps.h"
#include "link/function_table.h"
#include "support/varint.h"

namespace goral::link {
namespace {

constexpr std::string_view kRuntimeInits = "runtime.runtimeInits";
constexpr std::string_view kProgramInits = "runtime.programInits";
constexpr std::string_view kTypelinks = "runtime.typelinkOffsets";
constexpr std::string_view kDataRoots = "runtime.dataRoots";
constexpr std::string_view kFuzzCounters = "runtime.fuzzCounters";
constexpr std::string_view kBssEnd = "runtime.bssEnd";

// The header of a slice whose elements will follow it.
ssa::Symbol SliceHeader(const ssa::Target& target, std::string_view name, size_t length) {
  int64_t word = target.word_size;
  ssa::Symbol slice{.name = Name(name), .align = static_cast<uint32_t>(word)};
  slice.PutAddress(target, 0, slice.name, 3 * word);
  for (int field : {1, 2}) slice.PutInteger(target, field * word, target.word_size, length);
  return slice;
}

// The words that the func values point to follow the func values.
ssa::Symbol FuncList(const ssa::Target& target, std::string_view name, const std::vector<Name>& functions) {
  int64_t word = target.word_size;
  int64_t count = std::ssize(functions);
  ssa::Symbol list = SliceHeader(target, name, count);
  for (int64_t index = 0; index < count; ++index) {
    list.PutAddress(target, (3 + index) * word, list.name, (3 + count + index) * word);
    list.PutAddress(target, (3 + count + index) * word, functions[index]);
  }
  return list;
}

ssa::Symbol Typelinks(const Program& program) {
  std::vector<const ssa::Symbol*> types;
  std::ranges::copy_if(program.symbols, std::back_inserter(types),
                       [](const ssa::Symbol* symbol) { return !symbol->typelink.empty(); });
  std::ranges::stable_sort(types, Name::ByText, &ssa::Symbol::typelink);
  ssa::Symbol list = SliceHeader(program.target, kTypelinks, types.size());
  for (const ssa::Symbol* type : types)
    list.PutAddress(program.target, list.size, type->name, 0, ssa::RelocKind::kOffset);
  return list;
}

// For each variable with pointers, 32 bits each: its offset in its section, and twice the distance from the
// slice's header to its word set, plus 1 if that section is BSS.
ssa::Symbol DataRoots(const Program& program) {
  const ssa::Target& target = program.target;
  std::vector<const ssa::Symbol*> variables;
  std::ranges::copy_if(program.symbols, std::back_inserter(variables), [](const ssa::Symbol* symbol) {
    return symbol->layout != nullptr && symbol->layout->HasPointers();
  });
  ssa::Symbol list = SliceHeader(target, kDataRoots, variables.size());
  uint64_t first_set = list.size + 8 * variables.size();
  std::string sets;
  std::unordered_map<const ssa::Layout*, uint64_t> offsets;
  for (const ssa::Symbol* variable : variables) {
    auto [offset, is_new] = offsets.try_emplace(variable->layout, first_set + sets.size());
    if (is_new) AppendPointersOf(sets, *variable->layout);
    list.PutAddress(target, list.size, variable->name, 0, ssa::RelocKind::kOffset);
    list.PutInteger(target, list.size, 4, offset->second << 1 | (variable->IsInBss() ? 1 : 0));
  }
  list.bytes.resize(first_set);
  list.bytes += sets;
  list.size = list.bytes.size();
  return list;
}

// A slice of all functions' counters, which lie in a row since their names start alike.
ssa::Symbol FuzzCounters(const Program& program) {
  ssa::Symbol slice{.name = Name(kFuzzCounters), .align = static_cast<uint32_t>(program.target.word_size)};
  uint64_t length = 0;
  for (const ssa::Symbol* symbol : program.symbols) {
    if (!symbol->IsInBss() || !symbol->name.text().starts_with(ssa::kCountersPrefix)) continue;
    if (length == 0) slice.PutAddress(program.target, 0, symbol->name);
    length += symbol->size;
  }
  int word = program.target.word_size;
  for (uint64_t field : {1, 2}) slice.PutInteger(program.target, field * word, word, length);
  return slice;
}

// What debug/buildinfo searches for: a header of 32 bytes, and two counted strings.
ssa::Symbol BuildInfo(const Program& program) {
  constexpr int kBigEndian = 1;
  constexpr int kStringsFollow = 2;
  ssa::Symbol info{.name = Name("go:buildinfo"), .section = ssa::Section::kBuildInfo, .align = 16};
  info.bytes = "\xff Go buildinf:";
  info.bytes += static_cast<char>(program.target.word_size);
  info.bytes += static_cast<char>(kStringsFollow | (program.target.big_endian ? kBigEndian : 0));
  info.bytes.resize(32);
  for (std::string_view text : {program.go_version, program.module_info}) {
    AppendVarint(info.bytes, text.size());
    info.bytes += text;
  }
  info.size = info.bytes.size();
  return info;
}

}  // namespace

bool Defines(Name symbol) {
  std::string_view name = symbol.text();
  if (!name.starts_with("runtime.")) return name.starts_with(ssa::kImportPrefix);
  return name == kRuntimeInits || name == kProgramInits || name == kTypelinks || name == kDataRoots ||
         name == kFuzzCounters || name == kBssEnd || IsPartOfFunctionTable(name) ||
         std::ranges::count(kSectionStarts, name) > 0;
}

std::string Write(Program program, const Options& options, const std::string& path, ThreadPool& pool) {
  const ssa::Target& target = program.target;
  KeepLoopsWithinPages(target, program.symbols);
  std::vector<ssa::Symbol> table;
  pool.Submit([&] { table = BuildFunctionTable(target, program.symbols, !options.strip_symbols); });
  std::vector<ssa::Symbol> made;
  made.push_back(DataRoots(program));
  made.push_back(BuildInfo(program));
  made.push_back(FuncList(target, kRuntimeInits, program.runtime_inits));
  made.push_back(FuncList(target, kProgramInits, program.program_inits));
  made.push_back(Typelinks(program));
  made.push_back(FuzzCounters(program));
  made.push_back({.name = Name(kBssEnd), .section = ssa::Section::kData, .size = 1});
  std::vector<const ssa::Symbol*> debug_types;
  std::vector<const ssa::Symbol*> placed;
  for (const ssa::Symbol* symbol : program.symbols)
    (symbol->debug_type != nullptr ? debug_types : placed).push_back(symbol);
  for (const ssa::Symbol& symbol : made) placed.push_back(&symbol);
  std::vector<const ssa::Symbol*> parts;
  auto await_table = [&]() -> std::span<const ssa::Symbol* const> {
    pool.Wait();
    for (size_t next = parts.size(); next < table.size(); ++next) parts.push_back(&table[next]);
    return parts;
  };
  std::string failure = WriterFor(target).Write(
      {target, placed, await_table, options, debug_types, program.go_version}, path, pool);
  pool.Wait();
  return failure;
}

}  // namespace goral::link
