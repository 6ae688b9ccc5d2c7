// Writes the symbols of a program as one COFF object, with its tables of imports and of unwind data.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ostream>
#include <unordered_map>
#include <utility>

#include "backends/common/assembler.h"
#include "backends/common/machine.h"
#include "link/formats/coff_unwind.h"
#include "link/formats/layout.h"
#include "link/formats/writer.h"
#include "support/align.h"
#include "support/text.h"

namespace goral::link {
namespace coff {
namespace {

using ssa::Symbol;

// Windows looks no further for a handler than the topmost frames in assembly, which all have this one.
constexpr std::string_view kLastHandler = "runtime.lastHandler.abi0";

// Each section starts with a symbol of its number. lld joins those of one name in this order.
enum Part : uint8_t {
  kBuildId,
  kText,
  kReadOnly,
  kFunctionTable,
  kBuildInfo,  // debug/buildinfo searches the first section that is writable.
  kData,
  kBss,
  kUnwindRanges,
  kUnwindCodes,
  kLibraries,
  kImportsByName,
  kImportAddresses,
  kImportNames,
  kLibraryNames,
  kFirstDebug,
  kPartCount = kFirstDebug + kDebugSectionCount,
  kNowhere = kPartCount
};

constexpr uint32_t kCode = 0x6000'0020;
constexpr uint32_t kConstant = 0x4000'0040;
constexpr uint32_t kWritable = 0xc000'0040;
constexpr uint32_t kZeros = 0xc000'0080;
constexpr uint32_t kDiscarded = 0x4200'0040;
constexpr uint32_t kManyRelocations = 0x0100'0000;

constexpr uint32_t kHeaderSize = 20;
constexpr uint32_t kSectionHeaderSize = 40;
constexpr uint32_t kRelocationSize = 10;
constexpr size_t kShortName = 8;

struct Section {
  std::string_view name;
  uint32_t flags = kDiscarded;
  uint64_t align = 1;
  uint64_t size = 0;  // Of the symbols that are placed in it.
  Assembler contents{false};
  Assembler relocations{false};
};

using Location = Layout<Part>::Location;

class ObjectFile {
 public:
  explicit ObjectFile(const Image& image)
      : image_(image),
        machine_(backend::MachineOf(image.target)),
        layout_(image),
        word_(image.target.word_size) {}

  std::string Write(const std::string& path, ThreadPool& pool) {
    layout_.Place(sections_);
    layout_.PlaceFunctionTable(sections_);
    if (layout_.size() >= kMostNearBytes) return std::string(kTooMuchData);
    AddImports();
    if (image_.HasDebugInfo()) pool.Submit([&] { AddDebugSections(); });
    pool.Submit([&] {
      for (uint32_t part = 0; part < kPartCount; ++part) ListSymbol("$", {static_cast<Part>(part)}, kLabel);
      AddContents();
      AddUnwindData();
      AddGoBuildId();
      ListSymbols();
    });
    pool.Wait();
    if (!failure_.empty()) return failure_;
    return Save(path, [&](std::ostream& file) { WriteSections(file); });
  }

 private:
  enum StorageClass : uint8_t { kExternal = 2, kStatic = 3, kLabel = 6 };

  Location End(Part part) const { return {part, sections_[part].contents.size()}; }

  void PutRelocation(Location at, uint32_t type, uint32_t symbol) {
    Assembler& out = sections_[at.part].relocations;
    out.Put(static_cast<int64_t>(at.offset), 4);
    out.Put(symbol, 4);
    out.Put(type, 2);
  }

  // Appends a distance from the start of the executable.
  void PutImageOffset(Part part, Location to, int width = 4) {
    PutRelocation(End(part), machine_.coff_image_offset, to.part);
    sections_[part].contents.Put(static_cast<int64_t>(to.offset), width);
  }

  void PutName(Part part, std::string_view name) {
    Assembler& out = sections_[part].contents;
    out.Append(name);
    PadTo(out, AlignUp(out.size() + 1, 2));
  }

