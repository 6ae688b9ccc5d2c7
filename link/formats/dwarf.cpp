#include "link/formats/dwarf.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "link/formats/dwarf_data.h"
#include "link/formats/dwarf_function.h"
#include "link/formats/frame_parts.h"
#include "link/formats/prefetch.h"
#include "middle/ipo/specialize.h"

namespace goral::link {
namespace {

using ssa::FrameInfo;
using namespace dwarf;  // NOLINT(google-build-using-namespace)

constexpr int kVersion = 5;

// The numbers are those of the DWARF standard.
enum FrameOp : uint8_t {
  kAdvanceLoc4 = 0x04,
  kOffsetExtended = 0x05,
  kUndefined = 0x07,
  kSameValue = 0x08,
  kDefCfa = 0x0c,
  kDefCfaOffset = 0x0e,
  kValueExpression = 0x16,
  kValOffset = 0x14,
  kAdvanceLoc = 0x40,
};
constexpr int kLanguageGo = 0x16;

class DwarfWriter {
 public:
  explicit DwarfWriter(const Image& image)
      : image_(image), machine_(backend::MachineOf(image.target)), word_(image.target.word_size) {}

  std::array<DebugSection, kDebugSectionCount> Write(std::span<const PlacedCode> functions,
                                                     FunctionRef<uint64_t(Name)> offset_of) {
    uint64_t end = functions.empty() ? 0 : functions.back().offset + functions.back().symbol->size;
    is_for_delve_ = std::ranges::any_of(
        functions, [](const PlacedCode& code) { return code.symbol->packed_frame->has_fixed_variables; });
    StartUnit(end);
    StartLists(ranges_.contents);
    StartLists(locations_.contents);
    CommonFrameEntry();
    data_.TypesAndVariables(offset_of);
    std::vector<const ssa::Symbol*> symbols(functions.size());
    std::ranges::transform(functions, symbols.begin(), &PlacedCode::symbol);
    const PlacedCode* next = functions.data();
    ForEachSymbol<Reads::kFrames>(symbols, [&](const ssa::Symbol& /*symbol*/) {
      Function(*next);
      Lines(*next);
      Frame(*next++);
    });
    info_.contents.Put(kNoEntry, 1);
    for (DebugSection* section : {&info_, &ranges_, &locations_}) EndRecord(section->contents, 0);
    LineTable(end);
    return {std::move(abbreviations_), std::move(info_),  std::move(ranges_),
            std::move(locations_),     std::move(lines_), std::move(frames_)};
  }

 private:
  DebugSection NewSection(std::string_view relocations_name) const {
    return {relocations_name.substr(5), relocations_name, Assembler(machine_.target->big_endian)};
  }

  void PutAddress(DebugSection& section, uint64_t offset) const {
    section.addresses.push_back({section.contents.size(), offset});
    section.contents.Put(0, word_);
  }

  // A record starts with the length of the rest of it.
  static uint32_t StartRecord(Assembler& out) {
    out.Put(0, 4);
    return out.size() - 4;
  }
  static void EndRecord(Assembler& out, uint32_t start) { out.Patch32(start, out.size() - start - 4); }

  // No segments, and no table of offsets.
  void StartLists(Assembler& out) const {
    StartRecord(out);
    out.Put(kVersion, 2);
    PutBytes(out, {word_, 0, 0, 0, 0, 0});
  }

  uint32_t FileNumber(Name file) {
    auto [number, is_new] = file_numbers_.Add(file, files_.size() + 1);
    if (is_new) files_.push_back(file);
    return number;
  }

  void StartUnit(uint64_t end) {
    Assembler& shapes = abbreviations_.contents;
    PutBytes(shapes,
             {kUnit, kTagCompileUnit, true, kAtName, kFormString, kAtProducer, kFormString, kAtLanguage,
              kFormData1, kAtStmtList, kFormSecOffset, kAtLowPc, kFormAddr, kAtHighPc, kFormUdata, 0, 0});
    PutBytes(shapes, {kFunction, kTagSubprogram, true, kAtName, kFormString, kAtExternal, kFormFlagPresent,
                      kAtLowPc, kFormAddr, kAtHighPc, kFormUdata, kAtFrameBase, kFormExpression, 0, 0});
    PutBytes(shapes,
             {kInlinedFunction, kTagSubprogram, false, kAtName, kFormString, kAtInline, kFormData1, 0, 0});
    PutBytes(shapes, {kInlinedCall, kTagInlinedSubroutine, true, kAtAbstractOrigin, kFormRef4, kAtRanges,
                      kFormSecOffset, kAtCallFile, kFormUdata, kAtCallLine, kFormUdata, 0, 0});
    DataWriter::DeclareShapes(shapes);
    shapes.Put(kNoEntry, 1);
    Assembler& out = info_.contents;
    StartRecord(out);
    out.Put(kVersion, 2);
    constexpr int kFullUnit = 1;
    PutBytes(out, {kFullUnit, word_, 0, 0, 0, 0, kUnit});
    PutString(out, "main");
    // Delve reads the language's version from gc's name, and from the flags whether to warn of optimized
    // code.
    PutString(out,
              fmt::format("Go cmd/compile {}; Goral{}", image_.go_version, is_for_delve_ ? " -N -l" : ""));
    out.Put(kLanguageGo, 1);
    out.Put(0, 4);
    PutAddress(info_, 0);
    out.Unsigned(end);
  }

