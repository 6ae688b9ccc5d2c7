#include "link/link.h"

#include <algorithm>

#include "link/runtime_tables.h"

namespace goral::link {
namespace {

constexpr std::string_view kRuntimeInits = "runtime.runtimeInits";
constexpr std::string_view kProgramInits = "runtime.programInits";
constexpr std::string_view kTypelinks = "runtime.typelinkOffsets";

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
    list.PutAddress(program.target, list.size, type->name, 0, ssa::RelocKind::kAddress32);
  return list;
}

}  // namespace

bool Defines(Name symbol) {
  std::string_view name = symbol.text();
  return name == kRuntimeInits || name == kProgramInits || name == kTypelinks || IsRuntimeTable(symbol) ||
         name.starts_with(ssa::kImportPrefix);
}

std::string Write(Program program, const Options& options, const std::string& path, ThreadPool& pool) {
  const ssa::Target& target = program.target;
  std::vector<ssa::Symbol> made = BuildRuntimeTables(target, program.symbols);
  made.push_back(FuncList(target, kRuntimeInits, program.runtime_inits));
  made.push_back(FuncList(target, kProgramInits, program.program_inits));
  made.push_back(Typelinks(program));
  for (const ssa::Symbol& symbol : made) program.symbols.push_back(&symbol);
  return WriterFor(target).Write({target, program.symbols, options}, path, pool);
}

}  // namespace goral::link