  // The symbol import:LIBRARY:NAME is the word in which the loader leaves that function's address.
  void AddImports() {
    std::map<std::string_view, std::map<std::string_view, Name>> libraries;
    for (const Symbol* symbol : layout_.symbols()) {
      for (const ssa::Reloc& reloc : symbol->relocs) {
        if (layout_.Find(reloc.target).part != kNowhere) continue;
        std::string_view name = reloc.target.text();
        if (!CutPrefix(name, ssa::kImportPrefix) || name.find(':') == std::string_view::npos) continue;
        std::string_view library = CutAt(name, ":");
        libraries[library][name] = reloc.target;
      }
    }
    for (const auto& [library, imports] : libraries) {
      PutImageOffset(kLibraries, End(kImportsByName));
      sections_[kLibraries].contents.Put(0, 8);  // It is not bound to a version of the library.
      PutImageOffset(kLibraries, End(kLibraryNames));
      PutImageOffset(kLibraries, End(kImportAddresses));
      PutName(kLibraryNames, library);
      for (auto [name, symbol] : imports) {
        layout_.Define(symbol, End(kImportAddresses));
        for (Part list : {kImportsByName, kImportAddresses}) PutImageOffset(list, End(kImportNames), word_);
        sections_[kImportNames].contents.Put(0, 2);  // A guess at its number.
        PutName(kImportNames, name);
      }
      for (Part list : {kImportsByName, kImportAddresses}) sections_[list].contents.Put(0, word_);
    }
  }

  void AddContents() {
    layout_.Fill(
        sections_, [&](Part part) -> Assembler& { return sections_[part].contents; },
        [&](const Symbol& symbol, Location at, const ssa::Reloc& reloc) { Relocate(symbol, at, reloc); });
  }

  void Relocate(const Symbol& symbol, Location at, const ssa::Reloc& reloc) {
    Location to = layout_.Find(reloc.target);
    uint32_t number = to.part;
    if (to.part == kNowhere) {
      std::string_view name = reloc.target.text();
      if (!CutPrefix(name, ssa::kImportPrefix)) {
        if (!reloc.weak) failure_ = Undefined(symbol, name);
        return;
      }
      auto [known, is_new] = externals_.try_emplace(name);
      if (is_new) known->second = ListExternal(name, {});
      number = known->second;
    }
    if (reloc.kind == ssa::RelocKind::kOffset) {
      sections_[at.part].contents.Patch32(at.offset, to.offset + reloc.addend);
    } else if (!Refer(at, reloc.kind, number, to.offset + reloc.addend)) {
      failure_ = fmt::format("{} refers to {} in a way that an executable for Windows cannot hold",
                             symbol.name.text(), reloc.target.text());
    }
  }

  // lld leaves labels out of the executable's symbols.
  uint32_t LabelAt(Location place) {
    auto [known, is_new] = labels_.try_emplace(place.offset << 8 | place.part);
    if (is_new) known->second = ListSymbol("$", place, kLabel);
    return known->second;
  }

  // COFF keeps the addend in the field itself. Where that is too narrow, the sum gets a symbol of its own.
  bool Refer(Location at, ssa::RelocKind kind, uint32_t symbol, uint64_t addend) {
    for (auto row = machine_.coff_relocations; row.size() >= 3; row = row.subspan(3)) {
      if (std::cmp_not_equal(row[0], image_.Describe(machine_, kind).elf)) continue;
      addend += row[2];
      Assembler& out = sections_[at.part].contents;
      out.Patch32(at.offset, addend);
      if (kind == ssa::RelocKind::kAddress && word_ == 8) out.Patch32(at.offset + 4, addend >> 32);
      PutRelocation(at, row[1], symbol);
      return true;
    }
    for (auto row = machine_.coff_without_addend; row.size() >= 2; row = row.subspan(2)) {
      if (std::cmp_not_equal(row[0], image_.Describe(machine_, kind).elf)) continue;
      if (symbol >= kPartCount && addend != 0) return false;
      PutRelocation(at, row[1], symbol < kPartCount ? LabelAt({static_cast<Part>(symbol), addend}) : symbol);
      return true;
    }
    return false;
  }

