// The format, which runtime/core/functable.go reads. Numbers are varints, and a section is a length and that
// many bytes. Offsets in a frame count words.
//
//   runtime.funcTable   a slice of {entry address, offset in funcData}, 32 bits each, by address
//   runtime.dataRoots   a slice of {variable's address, offset in funcData of its word set}
//   runtime.funcNames   sections that hold strings; a string is named by its offset
//   runtime.funcData    for each function: size, flags, recover pc, and these sections:
//     depths       (pc step, depth << 1 | link unsaved)...
//     objects      (size << 1 | pinned, offset, section of a word set)... 0
//     maps         (section of the word set of pointers, word set of the objects' first words)...
//     safe points  (return pc step, offset in maps)...
//     prologue     morestack's return pc, registers with pointers, word set of the stack arguments
//     inlined      (name, start line << 1 | wrapper, and of the call: file, line, inlined)...
//     lines        name, line, file, (pc step, zigzag line step << 2 | new inlined << 1 | new file, those)...
//
// A word set is (mask, words to skip before it)... 0. An inlined call is named by 1 + its offset, or 0 for
// none.
#include "link/runtime_tables.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>

#include "middle/ssa/target.h"
#include "support/varint.h"

namespace goral::link {
namespace {

using ssa::FrameInfo;
using ssa::Symbol;

constexpr std::string_view kFuncTable = "runtime.funcTable";
constexpr std::string_view kDataRoots = "runtime.dataRoots";
constexpr std::string_view kFuncData = "runtime.funcData";
constexpr std::string_view kFuncNames = "runtime.funcNames";

enum FuncFlag : uint32_t {
  kTopFrame = 1,
  kWrapper = 2,
  kInterruptible = 4,
  kSigpanic = 8,
  kReflectStub = 16
};

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

uint32_t FlagsOf(const Symbol& symbol, const ssa::Target& target) {
  std::string_view name = symbol.name.text();
  ssa::FuncFlags own = symbol.frame->flags;
  // The wrappers of the runtime's methods have no source, and so only their symbols tell.
  bool interruptible = !own.nosplit && !own.in_runtime && ssa::PrefixOfSymbol(name) != "runtime";
  // A loop may spend nearly all its time in these, and they touch none of the runtime's state.
  interruptible |= IsOneOf(name, {"runtime.memmove", "runtime.memclrNoHeapPointers", "runtime.memequal"});
  uint32_t flags = 0;
  if (own.topframe) flags |= kTopFrame;
  if (own.wrapper) flags |= kWrapper;
  if (interruptible) flags |= kInterruptible;
  if (name == "runtime.sigpanic" && !target.checks_nil) flags |= kSigpanic;
  if (IsOneOf(name, {"reflect.makeFuncStub", "reflect.methodValueCall"})) flags |= kReflectStub;
  return flags;
}

// Appends what `write` appends, after its length.
template <typename Write>
void PutSection(std::string& out, Write write) {
  size_t start = out.size();
  write();
  std::string length;
  AppendVarint(length, out.size() - start);
  out.insert(start, length);
}

void PutWordSet(std::string& out, std::span<const uint32_t> words) {
  constexpr uint32_t kMaskBits = 28;  // Four bytes, and less than any machine's word.
  uint32_t previous = 0;
  for (size_t index = 0; index < words.size();) {
    uint32_t first = words[index];
    uint32_t mask = 0;
    for (; index < words.size() && words[index] - first < kMaskBits; ++index) {
      mask |= 1U << (words[index] - first);
    }
    AppendVarint(out, mask);
    AppendVarint(out, first - previous);
    previous = first;
  }
  AppendVarint(out, 0);
}

void PutPointersOf(std::string& out, const ssa::Layout& layout) {
  std::vector<uint32_t> words;
  for (uint32_t word = 0; word < layout.pointers.size(); ++word) {
    if (layout.pointers[word]) words.push_back(word);
  }
  PutWordSet(out, words);
}

class TableWriter {
 public:
  explicit TableWriter(const ssa::Target& target) : target_(target), word_(target.word_size) {}

