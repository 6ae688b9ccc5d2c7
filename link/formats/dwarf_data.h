// The entries of .debug_info for types and variables.
#pragma once

#include "link/formats/dwarf.h"
#include "link/formats/dwarf_entries.h"
#include "support/codec.h"

namespace goral::link::dwarf {

class DataWriter {
 public:
  DataWriter(const Image& image, DebugSection& info, DebugSection& locations)
      : image_(image), info_(info), out_(info.contents), locations_(locations.contents) {}

  static void DeclareShapes(Assembler& shapes);
  // All types, and the package variables.
  void TypesAndVariables(FunctionRef<uint64_t(Name)> offset_of);
  // Then what follows the shape of a local variable, from what PackEntries wrote.
  void Local(const PlacedCode& code, Abbreviation shape, Decoder& in);

 private:
  void Type(const ssa::Symbol& symbol, uint64_t descriptor);
  void Global(const ssa::Symbol& symbol, Name type);
  void Refer(Name type);

  const Image& image_;
  DebugSection& info_;
  Assembler& out_;
  Assembler& locations_;
  std::string list_;
  NameMap<uint32_t> entries_;                          // Of types.
  std::vector<std::pair<uint32_t, Name>> references_;  // To those whose entries were still to come.
};

}  // namespace goral::link::dwarf
