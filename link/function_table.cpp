// The table has the layout that debug/gosym knows as Go 1.20's, and what only the runtime needs lies where
// that never looks. The runtime's functable.go reads it. Each part is a symbol, and holds no address:
//
//   funcHeader    the counts of functions and files, and where the next five parts start
//   funcNames     strings that end with 0; a name is its offset
//   fileOffsets   32 bits for each file: where its name starts in fileNames, and last where that ends
//   fileNames     strings that end with 0
//   pcTables      (zigzag step of the value, length of the code that has it)... 0, starting from -1; and
//                 lists of arguments
//   funcTable     {entry, offset of the record}, by address; the end of the code; and then the records
//   inlinedFuncs  {name, start line << 1 | wrapper}
//
// A record is eleven fields of 32 bits (see AddRecord), the sections of frame_maps.cpp, and these:
//
//   inlined calls  (index in inlinedFuncs, and of the call: file, line, the inlined call that it lies in)...
//   innermost      a pc table of inlined calls, if there are any
//   lost arguments see frame_maps.cpp
//
// An inlined call is named by 1 + its offset, or 0 for none.
#include "link/function_table.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>

#include "link/formats/frame_parts.h"
#include "link/formats/prefetch.h"
#include "link/function_record.h"
#include "link/pc_table.h"
#include "support/align.h"
#include "support/name_map.h"

namespace goral::link {
namespace {

using ssa::Symbol;

enum TablePart : uint8_t {
  kHeader,
  kNames,
  kFileOffsets,
  kFileNames,
  kPcTables,
  kFunctions,
  kInlinedFuncs,
  kPartCount
};
constexpr std::string_view kPartNames[kPartCount] = {
    "runtime.funcHeader", "runtime.funcNames", "runtime.fileOffsets", "runtime.fileNames",
    "runtime.pcTables",   "runtime.funcTable", "runtime.inlinedFuncs"};

class TableWriter {
 public:
  explicit TableWriter(const ssa::Target& target) : target_(target) {
    for (int part = 0; part < kPartCount; ++part) {
      parts_[part] = {.name = Name(kPartNames[part]),
                      .section = ssa::Section::kFunctionTable,
                      .align = static_cast<uint32_t>(target.word_size)};
    }
    // In these two, the offset 0 stands for none.
    parts_[kNames].bytes = parts_[kPcTables].bytes = std::string(1, '\0');
  }

  void AddFunction(const Symbol& symbol) {
    auto size = static_cast<uint32_t>(symbol.size);
    Decoder in = PartOf(symbol, FramePart::kRecord);
    Record record{.name = symbol.packed_frame->display_name};
    for (uint32_t* field : {&record.flags, &record.recover_pc, &record.start_line}) *field = in.Number32();
    files_.Start(FileNumber(in.ReadName()));
    FollowPositions(in.Section());
    // Most functions lie in one file, and share a table that says so for any length.
    constexpr uint32_t kAnyLength = (1 << 28) - 1;
    record.files = Intern(files_.Finish(files_.IsConstant() ? std::max(size, kAnyLength) : size));
    if (std::string_view arguments = in.Bytes(); !arguments.empty()) record.arguments = Intern(arguments);
    record.lines = Intern(in.Bytes());
    AddRecord({symbol.name, 0}, record);
    records_.bytes += in.Bytes();
    for (std::string_view section :
         {std::string_view(calls_), calls_.empty() ? "" : innermost_.Finish(size)}) {
      AppendVarint(records_.bytes, section.size());
      records_.bytes += section;
    }
    records_.bytes += in.Bytes();
    end_ = {symbol.name, size};
    listed_.Add(record.name, true);
  }

  void ListInlinedFunctions() {
    for (auto [name, start] : inlined_functions_) {
      bool is_wrapper = (start & 1) != 0;
      if (ssa::PrefixOfSymbol(name.text()) != "runtime" && !is_wrapper && listed_.Add(name, true).second)
        AddRecord(end_, {.name = name, .start_line = start >> 1});
    }
  }

  std::vector<Symbol> Finish() {
    Put32(parts_[kFileOffsets], parts_[kFileNames].bytes.size());
    Symbol& table = parts_[kFunctions];
    uint32_t first_record = 8 * entries_.size() + 4;
    for (auto [code, record] : entries_) {
      PutCode(table, code);
      Put32(table, first_record + record);
    }
    PutCode(table, end_);
    table.bytes += std::exchange(records_.bytes, {});
    table.relocs.reserve(table.relocs.size() + records_.relocs.size());
    for (ssa::Reloc reloc : records_.relocs) table.relocs.emplace_back(reloc).offset += first_record;
    WriteHeader();
    return {std::make_move_iterator(parts_.begin()), std::make_move_iterator(parts_.end())};
  }

 private:
  struct CodePlace {
    Name symbol;
    uint32_t offset = 0;
  };
  struct Record {
    Name name;
    uint32_t arguments = 0;
    uint32_t recover_pc = 0;
    uint32_t files = 0;
    uint32_t lines = 0;
    uint32_t start_line = 0;
    uint32_t flags = 0;
  };

  void Put(Symbol& out, int width, uint64_t value) const {
    if (target_.big_endian) value = __builtin_bswap64(value << (64 - 8 * width));
    out.bytes.append(reinterpret_cast<const char*>(&value), width);
    out.size = out.bytes.size();
  }
  void Put32(Symbol& out, uint64_t value) const { Put(out, 4, value); }
  void PutCode(Symbol& out, CodePlace code) const {
    out.PutAddress(target_, out.bytes.size(), code.symbol, code.offset, ssa::RelocKind::kOffset);
    Put32(out, 0);
  }