  void AddFunction(const Symbol& symbol) {
    const FrameInfo& frame = *symbol.frame;
    functions_.push_back({symbol.name, data_.size()});
    AppendVarint(data_, std::max<uint64_t>(symbol.size, symbol.bytes.size()));
    AppendVarint(data_, FlagsOf(symbol, target_));
    AppendVarint(data_, frame.recover_pc);
    PutSection(data_, [&] { PutDepths(frame); });
    PutSection(data_, [&] { PutObjects(frame); });
    PutSafePoints(frame);
    PutSection(data_, [&] { PutPrologue(frame); });
    PutPositions(frame);
  }

  void AddVariable(const Symbol& symbol) {
    variables_.push_back({symbol.name, data_.size()});
    PutPointersOf(data_, *symbol.layout);
  }

  std::vector<Symbol> Finish() {
    std::vector<Symbol> tables;
    tables.push_back(SliceOf(kFuncTable, functions_));
    tables.push_back(SliceOf(kDataRoots, variables_));
    tables.push_back(BytesOf(kFuncData, std::move(data_)));
    tables.push_back(BytesOf(kFuncNames, std::move(names_)));
    return tables;
  }

 private:
  struct Entry {
    Name symbol;
    size_t offset;
  };

  uint32_t StringOffset(Name text) {
    auto [found, is_new] = name_offsets_.try_emplace(text, names_.size());
    if (is_new) PutSection(names_, [&] { names_ += text.empty() ? "??" : text.text(); });
    return found->second;
  }

  void PutDepths(const FrameInfo& frame) {
    uint32_t pc = 0;
    for (const FrameInfo::DepthRange& range : frame.depths) {
      AppendVarint(data_, range.pc - pc);
      AppendVarint(data_, range.depth / word_ << 1 | (range.depth & FrameInfo::kLinkUnsaved));
      pc = range.pc;
    }
  }

  void PutObjects(const FrameInfo& frame) {
    for (const FrameInfo::Object& object : frame.objects) {
      const ssa::Layout& layout = ssa::LayoutOf(object.layout);
      AppendVarint(data_, static_cast<uint64_t>(layout.size / word_) << 1 | (object.pinned ? 1 : 0));
      AppendVarint(data_, object.offset / word_);
      PutSection(data_, [&] { PutPointersOf(data_, layout); });
    }
    if (!frame.objects.empty()) AppendVarint(data_, 0);
  }

  // Safe points with nothing live are left out.
  void PutSafePoints(const FrameInfo& frame) {
    auto is_empty = [](const ssa::StackMap& map) { return map.pointers.empty() && map.objects.empty(); };
    std::vector<size_t> offsets;
    PutSection(data_, [&] {
      size_t start = data_.size();
      std::vector<uint32_t> named;
      for (const ssa::StackMap& map : frame.maps) {
        offsets.push_back(data_.size() - start);
        if (is_empty(map)) continue;
        PutSection(data_, [&] { PutWordSet(data_, map.pointers); });
        named.clear();
        for (uint32_t object : map.objects) named.push_back(frame.objects[object].offset / word_);
        PutWordSet(data_, named);
      }
    });
    PutSection(data_, [&] {
      uint32_t pc = 0;
      for (const FrameInfo::SafePoint& point : frame.safe_points) {
        if (is_empty(frame.maps[point.map])) continue;
        AppendVarint(data_, point.return_pc - pc);
        AppendVarint(data_, offsets[point.map]);
        pc = point.return_pc;
      }
    });
  }

  // The runtime saves the closure register after the integer ones.
  void PutPrologue(const FrameInfo& frame) {
    if (frame.morestack_pc == 0) return;
    AppendVarint(data_, frame.morestack_pc);
    AppendVarint(
        data_, frame.pointer_registers | (frame.has_closure ? uint64_t{1} << target_.int_arg_registers : 0));
    PutWordSet(data_, frame.argument_pointers);
  }