  void AddUnwindData() {
    Location handler = layout_.Find(Name(kLastHandler));
    std::unordered_map<std::string, Location> known;
    for (auto [symbol, offset] : layout_.functions()) {
      ssa::FuncFlags flags = symbol->packed_frame->flags;
      bool has_handler = flags.assembly && flags.topframe && handler.part != kNowhere;
      for (const UnwindRange& range : UnwindRanges(machine_, *symbol, has_handler)) {
        auto [place, is_new] = known.try_emplace(range.codes, End(kUnwindCodes));
        if (is_new) sections_[kUnwindCodes].contents.Append(range.codes);
        if (is_new && has_handler) PutImageOffset(kUnwindCodes, handler);
        PutImageOffset(kUnwindRanges, {kText, offset + range.begin});
        if (range.end) PutImageOffset(kUnwindRanges, {kText, offset + *range.end});
        PutImageOffset(kUnwindRanges, place->second);
      }
    }
    // lld objects to the mere name, on a machine without such data.
    if (known.empty()) sections_[kUnwindRanges].name = ".rdata";
  }

  // It follows from all that is loaded. Tools search the start of the file for it.
  void AddGoBuildId() {
    Digest digest = Digest().With(sections_[kBss].size);
    for (int part = kText; part < kFirstDebug; ++part)
      digest = digest.With(sections_[part].contents.bytes(), sections_[part].relocations.bytes());
    sections_[kBuildId].contents.Append(image_.MarkedGoBuildId(digest));
  }

  void AddDebugSections() {
    uint32_t index = kFirstDebug;
    for (DebugSection& section : layout_.Describe()) {
      auto part = static_cast<Part>(index++);
      sections_[part].name = section.name;
      sections_[part].contents = std::move(section.contents);
      for (auto [at, offset, variable] : section.addresses) {
        Location to = variable.empty() ? Location{kText, offset} : layout_.Find(variable);
        Refer({part, at}, ssa::RelocKind::kAddress, to.part, to.offset);
      }
    }
  }

  // The table of strings starts with its length.
  uint32_t AddString(std::string_view text) {
    uint32_t offset = 4 + strings_.size();
    strings_.Append(text);
    strings_.Put(0, 1);
    return offset;
  }

  static void PutShortName(Assembler& out, std::string_view name) {
    uint64_t end = out.size() + kShortName;
    out.Append(name);
    PadTo(out, end);
  }

  // Returns its number.
  uint32_t ListSymbol(std::string_view name, Location place, StorageClass storage) {
    constexpr int kFunction = 0x20;
    if (name.size() <= kShortName) {
      PutShortName(symbols_, name);
    } else {
      symbols_.Put(int64_t{AddString(name)} << 32, kShortName);
    }
    symbols_.Put(static_cast<int64_t>(place.offset), 4);
    symbols_.Put(place.part == kNowhere ? 0 : place.part + 1, 2);
    symbols_.Put(place.part == kText && storage != kLabel ? kFunction : 0, 2);
    symbols_.Put(storage, 1);
    symbols_.Put(0, 1);
    return symbol_count_++;
  }

  uint32_t ListExternal(std::string_view name, Location place) {
    return ListSymbol(fmt::format("{}{}", machine_.coff_prefix, name), place, kExternal);
  }

  void ListSymbols() {
    for (auto [symbol, offset] : layout_.functions()) {
      std::string_view name = symbol->name.text();
      if (name == kEntrySymbol || CutPrefix(name, ssa::kExportPrefix)) ListExternal(name, {kText, offset});
    }
    if (image_.options.strip_symbols) return;
    // Tools for Go look for these names of gc's.
    ListSymbol("runtime.text", {kText}, kStatic);
    ListSymbol("runtime.etext", End(kText), kStatic);
    ListSymbol("runtime.pclntab", {kFunctionTable}, kStatic);
    ListSymbol("runtime.epclntab", End(kFunctionTable), kStatic);
    ListSymbol("go:func.*", {kFunctionTable}, kStatic);
    for (const Symbol* symbol : layout_.symbols()) {
      std::string_view name = symbol->name.text();
      if (name != kEntrySymbol && !name.starts_with(ssa::kExportPrefix) && !IsAnonymous(name))
        ListSymbol(name, layout_.Find(symbol->name), kStatic);
    }
  }

