#include "link/formats/writer.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "backends/common/machine.h"
#include "support/check.h"

namespace goral::link {

// The go command cuts an id at its slashes, into what went in and what came out.
std::string Image::GoBuildId(Digest contents) const {
  return options.go_build_id.value_or(contents.With("inputs").Hex() + "/" + contents.Hex());
}

std::string Image::MarkedGoBuildId(Digest contents) const {
  std::string quoted;
  for (char c : GoBuildId(contents))
    quoted += c == '"' || c == '\\' || c == '\n' ? fmt::format("\\{:03o}", c) : std::string{c};
  return quoted.empty() ? "" : "\xff Go build ID: \"" + quoted + "\"\n \xff";
}

ssa::ForeignRelocation Image::Describe(const backend::Machine& machine, ssa::RelocKind kind) const {
  if (kind == ssa::RelocKind::kAddress) return {machine.elf_address};
  if (kind >= ssa::RelocKind::kFirstForeign)
    return options.foreign_relocations[Index(kind) - Index(ssa::RelocKind::kFirstForeign)];
  return {machine.relocations[Index(kind) - Index(ssa::RelocKind::kFirstTarget)].elf};
}

std::string Save(const std::string& path, FunctionRef<void(std::ostream&)> write) {
  std::ofstream file(path, std::ios::binary);
  write(file);
  file.close();
  return file ? "" : fmt::format("cannot write {}: {}", path, std::strerror(errno));
}

std::string Undefined(const ssa::Symbol& user, std::string_view name) {
  return fmt::format("{} refers to {}, which is not defined", user.name.text(), name);
}

std::string LinkerInputsOf(const std::string& object) { return object + ".inputs"; }

bool IsAnonymous(std::string_view name) {
  return name.starts_with("string:") || name.starts_with("mask:") || name.starts_with("name:") ||
         name.starts_with("layout:");
}

const Writer& WriterFor(const ssa::Target& target) {
  if (target.object_format == "coff") return CoffWriter();
  if (target.object_format == "elf") return ElfWriter();
  if (target.object_format == "macho") return MachOWriter();
  if (target.object_format == "wasm") return WasmWriter();
  InternalError("the target names an object format that has no writer");
}

}  // namespace goral::link
