#include "driver/assembly/object.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/align.h"
#include "support/codec.h"

namespace goral::driver {
namespace {

using ssagen::Assembled;

// The first word of the record that runtime/cgo keeps for each thread.
constexpr std::string_view kSlotOfC = "import:goral_thread";

// What gc's linker allows a function that does not check the stack. The runtime leaves room for that.
constexpr uint32_t kLargestUncheckedFrame = 800;

class ObjectReader {
 public:
  ObjectReader(std::string_view bytes, const ObjectSettings& settings)
      : in_(bytes), settings_(settings), facts_(settings.facts), word_size_(settings.target.word_size) {}

  std::vector<Assembled> ReadAll() {
    std::vector<Assembled> all;
    while (!in_.done()) Read(all.emplace_back());
    return all;
  }

 private:
  // The value of a table from this pc on.
  struct Step {
    uint32_t pc;
    uint32_t value;
  };

  uint32_t Number() { return static_cast<uint32_t>(in_.Number()); }

  std::vector<Step> ReadSteps() {
    std::vector<Step> steps(Number());
    for (Step& step : steps) step = {Number(), Number()};
    return steps;
  }

  void Read(Assembled& made) {
    ssa::Symbol& symbol = made.symbol;
    symbol.name = Name(in_.Bytes());
    std::string_view kind = in_.Bytes();
    symbol.section = kind == "text"       ? ssa::Section::kText
                     : kind == "constant" ? ssa::Section::kReadOnly
                                          : ssa::Section::kData;
    symbol.size = in_.Number();
    symbol.align = ssagen::AlignmentBySize(kind == "text" ? UINT32_MAX : symbol.size);
    symbol.bytes = in_.Bytes();
    for (uint32_t count = Number(); count > 0; --count) ReadRelocation(made);
    if (kind == "text") ReadFrame(made);
  }

  void ReadRelocation(Assembled& made) {
    ssa::Reloc reloc{.offset = Number()};
    int size = static_cast<int>(Number());
    std::string_view type = in_.Bytes();
    reloc.addend = static_cast<int64_t>(in_.Number());
    reloc.target = Name(in_.Bytes());
    ssa::Symbol& symbol = made.symbol;
    bool has_own = settings_.is_position_independent && facts_.in_pie.contains(type);
    const auto& described = has_own ? facts_.in_pie : facts_.by_gc_name;
    auto found = described.find(type);
    if (size == 0) return;  // It only tells gc's linker something.
    if (type == "R_ADDR" && size == word_size_) return symbol.relocs.push_back(reloc);
    if (found == described.end()) {
      made.problem = fmt::format("{} has a relocation {}, which Goral does not know on {}",
                                 symbol.name.text(), type, settings_.target.goarch);
      return;
    }
    const ForeignFacts::Relocation& known = found->second;
    if (known.counts_from_end) reloc.addend -= size;
    if (!known.symbol.empty()) reloc.target = Name(known.symbol);
    for (int at = 0; at < 4 && known.set_bits != 0; ++at) {
      char& byte = symbol.bytes[reloc.offset + (settings_.target.big_endian ? 3 - at : at)];
      byte = static_cast<char>(byte | known.set_bits >> 8 * at);
    }
    if (int64_t range = int64_t{1} << known.branch_bits; known.branch_bits != 0) {
      symbol.PutInteger(settings_.target, reloc.offset, size, reloc.addend & -range);
      reloc.addend = (((reloc.addend + range / 2) & (range - 1)) - range / 2) * 4;
    }
    reloc.offset += known.field_offset;
    if (facts_.relocations[known.first].is_thread_local) {
      if (!settings_.has_c)
        return symbol.PutInteger(settings_.target, reloc.offset, size, known.thread_offset + reloc.addend);
      reloc.target = Name(kSlotOfC);
    }
    if (!known.veneer.empty()) {
      auto at = static_cast<uint32_t>(AlignUp(symbol.size, 4));
      symbol.bytes.resize(at);
      symbol.size = (symbol.bytes += known.veneer).size();
      Add(facts_.by_gc_name.at(known.veneer_relocation), {at, {}, false, reloc.target, {}, reloc.addend},
          symbol);
      reloc = {reloc.offset, {}, false, symbol.name, {}, at};
    }
    Add(known, reloc, symbol);
  }

