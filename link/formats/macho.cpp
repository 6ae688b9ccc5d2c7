// Writes the symbols of a program as one Mach-O object, with stubs of the libraries that it imports from.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <map>
#include <ostream>
#include <utility>

#include "backends/common/assembler.h"
#include "backends/common/machine.h"
#include "link/formats/layout.h"
#include "link/formats/macho_libraries.h"
#include "link/formats/writer.h"
#include "support/align.h"
#include "support/text.h"

namespace goral::link {
namespace macho {
namespace {

using ssa::Symbol;

// The sections. Those without contents must come last.
enum Part : uint8_t {
  kText,
  kFunctionTable,
  kReadOnly,
  kImports,
  kBuildInfo,
  kData,
  kFirstDebug,
  kBss = kFirstDebug + kDebugSectionCount,
  kPartCount,
  kNowhere = kPartCount
};

constexpr uint32_t kCode = 0x8000'0400;
constexpr uint32_t kZeros = 1;

// Where lld puts an executable's header, before the system slides it.
constexpr uint64_t kImageBase = uint64_t{1} << 32;

// An instruction's addend may have only 24 bits, so relocations count from the nearest of a row of symbols.
constexpr uint64_t kAnchorDistance = 4 << 20;

struct Section {
  std::string_view segment = "__DWARF";
  std::string name = "__debug";
  uint32_t flags = 0;
  uint64_t align = 1;
  uint64_t size = 0;
  uint64_t address = 0;
  uint32_t first_anchor = 0;
  Assembler contents{false};
  Assembler relocations{false};
};

using Location = Layout<Part>::Location;

// The fields of a relocation besides its place and its symbol.
struct Form {
  uint32_t type = 0;
  bool is_relative = false;
  bool is_wide = false;
};
constexpr Form kAddress = {.is_wide = true};

class ObjectFile {
 public:
  explicit ObjectFile(const Image& image)
      : image_(image), machine_(backend::MachineOf(image.target)), layout_(image) {}

  std::string Write(const std::string& path, ThreadPool& pool) {
    layout_.GroupConstantsWithAddresses();
    layout_.Place(sections_, image_.MarkedGoBuildId(Digest()).size());
    layout_.PlaceFunctionTable(sections_);
    if (layout_.size() >= kMostNearBytes) return std::string(kTooMuchData);
    PlaceImports();
    ListAnchors();
    if (image_.HasDebugInfo()) pool.Submit([&] { AddDebugSections(); });
    pool.Submit([&] {
      AddImports();
      AddContents();
      AddGoBuildId();
      ListSymbols();
    });
    pool.Wait();
    if (!failure_.empty()) return failure_;
    if (!WriteLinkerInputs(machine_, libraries_, path))
      return fmt::format("cannot write {}: {}", LinkerInputsOf(path), std::strerror(errno));
    return Save(path, [&](std::ostream& file) { WriteSections(file); });
  }

 private:
  struct Entry {
    std::string_view name;
    Location place;
    bool is_external = false;
  };

  // The symbol import:LIBRARY:NAME is the word in which the loader leaves that address.
  void PlaceImports() {
    for (const Symbol* symbol : layout_.symbols()) {
      for (const ssa::Reloc& reloc : symbol->relocs) {
        if (layout_.Find(reloc.target).part != kNowhere) continue;
        std::string_view name = reloc.target.text();
        if (CutPrefix(name, ssa::kImportPrefix) && name.find(':') != std::string_view::npos &&
            !name.ends_with(kItselfSuffix))
          words_[name] = reloc.target;
      }
    }
    for (auto [name, symbol] : words_) {
      layout_.Define(symbol, {kImports, sections_[kImports].size});
      sections_[kImports].size += 8;
    }
  }

  // Returns the number of the undefined symbol for LIBRARY:NAME.
  uint32_t Import(std::string_view name) {
    std::string_view library = CutAt(name, ":");
    name = CutAt(name, ":");
    for (std::string_view version : machine_.macho_versions) {
      if (library == kSystemLibrary && version.substr(0, version.find('$')) == name) name = version;
    }
    auto [known, is_new] = imported_.try_emplace(name);
    if (is_new) {
      known->second = List({name, {}, true});
      libraries_[library].push_back(name);
    }
    return known->second;
  }