  // Writes an inlined call, after those that it lies in, when it is first needed.
  uint32_t InlinedOffset(const FrameInfo& frame, ssa::InlineId id) {
    if (id == ssa::InlineId::kNone) return 0;
    if (inlined_offsets_[id] != 0) return inlined_offsets_[id];
    const ssa::InlinedCall& call = frame.inlined[id];
    const ssa::Loc& site = frame.locs[call.call_site];
    uint32_t outer = InlinedOffset(frame, site.inlined);
    inlined_offsets_[id] = static_cast<uint32_t>(inlined_.size()) + 1;
    AppendVarint(inlined_, StringOffset(call.display_name));
    AppendVarint(inlined_, call.start_line << 1 | (call.wrapper ? 1 : 0));
    AppendVarint(inlined_, StringOffset(site.file));
    AppendVarint(inlined_, site.line);
    AppendVarint(inlined_, outer);
    return inlined_offsets_[id];
  }

  void PutPositions(const FrameInfo& frame) {
    inlined_.clear();
    lines_.clear();
    inlined_offsets_ = Store<ssa::InlineId, uint32_t>(frame.inlined.size());
    ssa::Loc last = frame.locs.size() == 0 ? ssa::Loc() : frame.locs[ssa::LocId::kFunc];
    AppendVarint(lines_, StringOffset(frame.display_name));
    AppendVarint(lines_, last.line);
    AppendVarint(lines_, StringOffset(last.file));
    uint32_t pc = 0;
    for (const FrameInfo::LocRange& range : frame.loc_ranges) {
      const ssa::Loc& loc = frame.locs[range.loc];
      int64_t step = int64_t{loc.line} - last.line;
      bool new_file = loc.file != last.file;
      bool new_inlined = loc.inlined != last.inlined;
      if (step == 0 && !new_file && !new_inlined) continue;
      auto zigzag = static_cast<uint64_t>(step < 0 ? -2 * step - 1 : 2 * step);
      AppendVarint(lines_, range.pc - pc);
      AppendVarint(lines_, zigzag << 2 | (new_inlined ? 2 : 0) | (new_file ? 1 : 0));
      if (new_file) AppendVarint(lines_, StringOffset(loc.file));
      if (new_inlined) AppendVarint(lines_, InlinedOffset(frame, loc.inlined));
      pc = range.pc;
      last = loc;
    }
    PutSection(data_, [&] { data_ += inlined_; });
    PutSection(data_, [&] { data_ += lines_; });
  }

  // A slice header followed by its elements.
  Symbol SliceOf(std::string_view name, const std::vector<Entry>& entries) const {
    Symbol table;
    table.name = Name(name);
    table.align = word_;
    uint64_t at = uint64_t{3} * word_;
    table.PutAddress(target_, 0, table.name, static_cast<int64_t>(at));
    table.PutInteger(target_, word_, target_.word_size, entries.size());
    table.PutInteger(target_, uint64_t{2} * word_, target_.word_size, entries.size());
    for (const Entry& entry : entries) {
      table.PutAddress(target_, at, entry.symbol, 0, ssa::RelocKind::kAddress32);
      table.PutInteger(target_, at + 4, 4, entry.offset);
      at += 8;
    }
    table.bytes.resize(table.size);
    return table;
  }

  static Symbol BytesOf(std::string_view name, std::string bytes) {
    Symbol table;
    table.name = Name(name);
    table.size = bytes.size();
    table.bytes = std::move(bytes);
    return table;
  }

  const ssa::Target& target_;
  uint32_t word_;
  std::vector<Entry> functions_;
  std::vector<Entry> variables_;
  std::string data_;
  std::string names_;
  std::unordered_map<Name, uint32_t> name_offsets_;

  // For the function at hand.
  std::string inlined_;
  std::string lines_;
  Store<ssa::InlineId, uint32_t> inlined_offsets_;
};

}  // namespace

bool IsRuntimeTable(Name symbol) {
  return IsOneOf(symbol.text(), {kFuncTable, kDataRoots, kFuncData, kFuncNames});
}

std::vector<Symbol> BuildRuntimeTables(const ssa::Target& target, std::span<const Symbol* const> live) {
  TableWriter writer(target);
  for (const Symbol* symbol : live) {
    if (symbol->frame != nullptr) {
      writer.AddFunction(*symbol);
    } else if (symbol->layout != nullptr && symbol->layout->HasPointers()) {
      writer.AddVariable(*symbol);
    }
  }
  return writer.Finish();
}

}  // namespace goral::link
