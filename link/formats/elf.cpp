// Writes the symbols of a program as one relocatable ELF object.
#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <ostream>
#include <utility>

#include "backends/common/assembler.h"
#include "backends/common/machine.h"
#include "link/formats/layout.h"
#include "link/formats/prefetch.h"
#include "link/formats/writer.h"
#include "support/align.h"
#include "support/check.h"
#include "support/text.h"

namespace goral::link {
namespace {

using ssa::Symbol;

// Those up to kBss have a section symbol with their number, which is what relocations refer to. The
// relocations of section N, up to kData, are in section N + kBss.
enum Part : uint8_t {
  kNowhere,
  kText,
  kReadOnly,
  kData,
  kFunctionTable,
  kBuildInfo,
  kBss,
  kGoNote = kBss + kData + 1,
  kStackNote,
  kFloatAbi,
  kSystemNotes,
  kSymbols,
  kStrings,
  kFirstDebug,  // Each is followed by its relocations.
  kSectionCount = kFirstDebug + 2 * kDebugSectionCount
};

struct ElfSection {
  std::string_view name;
  uint32_t type = SHT_NULL;
  uint64_t flags = 0;
  uint64_t align = 0;
  uint64_t size = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  uint64_t entry_size = 0;
  uint64_t file_offset = 0;
  uint64_t written = 0;
};

using Location = Layout<Part>::Location;

class ObjectWriter {
 public:
  explicit ObjectWriter(const Image& image)
      : image_(image),
        target_(image.target),
        machine_(backend::MachineOf(target_)),
        layout_(image),
        word_(target_.word_size),
        contents_(kSectionCount, Assembler(target_.big_endian)) {}

  std::string Write(const std::string& path, ThreadPool& pool) {
    if (image_.options.mode != BuildMode::kExecutable) {
      // The runtime relocates the constants, and then protects them.
      sections_[kReadOnly].name = ".data.rel.ro";
      sections_[kReadOnly].flags |= SHF_WRITE;
      layout_.GroupConstantsWithAddresses();
    }
    layout_.Place(sections_);
    if (std::max(sections_[kText].size, sections_[kReadOnly].size) > INT32_MAX)
      return "the program's code, or its constants, take 2 GiB or more";
    if (std::cmp_greater(sections_[kText].size, machine_.code_limit))
      return fmt::format("the program's code takes over {} MiB, which is as far as a call reaches on {}",
                         machine_.code_limit >> 20, target_.goarch);
    if (image_.HasDebugInfo()) pool.Submit([&] { AddDebugSections(); });
    PlaceContents(pool);
    std::string failure;
    std::string unsaved = Save(path, [&](std::ostream& file) {
      file_ = &file;
      ListSections();
      Share code;
      Share rest;
      Digest of_debug_info;
      std::vector<const Symbol*> globals;
      pool.Submit([&] {
        for (int index = kFirstDebug; index < kSectionCount; ++index) Flush(index, of_debug_info);
        globals = ListLocals();
      });
      pool.Submit([&] { AddContents(false, rest); });
      pool.Submit([&] { AddContents(true, code); });
      pool.Wait();
      failure = code.failure.empty() ? rest.failure : code.failure;
      digest_ = code.digest.With(rest.digest);
      AddGoBuildId();
      AddFloatAbi();
      AddSystemNotes();
      digest_ = digest_.With(of_debug_info);
      ListGlobals(globals);
      for (auto& [name, uses] : rest.imports) std::ranges::copy(uses, std::back_inserter(code.imports[name]));
      ListImports(code.imports);
      WriteRest();
    });
    if (!failure.empty() || !unsaved.empty()) return failure.empty() ? unsaved : failure;
    // GNU's id has 20 bytes, and covers symbols and DWARF too. lld would take longer to work one out, but
    // only it sees the other objects.
    std::string id = ("0x" + digest_.Hex() + digest_.With("more").Hex()).substr(0, 42);
    return Save(LinkerInputsOf(path), [&](std::ostream& file) {
      file << "--build-id=" << (image_.options.has_objects ? "sha1" : id);
      // With less to do, lld's threads cost more than they save.
      if (constexpr uint64_t kLarge = 32 << 20; file_size_ < kLarge) file << " --threads=1";
    });
  }

 private:
  using Imports = std::map<std::string_view, std::vector<std::pair<Location, const ssa::Reloc*>>>;

