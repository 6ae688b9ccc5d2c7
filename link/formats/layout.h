// Gives each symbol of a program its place in the sections of an object, for the formats that lld links.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/common/assembler.h"
#include "backends/common/machine.h"
#include "link/formats/dwarf.h"
#include "link/formats/prefetch.h"
#include "link/formats/writer.h"
#include "support/align.h"
#include "support/function_ref.h"

namespace goral::link {

inline void PadTo(Assembler& out, uint64_t size) {
  while (out.size() < size) out.Put(0, static_cast<int>(std::min<uint64_t>(size - out.size(), 8)));
}

// Where variables lie within reach of the code, and that reach has 32 bits.
inline constexpr uint64_t kMostNearBytes = uint64_t{2000} << 20;
inline constexpr std::string_view kTooMuchData =
    "too much data: its code and variables take about 2 GiB or more; use make";

// Part numbers the format's sections. It has kNowhere, and the six names that PartOf returns.
template <typename Part>
class Layout {
 public:
  struct Location {
    Part part = Part::kNowhere;
    uint64_t offset = 0;
  };

  explicit Layout(const Image& image) : image_(image), symbols_(image.symbols.begin(), image.symbols.end()) {}

  // Where constants are relocated at the start, this keeps the pages of the others shared with the file.
  void GroupConstantsWithAddresses() {
    std::ranges::stable_partition(symbols_, [](const ssa::Symbol* symbol) {
      return symbol->section == ssa::Section::kReadOnly &&
             std::ranges::count(symbol->relocs, ssa::RelocKind::kAddress, &ssa::Reloc::kind) > 0;
    });
  }

  // Sets the `size` and `align` of the sections but the function table's. Describe needs no more than this.
  template <typename Section>
  void Place(Section* sections, uint64_t room_before_code = 0) {
    const Part parts[] = {Part::kText, Part::kReadOnly, Part::kData, Part::kBss};
    for (size_t at = 0; at < std::size(parts); ++at) {
      Define(Name(kSectionStarts[at]), {parts[at]});
      sections[parts[at]].size = 1;  // So that no symbol has the offset 0.
    }
    sections[Part::kText].size += room_before_code;
    Append(sections, symbols_);
  }

  // Returns the table's symbols. Describe must not be running.
  std::span<const ssa::Symbol* const> PlaceFunctionTable(auto* sections) {
    std::span<const ssa::Symbol* const> table = image_.function_table();
    Append(sections, table);
    symbols_.insert(symbols_.end(), table.begin(), table.end());
    return table;
  }

  // Of all the sections.
  uint64_t size() const { return size_; }

  // Appends each symbol's bytes to its section, and then hands over its relocations with their places.
  void Fill(const auto* sections, FunctionRef<Assembler&(Part)> contents,
            FunctionRef<void(const ssa::Symbol&, Location, const ssa::Reloc&)> relocate) const {
    for (Part part : {Part::kText, Part::kReadOnly, Part::kData, Part::kFunctionTable})
      contents(part).Reserve(sections[part].size);
    for (const ssa::Symbol* symbol : symbols_) {
      auto [part, offset] = Find(symbol->name);
      if (part == Part::kBss) continue;
      Assembler& out = contents(part);
      PadTo(out, offset);
      out.Append(symbol->bytes);
      PadTo(out, offset + symbol->size);
      for (const ssa::Reloc& reloc : symbol->relocs) relocate(*symbol, {part, offset + reloc.offset}, reloc);
    }
  }

  auto Describe() const {
    return DescribeProgram(image_, functions_, [&](Name symbol) { return Find(symbol).offset; });
  }

  Location Find(Name name) const { return name.id() < places_.size() ? places_[name.id()] : Location(); }
  void Define(Name name, Location place) {
    if (name.id() >= places_.size()) places_.resize(name.id() + name.id() / 8 + 1);
    places_[name.id()] = place;
  }

  std::span<const ssa::Symbol* const> symbols() const { return symbols_; }
  std::span<const PlacedCode> functions() const { return functions_; }

 private:
  template <typename Section>
  void Append(Section* sections, std::span<const ssa::Symbol* const> symbols) {
    uint64_t least_align = backend::MachineOf(image_.target).symbol_align;
    ForEachSymbol<Reads::kFields>(symbols, [&](const ssa::Symbol& symbol) {
      Section& section = sections[PartOf(symbol)];
      uint64_t align = std::max<uint64_t>(symbol.align, least_align);
      uint64_t offset = AlignUp(section.size, align);
      uint64_t end = offset + std::max<uint64_t>(symbol.size, symbol.bytes.size());
      section.align = std::max(section.align, align);
      size_ += end - section.size;
      section.size = end;
      Define(symbol.name, {PartOf(symbol), offset});
      if (symbol.packed_frame != nullptr) functions_.push_back({&symbol, offset});
    });
  }

  static Part PartOf(const ssa::Symbol& symbol) {
    switch (symbol.section) {
      case ssa::Section::kText: return Part::kText;
      case ssa::Section::kReadOnly: return Part::kReadOnly;
      case ssa::Section::kData: return symbol.IsInBss() ? Part::kBss : Part::kData;
      case ssa::Section::kFunctionTable: return Part::kFunctionTable;
      case ssa::Section::kBuildInfo: return Part::kBuildInfo;
    }
    return Part::kNowhere;
  }

  const Image& image_;
  std::vector<const ssa::Symbol*> symbols_;
  std::vector<Location> places_;  // By the id of the name.
  std::vector<PlacedCode> functions_;
  uint64_t size_ = 0;
};

}  // namespace goral::link