  // The zeros are gc's table of depths, count of further tables and first file. The list of arguments takes
  // the place of their size, and in the last field our flags take a byte that is padding to gc.
  void AddRecord(CodePlace entry, const Record& record) {
    if (!target_.unaligned) records_.bytes.resize(AlignUp(records_.bytes.size(), 4));
    entries_.emplace_back(entry, records_.bytes.size());
    PutCode(records_, entry);
    for (uint32_t field : {NameOffset(record.name), record.arguments, record.recover_pc, 0U, record.files,
                           record.lines, 0U, 0U, record.start_line})
      Put32(records_, field);
    for (uint32_t byte : {0U, 0U, record.flags, 0U}) Put(records_, 1, byte);
  }

  void WriteHeader() {
    constexpr uint32_t kMagic = 0xfffffff1;
    Symbol& header = parts_[kHeader];
    int word = target_.word_size;
    Put32(header, kMagic);
    for (int byte : {0, 0, 1, word}) Put(header, 1, byte);  // Code is counted in bytes.
    for (size_t count : {entries_.size(), file_count_, size_t{0}}) Put(header, word, count);
    uint64_t offset = header.size + uint64_t{kFunctions} * word;
    for (int part = kNames; part < kPartCount; ++part) {
      if (part <= kFunctions) Put(header, word, offset);
      parts_[part].size = parts_[part].bytes.size();
      offset += AlignUp(parts_[part].size, word);
    }
  }

  static void PutString(Symbol& out, Name text) {
    out.bytes += text.empty() ? "??" : text.text();
    out.bytes += '\0';
  }

  uint32_t NameOffset(Name name) {
    auto [offset, is_new] = name_offsets_.Add(name, parts_[kNames].bytes.size());
    if (is_new) PutString(parts_[kNames], name);
    return offset;
  }

  uint32_t FileNumber(Name file) {
    auto [number, is_new] = file_numbers_.Add(file, file_count_);
    if (is_new) {
      ++file_count_;
      Put32(parts_[kFileOffsets], parts_[kFileNames].bytes.size());
      PutString(parts_[kFileNames], file);
    }
    return number;
  }

  uint32_t Intern(std::string_view table) {
    std::string& tables = parts_[kPcTables].bytes;
    auto matches = [&](uint32_t offset) {
      return std::string_view(tables).substr(offset).starts_with(table);
    };
    return table_offsets_.Intern(std::hash<std::string_view>()(table), matches, [&] {
      tables += table;
      return static_cast<uint32_t>(tables.size() - table.size());
    });
  }

  uint32_t InlinedFunction(Name name, uint32_t start) {
    auto [found, is_new] =
        inlined_indices_.try_emplace(uint64_t{name.id()} << 32 | start, inlined_functions_.size());
    if (is_new) {
      inlined_functions_.emplace_back(name, start);
      for (uint32_t field : {NameOffset(name), start}) Put32(parts_[kInlinedFuncs], field);
    }
    return found->second;
  }

  void FollowPositions(Decoder in) {
    calls_.clear();
    call_offsets_.assign(1, 0);
    innermost_.Start(0);
    while (!in.done()) {
      auto step = static_cast<PositionStep>(in.Number());
      if (step == PositionStep::kCall) {
        call_offsets_.push_back(static_cast<uint32_t>(calls_.size()) + 1);
        Name function = in.ReadName();
        for (uint32_t field : {InlinedFunction(function, in.Number32()), FileNumber(in.ReadName()),
                               in.Number32(), call_offsets_[in.Number()]})
          AppendVarint(calls_, field);
      } else if (uint32_t pc = in.Number32(); step == PositionStep::kFile) {
        files_.Set(pc, FileNumber(in.ReadName()));
      } else {
        innermost_.Set(pc, call_offsets_[in.Number()]);
      }
    }
  }

  const ssa::Target& target_;
  std::array<Symbol, kPartCount> parts_;
  Symbol records_;
  std::vector<std::pair<CodePlace, uint32_t>> entries_;
  CodePlace end_;
  NameMap<bool> listed_;
  NameMap<uint32_t> name_offsets_;
  NameMap<uint32_t> file_numbers_;
  size_t file_count_ = 0;
  InternTable<uint32_t> table_offsets_;
  std::unordered_map<uint64_t, uint32_t> inlined_indices_;
  std::vector<std::pair<Name, uint32_t>> inlined_functions_;  // With start line << 1 | wrapper.

  // For the function at hand.
  PcTable files_;
  PcTable innermost_;
  std::string calls_;
  std::vector<uint32_t> call_offsets_;
};

}  // namespace

bool IsPartOfFunctionTable(std::string_view symbol) { return std::ranges::count(kPartNames, symbol) > 0; }

std::vector<Symbol> BuildFunctionTable(const ssa::Target& target, std::span<const Symbol* const> live,
                                       bool list_inlined) {
  TableWriter writer(target);
  ForEachSymbol<Reads::kFrames>(live, [&](const Symbol& symbol) {
    if (symbol.packed_frame != nullptr) writer.AddFunction(symbol);
  });
  if (list_inlined) writer.ListInlinedFunctions();
  return writer.Finish();
}

}  // namespace goral::link