  // What comes of the sections that one thread writes.
  struct Share {
    Digest digest;
    Imports imports;
    std::string failure;
  };

  // The sections before kGoNote and those of DWARF go to the file from several threads, so their places must
  // be known first. Some of the room for relocations stays a hole.
  void PlaceContents(ThreadPool& pool) {
    uint64_t counts[kBss + 1] = {};
    ForEachSymbol<Reads::kFields>(layout_.symbols(), [&](const Symbol& symbol) {
      Part part = layout_.Find(symbol.name).part;
      counts[part] += symbol.relocs.size();
      if (part != kBss) (part == kText ? code_ : data_).push_back(&symbol);
    });
    pool.Wait();  // For DWARF.
    std::ranges::copy(layout_.PlaceFunctionTable(sections_), std::back_inserter(data_));
    for (int index = kText; index < kGoNote; ++index) {
      if (index != kBss)
        Allot(index, index < kBss ? sections_[index].size : counts[index - kBss] * 3 * word_);
    }
    for (int index = kFirstDebug; index < kSectionCount; ++index) Allot(index, contents_[index].size());
  }

  void Allot(int index, uint64_t size) {
    sections_[index].file_offset = std::exchange(file_size_, AlignUp(file_size_ + size, 8));
  }

  void Flush(int index, Digest& digest) {
    ElfSection& section = sections_[index];
    std::string_view bytes = contents_[index].bytes();
    if (bytes.empty()) return;
    digest = digest.With(bytes);
    std::lock_guard lock(file_mutex_);
    file_->seekp(static_cast<std::streamoff>(section.file_offset + section.written)) << bytes;
    section.written += bytes.size();
    contents_[index].Clear();
  }

  // Of the code, or of all else.
  void AddContents(bool of_code, Share& share) {
    constexpr uint32_t kFlushedFrom = 64 << 10;
    ForEachSymbol<Reads::kContents>(of_code ? code_ : data_, [&](const Symbol& symbol) {
      auto [part, offset] = layout_.Find(symbol.name);
      Assembler& out = contents_[part];
      uint64_t start = offset - sections_[part].written;
      PadTo(out, start);
      out.Append(symbol.bytes);
      PadTo(out, start + symbol.size);
      for (const ssa::Reloc& reloc : symbol.relocs)
        Relocate(symbol, {part, offset + reloc.offset}, reloc, share);
      if (out.size() < kFlushedFrom) return;
      Flush(part, share.digest);
      if (part <= kData) Flush(part + kBss, share.digest);
    });
    for (int index = kText; index < kGoNote; ++index) {
      if ((index == kText || index == kText + kBss) != of_code) continue;
      Flush(index, share.digest);
      std::exchange(contents_[index], Assembler(target_.big_endian));  // An assignment would keep the room.
    }
  }

  void Relocate(const Symbol& symbol, Location at, const ssa::Reloc& reloc, Share& share) {
    Location to = layout_.Find(reloc.target);
    if (to.part == kNowhere && reloc.target.text().starts_with(ssa::kImportPrefix)) {
      share.imports[reloc.target.text()].emplace_back(at, &reloc);
    } else if (to.part == kNowhere) {
      if (!reloc.weak && share.failure.empty()) share.failure = Undefined(symbol, reloc.target.text());
    } else if (reloc.kind == ssa::RelocKind::kOffset) {
      contents_[at.part].Patch32(at.offset - sections_[at.part].written, to.offset + reloc.addend);
    } else {
      GORAL_CHECK(at.part <= kData);
      to.offset += reloc.addend;
      if (!Shorten(at, reloc.kind, to)) PutRelocation(at, reloc.kind, to.part, to.offset);
    }
  }

  // Fills in a distance, or uses the relocation's form for near code if that reaches. The linker moves
  // nothing within a section.
  bool Shorten(Location at, ssa::RelocKind kind, Location to) {
    if (at.part != kText || to.part != kText || kind < ssa::RelocKind::kFirstTarget ||
        kind >= ssa::RelocKind::kFirstForeign)
      return false;
    const backend::Relocation& relocation =
        machine_.relocations[Index(kind) - Index(ssa::RelocKind::kFirstTarget)];
    if (relocation.is_distance) {
      contents_[kText].Patch32(at.offset - sections_[kText].written, to.offset - at.offset);
      return true;
    }
    uint64_t second = at.offset + 4;
    if (std::abs(static_cast<int64_t>(to.offset - second)) >= relocation.near_reach) return false;
    for (int index : {0, 1})
      contents_[kText].Patch32(at.offset - sections_[kText].written + 4 * index,
                               relocation.near_words[index]);
    PutRelocation(contents_[kText + kBss], second, relocation.near_elf, kText, to.offset);
    return true;
  }