  // The file is the header, the section headers, each section with its relocations, the symbols and the
  // strings.
  void WriteSections(std::ostream& file) {
    constexpr uint32_t kMostCounted = 0xffff;
    Assembler headers(false);
    uint32_t offset = kHeaderSize + kPartCount * kSectionHeaderSize;
    for (Section& section : sections_) {
      uint32_t count = section.relocations.size() / kRelocationSize;
      if (count >= kMostCounted) {
        // Then the first has their number in the place of an address.
        Assembler counted(false);
        counted.Put(++count, 8);
        counted.Put(0, 2);
        counted.Append(section.relocations.bytes());
        section.relocations = std::move(counted);
        section.flags |= kManyRelocations;
      }
      std::string_view name = section.name.empty() ? ".debug" : section.name;
      PutShortName(headers,
                   name.size() <= kShortName ? std::string(name) : fmt::format("/{}", AddString(name)));
      uint32_t size = section.contents.size();
      bool is_bss = section.flags == kZeros;
      for (uint32_t field :
           {0U, 0U, is_bss ? static_cast<uint32_t>(section.size) : size, size > 0 ? offset : 0,
            count > 0 ? offset + size : 0, 0U, std::min(count, kMostCounted),
            section.flags | static_cast<uint32_t>(std::bit_width(section.align)) << 20})
        headers.Put(field, 4);
      offset += size + section.relocations.size();
    }
    Assembler head(false);
    head.Put(machine_.coff_machine, 2);
    head.Put(kPartCount, 2);
    for (uint32_t field : {0U, offset, symbol_count_, 0U}) head.Put(field, 4);
    symbols_.Put(4 + strings_.size(), 4);
    file << head.bytes() << headers.bytes();
    for (const Section& section : sections_) file << section.contents.bytes() << section.relocations.bytes();
    file << symbols_.bytes() << strings_.bytes();
  }

  const Image& image_;
  const Machine& machine_;
  Layout<Part> layout_;
  uint8_t word_;
  std::string failure_;
  std::map<std::string_view, uint32_t> externals_;  // What other objects define.
  std::unordered_map<uint64_t, uint32_t> labels_;
  Assembler symbols_{false};
  Assembler strings_{false};
  uint32_t symbol_count_ = 0;
  Section sections_[kPartCount] = {
      {".text", kCode},           {".text", kCode},           {".rdata", kConstant},
      {".rdata", kConstant},      {".data", kWritable},       {".data", kWritable},
      {".bss", kZeros},           {".pdata", kConstant, 4},   {".xdata", kConstant, 4},
      {".idata$2", kConstant, 4}, {".idata$4", kConstant, 8}, {".idata$5", kConstant, 8},
      {".idata$6", kConstant, 2}, {".idata$7", kConstant, 2},
  };
};

class Format : public Writer {
 public:
  bool Supports(const ssa::Target& /*target*/, BuildMode mode) const override {
    return mode == BuildMode::kExecutable || mode == BuildMode::kPositionIndependent;
  }
  bool AlwaysRelocates() const override { return true; }
  // With 32-bit words an instruction holds a whole address, which the loader can correct.
  bool NeedsIndependentCode(const ssa::Target& target, bool /*is_wanted*/) const override {
    return target.word_size == 8;
  }
  std::string_view ExecutableSuffix() const override { return ".exe"; }

  std::string Write(const Image& image, const std::string& path, ThreadPool& pool) const override {
    return ObjectFile(image).Write(path, pool);
  }

  std::string_view LinkerName() const override { return "lld-link"; }

  // ASLR and DEP are lld's defaults. A later version of the subsystem would need the C library's stack
  // cookie. The part of a thread's stack that is committed at once covers what the runtime uses without
  // probing.
  std::vector<std::string> LinkerArguments(const Options& options, const std::string& object,
                                           const std::string& output) const override {
    std::vector<std::string> arguments = {
        "-nodefaultlib",
        "-timestamp:0",
        "-safeseh:no",
        "-stack:0x200000,0x14000",
        fmt::format("-subsystem:{},6.1", options.has_console ? "console" : "windows"),
        fmt::format("-entry:{}", kEntrySymbol),
        "-out:" + output,
        object};
    if (!options.strip_symbols || !options.strip_debug_info)
      arguments.emplace_back(options.strip_debug_info ? "-debug:symtab" : "-debug:dwarf");
    return arguments;
  }
};

}  // namespace
}  // namespace coff

const Writer& CoffWriter() {
  static const coff::Format kWriter;
  return kWriter;
}

}  // namespace goral::link