  static void Add(const ForeignFacts::Relocation& type, ssa::Reloc reloc, ssa::Symbol& symbol) {
    for (uint32_t piece = 0; piece < type.count; ++piece, reloc.offset += 4) {
      reloc.kind = static_cast<ssa::RelocKind>(Index(ssa::RelocKind::kFirstForeign) + type.first + piece);
      symbol.relocs.push_back(reloc);
    }
  }

  void ReadFrame(Assembled& made) {
    ssa::FrameInfo& frame = *(made.symbol.frame = std::make_unique<ssa::FrameInfo>());
    frame.display_name = Name(in_.Bytes());
    made.symbol.align = std::max(made.symbol.align, Number());
    uint32_t start_line = Number();
    frame.flags.assembly = true;
    frame.flags.wrapper = Number() != 0;
    frame.flags.topframe = Number() != 0;
    if (Number() != 0 && ssa::PrefixOfSymbol(made.symbol.name.text()) != "runtime") {
      made.problem = fmt::format(
          "{} reads the record of its goroutine, and so depends on the layout of gc's runtime\n\tbuild its "
          "package with "
          "the tags that select a portable version",
          frame.display_name.text());
    }
    bool checks_stack = Number() != 0;
    ReadPositions(frame, start_line);
    for (auto [pc, depth] : ReadSteps()) {
      frame.depths.push_back({pc, depth & -static_cast<uint32_t>(word_size_)});
      // Code may move SP above its own frame.
      if (static_cast<int32_t>(depth) > 0) frame.frame_size = std::max(frame.frame_size, depth);
    }
    if (!checks_stack && frame.frame_size > kLargestUncheckedFrame) {
      made.problem = fmt::format("{} is NOSPLIT, but its frame of {} bytes is over the limit of {}",
                                 frame.display_name.text(), frame.frame_size, kLargestUncheckedFrame);
    }
    made.calls.resize(Number());
    for (Assembled::Call& call : made.calls) ReadCall(call);
  }

  void ReadPositions(ssa::FrameInfo& frame, uint32_t start_line) {
    std::vector<Name> names(Number());
    for (Name& name : names) name = settings_.shown_path(in_.Bytes());
    std::vector<Step> files = ReadSteps();
    auto file = files.begin();
    auto file_at = [&](uint32_t pc) {
      while (files.end() - file > 1 && file[1].pc <= pc) ++file;
      return file != files.end() && file->value < names.size() ? names[file->value] : Name();
    };
    frame.locs.Add({file_at(0), start_line});
    frame.inlined.Add({});
    for (auto [pc, line] : ReadSteps()) frame.loc_ranges.push_back({pc, frame.locs.Add({file_at(pc), line})});
  }

  void ReadCall(Assembled::Call& call) {
    call = {.return_pc = Number() + facts_.delay_slot, .depth = Number(), .has_results = Number() != 0};
    std::string_view arguments = in_.Bytes();
    std::string_view locals = in_.Bytes();
    call.has_argument_map = !arguments.empty();
    auto add = [&](std::string_view words, int64_t offset) {
      for (size_t word = 0; word < words.size() && offset >= 0; ++word) {
        if (words[word] != 0) call.pointers.push_back(static_cast<uint32_t>(offset / word_size_ + word));
      }
    };
    add(arguments, call.depth + facts_.argument_offset);
    // At the call of morestack there are none yet, and they would lie below SP.
    add(locals, int64_t{call.depth} - facts_.locals_end - std::ssize(locals) * word_size_);
  }

  Decoder in_;
  const ObjectSettings& settings_;
  const ForeignFacts& facts_;
  int word_size_;
};

}  // namespace

std::vector<Assembled> ReadObject(std::string_view bytes, const ObjectSettings& settings) {
  return ObjectReader(bytes, settings).ReadAll();
}

}  // namespace goral::driver