  void PutRelocation(Location at, ssa::RelocKind kind, uint32_t symbol, uint64_t addend) {
    ssa::ForeignRelocation type = image_.Describe(machine_, kind);
    if (type.completes_pair) {
      GORAL_CHECK(at.part == kText);  // Only that thread may list symbols.
      symbol = ListSymbol(pair_name_, STB_LOCAL, STT_NOTYPE, {at.part, at.offset - 4}, 0);
      addend = 0;
    }
    PutRelocation(contents_[at.part + kBss], at.offset, type.elf, symbol, addend);
  }

  void PutRelocation(Assembler& out, uint64_t offset, int64_t type, uint32_t symbol, uint64_t addend) const {
    PutWord(out, offset);
    if (machine_.elf_type_bytes) {
      out.Put(symbol, 4);
      for (int shift : {24, 16, 8, 0}) out.Put(type >> shift, 1);
    } else {
      PutWord(out, word_ == 8 ? ELF64_R_INFO(symbol, type) : ELF32_R_INFO(symbol, type));
    }
    PutWord(out, addend);
  }

  // Tells the kernel how the program uses the float registers, where they have several modes.
  void AddFloatAbi() {
    if (machine_.elf_float_record.empty() || target_.soft_floats) return;
    sections_[kFloatAbi] = {machine_.elf_float_section, machine_.elf_float_record[0], SHF_ALLOC, 8};
    for (uint32_t byte : machine_.elf_float_record.subspan(1)) contents_[kFloatAbi].Put(byte, 1);
  }

  // They tell the kernel which of its releases the program was made for.
  void AddSystemNotes() {
    Assembler& out = contents_[kSystemNotes];
    for (auto note = machine_.elf_notes; note.size() >= 2; note = note.subspan(2)) {
      sections_[kSystemNotes] = {".note.tag", SHT_NOTE, SHF_ALLOC, 4};
      for (int64_t field : {std::ssize(machine_.elf_note_owner) + 1, int64_t{4}, int64_t{note[0]}})
        out.Put(field, 4);
      out.Append(machine_.elf_note_owner);
      PadTo(out, AlignUp(out.size() + 1, 4));
      out.Put(note[1], 4);
    }
  }

  // It follows from all that is loaded.
  void AddGoBuildId() {
    constexpr int64_t kNoteType = 4;
    constexpr std::string_view kOwner("Go\0", 4);
    digest_ = digest_.With(sections_[kBss].size);
    std::string id = image_.GoBuildId(digest_);
    if (id.empty()) {
      sections_[kGoNote] = {};
      return;
    }
    Assembler& out = contents_[kGoNote];
    for (int64_t field : {std::ssize(kOwner), std::ssize(id), kNoteType}) out.Put(field, 4);
    out.Append(kOwner);
    out.Append(id);
    PadTo(out, AlignUp(out.size(), 4));
  }

  void AddDebugSections() {
    uint32_t index = kFirstDebug;
    const Options& options = image_.options;
    uint32_t type =
        options.has_c && options.debug_section_type != 0 ? options.debug_section_type : SHT_PROGBITS;
    for (DebugSection& section : layout_.Describe()) {
      sections_[index] = {section.name, type, 0, 1};
      sections_[index + 1] = {
          section.relocations_name, SHT_RELA, SHF_INFO_LINK, word_, 0, kSymbols, index, 3U * word_};
      contents_[index] = std::move(section.contents);
      for (auto [at, offset, variable] : section.addresses) {
        Location to = variable.empty() ? Location{kText, offset} : layout_.Find(variable);
        PutRelocation(contents_[index + 1], at, machine_.elf_address, to.part, to.offset);
      }
      index += 2;
    }
  }

  void PutWord(Assembler& out, uint64_t word) const { out.Put(static_cast<int64_t>(word), word_); }

  uint32_t AddString(std::string_view text) {
    Assembler& strings = contents_[kStrings];
    uint32_t offset = strings.size();
    strings.Append(text);
    strings.Put(0, 1);
    return offset;
  }

  size_t SymbolSize() const { return sections_[kSymbols].entry_size; }