  uint32_t List(Entry entry) {
    entries_.push_back(entry);
    return entries_.size() - 1;
  }

  void ListAnchors() {
    for (Part part : {kText, kFunctionTable, kReadOnly, kImports, kBuildInfo, kData, kBss}) {
      sections_[part].first_anchor = entries_.size();
      for (uint64_t offset = 0; offset <= sections_[part].size; offset += kAnchorDistance)
        List({"", {part, offset}});
    }
    header_symbol_ = List({"_mh_execute_header", {}, true});
  }

  // Returns the anchor's number, and the distance from there.
  std::pair<uint32_t, int64_t> Anchor(Location to, int64_t addend) const {
    const Section& section = sections_[to.part];
    int64_t offset = static_cast<int64_t>(to.offset) + addend;
    uint64_t index = std::clamp<int64_t>(offset, 0, static_cast<int64_t>(section.size)) / kAnchorDistance;
    return {section.first_anchor + index, offset - static_cast<int64_t>(index * kAnchorDistance)};
  }

  void PutRelocation(Location at, Form form, uint32_t symbol, bool has_symbol = true) {
    Assembler& out = sections_[at.part].relocations;
    out.Put(static_cast<int64_t>(at.offset), 4);
    out.Put(symbol & 0xff'ffff, 3);
    out.Put(form.type << 4 | (has_symbol ? 8 : 0) | (form.is_wide ? 6 : 4) | (form.is_relative ? 1 : 0), 1);
  }

  // The addend lies in the field itself, unless that is part of an instruction on a machine with
  // macho_addend.
  void Refer(Location at, Form form, uint32_t symbol, int64_t addend) {
    Assembler& out = sections_[at.part].contents;
    if (form.is_wide || machine_.macho_addend == 0) {
      out.Patch32(at.offset, addend);
      if (form.is_wide) out.Patch32(at.offset + 4, addend >> 32);
    } else if (addend != 0) {
      PutRelocation(at, {static_cast<uint32_t>(machine_.macho_addend)}, addend, false);
    }
    PutRelocation(at, form, symbol);
  }

  void AddImports() {
    PadTo(sections_[kImports].contents, sections_[kImports].size);
    for (auto [name, symbol] : words_) Refer(layout_.Find(symbol), kAddress, Import(name), 0);
  }

  void AddContents() {
    layout_.Fill(
        sections_, [&](Part part) -> Assembler& { return sections_[part].contents; },
        [&](const Symbol& symbol, Location at, const ssa::Reloc& reloc) { Relocate(symbol, at, reloc); });
  }

  // Adds to the addend what the format expects.
  std::optional<Form> FormOf(ssa::RelocKind kind, int64_t& addend) const {
    if (kind == ssa::RelocKind::kAddress) return kAddress;
    int elf = image_.Describe(machine_, kind).elf;
    for (auto row = machine_.macho_relocations; row.size() >= 4; row = row.subspan(4)) {
      if (std::cmp_not_equal(row[0], elf)) continue;
      addend += row[3];
      return Form{row[1], row[2] != 0};
    }
    return std::nullopt;
  }

  void Relocate(const Symbol& symbol, Location at, const ssa::Reloc& reloc) {
    constexpr uint32_t kCall = 2;  // On every machine.
    Location to = layout_.Find(reloc.target);
    std::string_view name = reloc.target.text();
    bool is_import =
        to.part == kNowhere && CutPrefix(name, ssa::kImportPrefix) && name.ends_with(kItselfSuffix);
    if (to.part == kNowhere && !is_import) {
      if (!reloc.weak) failure_ = Undefined(symbol, name);
      return;
    }
    if (reloc.kind == ssa::RelocKind::kOffset)
      return sections_[at.part].contents.Patch32(at.offset, to.offset + reloc.addend);
    int64_t addend = reloc.addend;
    std::optional<Form> form = FormOf(reloc.kind, addend);
    if (form && is_import && (form->is_wide || form->type == kCall))
      return Refer(at, *form, Import(name), addend);
    if (form && !is_import) {
      auto [anchor, distance] = Anchor(to, addend);
      if (std::abs(distance) < 2 * int64_t{kAnchorDistance} || form->is_wide || machine_.macho_addend == 0)
        return Refer(at, *form, anchor, distance);
    }
    failure_ = fmt::format("{} refers to {} in a way that an executable for macOS cannot hold",
                           symbol.name.text(), name);
  }

  // It follows from all that is loaded. Tools search the start of the code for it.
  void AddGoBuildId() {
    Digest digest = Digest().With(sections_[kBss].size);
    for (int part = kText; part < kFirstDebug; ++part)
      digest = digest.With(sections_[part].contents.bytes(), sections_[part].relocations.bytes());
    build_id_ = image_.MarkedGoBuildId(digest);
  }

  // lld leaves out the sections that are marked as debug information, since Apple's tools keep that in a file
  // of its own. These are ordinary constants to it, whose addresses are differences that no loader touches.
  void AddDebugSections() {
    uint32_t index = kFirstDebug;
    for (DebugSection& section : layout_.Describe()) {
      auto part = static_cast<Part>(index++);
      sections_[part].name = fmt::format("__{}", section.name.substr(1));
      sections_[part].contents = std::move(section.contents);
      sections_[part].size = sections_[part].contents.size();
      for (auto [at, offset, variable] : section.addresses) {
        auto [anchor, distance] =
            Anchor(variable.empty() ? Location{kText, offset} : layout_.Find(variable), 0);
        PutRelocation({part, at}, {.type = static_cast<uint32_t>(machine_.macho_subtractor), .is_wide = true},
                      header_symbol_);
        Refer({part, at}, kAddress, anchor, distance + int64_t{kImageBase});
      }
    }
  }

  void ListSymbols() {
    List({kEntrySymbol, layout_.Find(Name(kEntrySymbol)), true});
    if (image_.options.strip_symbols) return;
    // Tools for Go look for these names of gc's.
    List({"runtime.text", {kText}});
    List({"runtime.etext", {kText, sections_[kText].size}});
    List({"go:func.*", {kFunctionTable}});
    for (const Symbol* symbol : layout_.symbols()) {
      std::string_view name = symbol->name.text();
      if (name != kEntrySymbol && !IsAnonymous(name)) List({name, layout_.Find(symbol->name)});
    }
  }

  // A name starts with an underscore. One that starts with l, as an anchor's does, is only for the linker.
  void PutSymbols(Assembler& table, Assembler& strings) const {
    constexpr int kExternal = 1;
    constexpr int kInSection = 0xe;
    strings.Append(std::string_view("\0lanchor\0", 9));
    for (const Entry& entry : entries_) {
      table.Put(entry.name.empty() ? 1 : strings.size(), 4);
      if (!entry.name.empty()) {
        strings.push_back('_');
        strings.Append(entry.name);
        strings.push_back(0);
      }
      bool is_defined = entry.place.part != kNowhere;
      table.Put((is_defined ? kInSection : 0) | (entry.is_external ? kExternal : 0), 1);
      table.Put(is_defined ? numbers_[entry.place.part] : 0, 1);
      table.Put(0, 2);
      table.Put(
          static_cast<int64_t>(is_defined ? sections_[entry.place.part].address + entry.place.offset : 0), 8);
    }
  }

  static void PutName(Assembler& out, std::string_view name) {
    uint64_t end = out.size() + 16;
    out.Append(name);
    PadTo(out, end);
  }

  static void PutAll(Assembler& out, int width, std::initializer_list<uint64_t> fields) {
    for (uint64_t field : fields) out.Put(static_cast<int64_t>(field), width);
  }

  // The file is the header, a segment with all sections, the place of the symbols, each section with its
  // relocations, the symbols and their names.
  void WriteSections(std::ostream& file) {
    constexpr uint64_t kMagic = 0xfeed'facf, kObject = 1, kSegment = 0x19, kSymbolTable = 2;
    constexpr uint64_t kHeaderSize = 32, kSegmentSize = 72, kSectionSize = 80, kSymbolTableSize = 24;
    std::vector<Section*> present;
    uint64_t address = 0;
    for (int part = 0; part < kPartCount; ++part) {
      Section& section = sections_[part];
      if (section.size == 0 && part >= kFirstDebug) continue;
      present.push_back(&section);
      numbers_[part] = present.size();
      section.address = AlignUp(address, section.align);
      address = section.address + section.size;
      if (part != kBss) PadTo(section.contents, AlignUp(section.size, 8));
    }
    uint64_t segment_size = kSegmentSize + present.size() * kSectionSize;
    uint64_t offset = kHeaderSize + segment_size + kSymbolTableSize;
    Assembler head(false);
    PutAll(head, 4,
           {kMagic, machine_.macho_cpu[0], machine_.macho_cpu[1], kObject, 2, offset - kHeaderSize, 0, 0});
    PutAll(head, 4, {kSegment, segment_size});
    PutName(head, "");
    PutAll(head, 8, {0, address, offset, 0});
    PutAll(head, 4, {7, 7, present.size(), 0});
    for (const Section* section : present) {
      PutName(head, section->name);
      PutName(head, section->segment);
      PutAll(head, 8, {section->address, section->size});
      PutAll(head, 4,
             {section->flags == kZeros ? 0 : offset, static_cast<uint64_t>(std::countr_zero(section->align)),
              offset + section->contents.size(), section->relocations.size() / 8U, section->flags, 0, 0, 0});
      offset += section->contents.size() + section->relocations.size();
    }
    Assembler table(false);
    Assembler strings(false);
    PutSymbols(table, strings);
    PutAll(head, 4,
           {kSymbolTable, kSymbolTableSize, offset, entries_.size(), offset + table.size(), strings.size()});
    file << head.bytes() << build_id_;
    for (const Section* section : present)
      file << section->contents.bytes().substr(section == present[0] ? build_id_.size() : 0)
           << section->relocations.bytes();
    file << table.bytes() << strings.bytes();
  }

  const Image& image_;
  const Machine& machine_;
  Layout<Part> layout_;
  std::string failure_;
  std::string build_id_;
  std::vector<Entry> entries_;
  uint32_t header_symbol_ = 0;
  std::map<std::string_view, Name> words_;
  std::map<std::string_view, uint32_t> imported_;
  Libraries libraries_;
  uint8_t numbers_[kPartCount] = {};  // Of the sections in the file, from 1.
  Section sections_[kPartCount] = {
      {"__TEXT", "__text", kCode},
      {"__TEXT", "__gopclntab"},
      {"__DATA_CONST", "__rodata"},
      {"__DATA_CONST", "__imports", 0, 8},
      {"__DATA", "__go_buildinfo"},
      {"__DATA", "__data"},
      {},
      {},
      {},
      {},
      {},
      {},
      {"__DATA", "__bss", kZeros},
  };
  static_assert(kDebugSectionCount == 6);
};

class Format : public Writer {
 public:
  bool Supports(const ssa::Target& /*target*/, BuildMode mode) const override {
    return mode == BuildMode::kExecutable || mode == BuildMode::kPositionIndependent;
  }
  bool AlwaysRelocates() const override { return true; }

  std::string Write(const Image& image, const std::string& path, ThreadPool& pool) const override {
    return ObjectFile(image).Write(path, pool);
  }

  std::string_view LinkerName() const override { return "ld64.lld"; }

  // The UUID and the signature follow from the contents, and from the last part of the output's name.
  std::vector<std::string> LinkerArguments(const Options& /*options*/, const std::string& object,
                                           const std::string& output) const override {
    return {"-e",
            fmt::format("_{}", kEntrySymbol),
            "-segprot",
            "__DWARF",
            "r",
            "r",
            "-adhoc_codesign",
            "-no_function_starts",
            "-no_data_in_code_info",
            "-o",
            output,
            object,
            "@" + LinkerInputsOf(object)};
  }
};

}  // namespace
}  // namespace macho

const Writer& MachOWriter() {
  static const macho::Format kWriter;
  return kWriter;
}

}  // namespace goral::link