  void Function(const PlacedCode& code) {
    Assembler& out = info_.contents;
    for (Decoder in = PartOf(*code.symbol, FramePart::kEntries); !in.done();) {
      auto shape = static_cast<Abbreviation>(in.Number());
      if (shape == kInlinedFunction) {
        DeclareInlined(in.ReadName());
        continue;
      }
      out.Put(shape, 1);
      switch (shape) {
        case kNoEntry: break;
        case kFunction:
          PutString(out, ipo::NameOfOriginal(code.symbol->name.text()));
          PutAddress(info_, code.offset);
          out.Unsigned(code.symbol->size);
          PutBytes(out, {1, kOpCallFrameCfa});
          break;
        case kInlinedCall:
          out.Put(*inlined_entries_.Find(in.ReadName()), 4);
          out.Put(ranges_.contents.size(), 4);
          out.Unsigned(FileNumber(in.ReadName()));
          out.Unsigned(in.Number());
          Ranges(code, in.Section());
          break;
        case kScope:
          out.Put(ranges_.contents.size(), 4);
          Ranges(code, in.Section());
          break;
        default: data_.Local(code, shape, in);
      }
    }
  }

  void DeclareInlined(Name name) {
    constexpr int kWasInlined = 1;
    if (!inlined_entries_.Add(name, info_.contents.size()).second) return;
    info_.contents.Put(kInlinedFunction, 1);
    PutString(info_.contents, name.text());
    info_.contents.Put(kWasInlined, 1);
  }

  void Ranges(const PlacedCode& code, Decoder in) {
    while (!in.done()) {
      ranges_.contents.Put(kOffsetPair, 1);
      for (int bound = 0; bound < 2; ++bound) ranges_.contents.Unsigned(code.offset + in.Number());
    }
    ranges_.contents.Put(kEndOfList, 1);
  }

  // All functions are in one sequence of the line table.
  void Lines(const PlacedCode& code) {
    Decoder in = PartOf(*code.symbol, FramePart::kLines);
    if (in.done()) return;
    if (in.Number() != 0) line_program_.Put(kSetPrologueEnd, 1);
    SetFile(in.ReadName());
    int64_t line_step = int64_t{in.Number32()} - row_line_;
    PutRow(line_program_, line_step, code.offset + in.Number() - row_offset_);
    for (Decoder runs = in.Section(); line_program_.Append(runs.Bytes()), !runs.done();)
      SetFile(runs.ReadName());
    row_line_ = in.Number32();
    row_offset_ = code.offset + in.Number();
  }

  void SetFile(Name file) {
    if (std::exchange(row_file_, file) == file) return;
    line_program_.Put(kSetFile, 1);
    line_program_.Unsigned(FileNumber(file));
  }

  void LineTable(uint64_t end) {
    Assembler& out = lines_.contents;
    StartRecord(out);
    out.Put(kVersion, 2);
    PutBytes(out, {word_, 0});
    uint32_t header = StartRecord(out);
    // The instruction size, operations in an instruction, and that each row is a statement.
    PutBytes(out, {1, 1, true, kLowestLineStep, kLineSteps, kFirstSpecial});
    // The operand counts of the standard opcodes.
    PutBytes(out, {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});
    // One folder without a name, and then the files. The first is the unit's own.
    constexpr int kPath = 1;
    constexpr int kFolder = 2;
    PutBytes(out, {1, kPath, kFormString, 1, 0, 2, kPath, kFormString, kFolder, kFormUdata});
    files_.insert(files_.begin(), Name("main"));
    out.Unsigned(files_.size());
    for (Name file : files_) {
      PutString(out, file.empty() ? "??" : file.text());
      out.Put(0, 1);
    }
    EndRecord(out, header);
    PutBytes(out, {kExtended, word_ + 1, kExtendedSetAddress});
    PutAddress(lines_, 0);
    out.Append(line_program_.bytes());
    out.Put(kAdvancePc, 1);
    out.Unsigned(end - row_offset_);
    PutBytes(out, {kExtended, 1, kExtendedEndSequence});
    EndRecord(out, 0);
  }