  // `name` is an offset among the strings.
  void PutSymbol(Assembler& out, uint32_t name, int binding, int type, Location place, uint64_t size,
                 int visibility = STV_DEFAULT) const {
    auto put_extent = [&] {
      PutWord(out, place.offset);
      PutWord(out, size);
    };
    out.Put(name, 4);
    if (word_ == 4) put_extent();
    out.Put(ELF64_ST_INFO(binding, type), 1);
    out.Put(visibility, 1);
    out.Put(place.part, 2);
    if (word_ == 8) put_extent();
  }

  // Returns its number. The local ones must come first.
  uint32_t ListSymbol(uint32_t name, int binding, int type, Location place, uint64_t size,
                      int visibility = STV_DEFAULT) {
    PutSymbol(contents_[kSymbols], name, binding, type, place, size, visibility);
    return contents_[kSymbols].size() / SymbolSize() - 1;
  }

  void ListSections() {
    ListSymbol(AddString(""), STB_LOCAL, STT_NOTYPE, {}, 0);
    for (int section = kText; section <= kBss; ++section)
      ListSymbol(0, STB_LOCAL, STT_SECTION, {static_cast<Part>(section)}, 0);
    pair_name_ = AddString(".Lpair");
  }

  // Returns the others.
  std::vector<const Symbol*> ListLocals() {
    auto list = [&](std::string_view name, int type, Location place, uint64_t size) {
      PutSymbol(plain_locals_, AddString(name), STB_LOCAL, type, place, size);
    };
    // Tools for Go look for these names of gc's.
    list("runtime.text", STT_NOTYPE, {kText}, 0);
    list("runtime.etext", STT_NOTYPE, {kText, sections_[kText].size}, 0);
    list("go:func.*", STT_NOTYPE, {kFunctionTable}, 0);
    std::vector<const Symbol*> globals;
    ForEachSymbol<Reads::kNames>(layout_.symbols(), [&](const Symbol& symbol) {
      std::string_view name = symbol.name.text();
      if (name == kEntrySymbol || name.starts_with(ssa::kExportPrefix)) {
        globals.push_back(&symbol);
      } else if (!image_.options.strip_symbols && !IsAnonymous(name)) {
        Location place = layout_.Find(symbol.name);
        list(name, place.part == kText ? STT_FUNC : STT_OBJECT, place, symbol.size);
      }
    });
    return globals;
  }

  void ListGlobals(std::span<const Symbol* const> globals) {
    contents_[kSymbols].Append(plain_locals_.bytes());
    sections_[kSymbols].info = contents_[kSymbols].size() / SymbolSize();
    for (const Symbol* symbol : globals) {
      std::string_view name = symbol->name.text();
      int visibility = CutPrefix(name, ssa::kExportPrefix) ? STV_HIDDEN : STV_DEFAULT;
      ListSymbol(AddString(name), STB_GLOBAL, STT_FUNC, layout_.Find(symbol->name), symbol->size, visibility);
    }
  }

  void ListImports(const Imports& imports) {
    for (const auto& [name, uses] : imports) {
      int type = image_.Describe(machine_, uses[0].second->kind).is_thread_local ? STT_TLS : STT_NOTYPE;
      uint32_t number =
          ListSymbol(AddString(name.substr(ssa::kImportPrefix.size())), STB_GLOBAL, type, {}, 0);
      for (auto [at, reloc] : uses) PutRelocation(at, reloc->kind, number, reloc->addend);
    }
  }

  int HeaderSize() const { return word_ == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr); }
  int SectionHeaderSize() const { return word_ == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr); }

  void PutHeader(Assembler& out) const {
    out.Append(ELFMAG);
    out.Put(word_ == 8 ? ELFCLASS64 : ELFCLASS32, 1);
    out.Put(target_.big_endian ? ELFDATA2MSB : ELFDATA2LSB, 1);
    out.Put(EV_CURRENT, 1);
    out.Put(machine_.elf_brand, 1);
    PadTo(out, EI_NIDENT);
    out.Put(ET_REL, 2);
    out.Put(machine_.elf_machine, 2);
    out.Put(EV_CURRENT, 4);
    for (int word : {0, 0, HeaderSize()}) PutWord(out, word);
    out.Put(machine_.elf_flags, 4);
    for (int half : {HeaderSize(), 0, 0, SectionHeaderSize(), int{kSectionCount}, int{kStrings}})
      out.Put(half, 2);
  }

