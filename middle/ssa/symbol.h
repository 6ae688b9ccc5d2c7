// Finished code and data, as the back end and the front end hand them to the link step.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "middle/ssa/func.h"

namespace goral::ssa {

// No object format's numbers appear in code or data: the writers of link/formats choose those.
enum class RelocKind : uint16_t {
  kAddress,  // A word.
  // Four bytes, perhaps unaligned: the target's distance from the start of its section, which is never 0. The
  // NameOff, TypeOff and TextOff of internal/abi are these.
  kOffset,
  kFirstTarget,          // From here on, the relocations that the target declares, in order.
  kFirstForeign = 1024,  // From here on, those of its assembly: see ForeignRelocation.
};

// What an object format calls one of the relocations that a target's .foreign file lists.
struct ForeignRelocation {
  int elf = 0;
  bool is_thread_local = false;
  bool completes_pair = false;  // It names the instruction before its own, which names the symbol.
};

struct Reloc {
  uint32_t offset = 0;
  RelocKind kind = RelocKind::kAddress;
  bool weak = false;  // It does not keep its target alive, and gives 0 if nothing else does.
  Name target;
  Name call_type;  // Where calls are typed.
  int64_t addend = 0;
};

// What is live in a frame at one place. Frame words are counted up from SP.
struct StackMap {
  std::vector<uint32_t> pointers;  // Words that hold a live pointer, ascending.
  std::vector<uint32_t>
      objects;  // Indices into FrameInfo::objects of those that later code names, ascending.
  bool operator==(const StackMap&) const = default;
};

// What a call does to its caller, if the function reaches no safe point before it returns.
struct Footprint {
  bool is_known = false;
  uint32_t stack = 0;      // The most bytes that it takes, with those that it calls.
  uint64_t registers = 0;  // A bit for each that it may change.
};

// What the runtime needs to unwind, scan and name one function's frames. A frame spans frame_size bytes up
// from SP, to the caller's SP. Its top word is the return address on every machine.
struct FrameInfo {
  // A slot with pointers. It is live if a stack map lists it, if it is pinned, or if something live points to
  // it.
  struct Object {
    uint32_t offset;
    LayoutId layout;
    bool pinned;
  };
  struct SafePoint {
    uint32_t return_pc;
    uint32_t map;  // Index into maps.
  };
  // From pc to the next entry.
  struct LocRange {
    uint32_t pc;
    LocId loc;
  };
  // At the calls that return from pc to the next entry, bit i says that the ith kSpill is not to be trusted.
  struct LostRange {
    uint32_t pc;
    uint32_t mask;
  };
  // From the first of the code in loops to the last, without what is cold.
  struct Loops {
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  // Added to a depth where the frame exists, but the return address is still only in the link register.
  static constexpr uint32_t kLinkUnsaved = 1;
  struct DepthRange {
    uint32_t pc;
    uint32_t depth;  // The caller's SP less SP. At 0 the return address is in the link register.
  };

  Name display_name;
  FuncFlags flags;
  uint32_t frame_size = 0;  // In the body. 0 for a leaf without a frame on a machine with a link register.
  std::vector<DepthRange> depths;
  std::vector<Object> objects;  // By ascending offset.
  std::vector<StackMap> maps;
  std::vector<SafePoint> safe_points;  // Every Go call of the body, ascending.
  uint32_t body_pc = 0;                // Every call gets here, and the parameters have not been changed yet.
  uint32_t recover_pc = 0;             // Where kRecover's second successor starts, or 0.
  Loops loops;
  Footprint footprint;

  // The return address of the prologue's call of runtime.morestack, or 0. There the frame is minFrameSize
  // bytes and holds only the return address; the arguments are in registers and above the caller's SP.
  uint32_t morestack_pc = 0;
  uint32_t pointer_registers = 0;           // Bit i: integer argument register i holds a pointer.
  bool has_closure = false;                 // The closure register holds one.
  std::vector<uint32_t> argument_pointers;  // Words of the stack arguments that hold one, ascending.

  std::vector<LocRange> loc_ranges;
  Store<LocId, Loc> locs;
  Store<InlineId, InlinedCall> inlined;
  std::vector<DebugVariable> variables;
  std::string locations;
  std::vector<ShownArgument> arguments;
  std::vector<LostRange> lost_arguments;  // At first none is.
};

// What is left of a FrameInfo while its code waits for the link step, which alone knows the form.
struct PackedFrame {
  Name display_name;
  FuncFlags flags;
  bool has_fixed_variables = false;
  FrameInfo::Loops loops;
  Footprint footprint;
  std::vector<Name> names;
  std::string bytes;
};

// A call by the platform's convention to this, a module's name, a space and a function's name, is to the
// host. In a program with C, this and a name stand for what C defines.
inline constexpr std::string_view kImportPrefix = "import:";
// Starts the symbol of a function that the host, or C, calls by the rest of the name.
inline constexpr std::string_view kExportPrefix = "export:";
// Ends the symbol of what assembly defines, and of a wrapper through which assembly calls Go.
inline constexpr std::string_view kAssemblySuffix = ".abi0";

// Starts the symbol of a function's counters for fuzzing. Their number, a colon and the function follow.
inline constexpr std::string_view kCountersPrefix = "counters:";

// The part of a symbol that spells its package, or nothing.
std::string_view PrefixOfSymbol(std::string_view symbol);

enum class Section : uint8_t {
  kText,
  kReadOnly,
  kData,  // Writable. It goes to BSS if it has neither bytes nor relocations.
  // Only the link step makes these. They are read-only, and other tools look for them.
  kFunctionTable,
  kBuildInfo,
};

struct Symbol {
  // `target` is live once this symbol and `key` are. A key is any name; it needs no definition.
  struct Conditional {
    Name key;
    Name target;
  };

  Name name;
  Section section = Section::kReadOnly;
  uint32_t align = 1;
  uint64_t size = 0;
  std::string bytes;  // May be shorter than size: the rest is zero.
  std::vector<Reloc> relocs;
  std::vector<Name> marks;  // Keys that are live with this symbol.
  std::vector<Name> keeps;  // Symbols that are live with it, although no relocation names them.
  std::vector<Conditional> conditional;

  std::unique_ptr<FrameInfo> frame;  // For code, until link::PackFrame makes the next of it.
  std::unique_ptr<PackedFrame> packed_frame;
  const Layout* layout = nullptr;         // For writable data: its pointers are roots of the collector.
  Name typelink;                          // For the descriptor of an unnamed composite type: its string.
  std::unique_ptr<DebugType> debug_type;  // With this, it takes no place in the program.

  bool IsZero() const { return bytes.empty() && relocs.empty(); }
  bool IsInBss() const { return section == Section::kData && IsZero(); }

  // Both grow `bytes` and `size` as needed.
  void PutInteger(const Target& target, uint64_t offset, int width, uint64_t value);
  void PutAddress(const Target& target, uint64_t offset, Name symbol, int64_t addend = 0,
                  RelocKind kind = RelocKind::kAddress, bool weak = false);
};

}  // namespace goral::ssa