  bool HasFrameRegisters() const { return machine_.dwarf_stack_pointer != machine_.dwarf_return_address; }

  void EndFrameEntry(uint32_t start) {
    while (frames_.contents.size() % word_ != 0) frames_.contents.Put(0, 1);
    EndRecord(frames_.contents, start);
  }

  void CommonFrameEntry() {
    if (!HasFrameRegisters()) return;
    constexpr int kFrameVersion = 3;
    Assembler& out = frames_.contents;
    StartRecord(out);
    out.Put(-1, 4);
    // No augmentation, and code is counted in bytes.
    PutBytes(out, {kFrameVersion, 0, 1});
    out.Signed(-word_);
    out.Unsigned(machine_.dwarf_return_address);
    out.Put(kDefCfa, 1);
    out.Unsigned(machine_.dwarf_stack_pointer);
    out.Unsigned(0);
    // The caller's SP is the frame's address. For some machines a debugger does not assume that.
    out.Put(kValOffset, 1);
    out.Unsigned(machine_.dwarf_stack_pointer);
    out.Unsigned(0);
    EndFrameEntry(0);
  }

  // The return address is the frame's top word, or in the link register while there is no frame.
  void Frame(const PlacedCode& code) {
    if (!HasFrameRegisters()) return;
    const ssa::PackedFrame& frame = *code.symbol->packed_frame;
    Assembler& out = frames_.contents;
    uint32_t start = StartRecord(out);
    out.Put(0, 4);
    PutAddress(frames_, code.offset);
    out.Put(static_cast<int64_t>(code.symbol->size), word_);
    uint32_t pc = 0;
    FrameOp rule = kDefCfa;
    // Delve takes a return address that is undefined for an error, and ends at one that is 0.
    FrameOp at_top = is_for_delve_ ? kValueExpression : kUndefined;
    for (const FrameInfo::DepthRange& range : DepthsOf(*code.symbol)) {
      uint32_t step = range.pc - std::exchange(pc, range.pc);
      out.Put(step < kAdvanceLoc ? kAdvanceLoc + step : uint32_t{kAdvanceLoc4}, 1);
      if (step >= kAdvanceLoc) out.Put(step, 4);
      out.Put(kDefCfaOffset, 1);
      out.Unsigned(range.depth & ~FrameInfo::kLinkUnsaved);
      bool is_in_link = range.depth == 0 || (range.depth & FrameInfo::kLinkUnsaved) != 0;
      FrameOp next = frame.flags.topframe ? at_top : is_in_link ? kSameValue : kOffsetExtended;
      // With a link register, assembly keeps the return address at the bottom of its frame.
      bool is_at_bottom = frame.flags.assembly && machine_.link != backend::kNoReg;
      if (next == std::exchange(rule, next) && !is_at_bottom) continue;
      out.Put(next, 1);
      out.Unsigned(machine_.dwarf_return_address);
      if (next == kOffsetExtended) out.Unsigned(is_at_bottom ? range.depth / word_ : 1);
      if (next == kValueExpression) PutBytes(out, {1, kOpZero});
    }
    EndFrameEntry(start);
  }

  const Image& image_;
  const Machine& machine_;
  int word_;
  bool is_for_delve_ = false;  // Some code is not optimized.
  DebugSection abbreviations_ = NewSection(".rela.debug_abbrev");
  DebugSection info_ = NewSection(".rela.debug_info");
  DebugSection ranges_ = NewSection(".rela.debug_rnglists");
  DebugSection locations_ = NewSection(".rela.debug_loclists");
  DebugSection lines_ = NewSection(".rela.debug_line");
  DebugSection frames_ = NewSection(".rela.debug_frame");
  DataWriter data_{image_, info_, locations_};
  NameMap<uint32_t> inlined_entries_;
  NameMap<uint32_t> file_numbers_;
  std::vector<Name> files_;
  Assembler line_program_{machine_.target->big_endian};
  // Of the last row of the line table.
  Name row_file_;
  uint32_t row_line_ = 1;
  uint64_t row_offset_ = 0;
};

}  // namespace

std::array<DebugSection, kDebugSectionCount> DescribeProgram(const Image& image,
                                                             std::span<const PlacedCode> functions,
                                                             FunctionRef<uint64_t(Name)> offset_of) {
  return DwarfWriter(image).Write(functions, offset_of);
}

}  // namespace goral::link