  // The file is the header, the section headers, and then the sections, each at a multiple of 8.
  void WriteRest() {
    uint32_t names[kSectionCount];
    for (int index = 0; index < kSectionCount; ++index) names[index] = AddString(sections_[index].name);
    Assembler head(target_.big_endian);
    PutHeader(head);
    for (int index = 0; index < kSectionCount; ++index) {
      const ElfSection& section = sections_[index];
      if (index >= kGoNote && contents_[index].size() > 0) Allot(index, contents_[index].size());
      Flush(index, digest_);
      head.Put(names[index], 4);
      head.Put(section.type, 4);
      for (uint64_t word : {section.flags, uint64_t{0}, section.written > 0 ? section.file_offset : 0,
                            index == kBss ? section.size : section.written}) {
        PutWord(head, word);
      }
      head.Put(section.link, 4);
      head.Put(section.info, 4);
      PutWord(head, section.align);
      PutWord(head, section.entry_size);
    }
    file_->seekp(0) << head.bytes();
  }

  const Image& image_;
  const ssa::Target& target_;
  const Machine& machine_;
  Layout<Part> layout_;
  std::vector<const Symbol*> code_;
  std::vector<const Symbol*> data_;  // Without those of BSS.
  uint8_t word_;
  std::vector<Assembler> contents_;
  std::ostream* file_ = nullptr;
  std::mutex file_mutex_;
  // The local symbols that no relocation names. Another thread lists them, and they go after the others.
  Assembler plain_locals_{target_.big_endian};
  uint32_t pair_name_ = 0;
  uint64_t file_size_ = AlignUp(HeaderSize() + kSectionCount * SectionHeaderSize(), 8);
  Digest digest_;
  ElfSection sections_[kSectionCount] = {
      {},
      {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, kCodePage},
      {".rodata", SHT_PROGBITS, SHF_ALLOC, 1},
      {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 1},
      {".gopclntab", SHT_PROGBITS, SHF_ALLOC, 1},
      {".go.buildinfo", SHT_PROGBITS, SHF_ALLOC, 1},
      {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 1},
      {".rela.text", SHT_RELA, SHF_INFO_LINK, word_, 0, kSymbols, kText, 3U * word_},
      {".rela.rodata", SHT_RELA, SHF_INFO_LINK, word_, 0, kSymbols, kReadOnly, 3U * word_},
      {".rela.data", SHT_RELA, SHF_INFO_LINK, word_, 0, kSymbols, kData, 3U * word_},
      {".note.go.buildid", SHT_NOTE, SHF_ALLOC, 4},
      {".note.GNU-stack", SHT_PROGBITS, 0, 1},  // Without it, GNU's linker makes the stack executable.
      {},
      {},
      {".symtab", SHT_SYMTAB, 0, word_, 0, kStrings, 0, word_ == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)},
      {".strtab", SHT_STRTAB, 0, 1},
  };
};

class Elf : public Writer {
 public:
  bool Supports(const ssa::Target& target, BuildMode mode) const override {
    return mode == BuildMode::kExecutable || backend::MachineOf(target).supports_pie;
  }

  std::string Write(const Image& image, const std::string& path, ThreadPool& pool) const override {
    return ObjectWriter(image).Write(path, pool);
  }

  std::string_view LinkerName() const override { return "ld.lld"; }

  std::vector<std::string> LinkerArguments(const Options& options, const std::string& object,
                                           const std::string& output) const override {
    std::vector<std::string> arguments = {"-static", "-e",   std::string(kEntrySymbol),   "-o",
                                          output,    object, "@" + LinkerInputsOf(object)};
    // All relocations are then of one packed kind, which is the same on every machine.
    if (options.mode == BuildMode::kPositionIndependent)
      arguments.insert(arguments.end(), {"-pie", "--no-dynamic-linker", "--pack-dyn-relocs=relr"});
    // lld's own choice differs by machine, and may use up much of the 2 GiB that absolute addresses reach.
    if (options.mode == BuildMode::kExecutable) arguments.emplace_back("--image-base=0x200000");
    if (options.strip_debug_info)
      arguments.emplace_back(options.strip_symbols ? "--strip-all" : "--strip-debug");
    return arguments;
  }
};

}  // namespace

const Writer& ElfWriter() {
  static const Elf kWriter;
  return kWriter;
}

}  // namespace goral::link
