// The IR: one function in SSA form. verifier.cpp lists the invariants.
#pragma once

#include <span>
#include <vector>

#include "middle/ssa/debug_info.h"
#include "middle/ssa/layout.h"
#include "middle/ssa/ops.h"
#include "middle/ssa/tracking.h"
#include "middle/ssa/ty.h"
#include "support/ids.h"
#include "support/name.h"
#include "support/small_vector.h"

namespace goral::ssa {

struct Target;

enum class ValueId : uint32_t { kNone = 0 };
enum class BlockId : uint32_t { kEntry = 0, kNone = UINT32_MAX };
enum class SlotId : uint32_t {};
enum class SignatureId : uint32_t {};
enum class LocId : uint32_t { kFunc = 0 };  // The first is the function's own line.
enum class InlineId : uint32_t { kNone = 0 };

// A place in the source, seen through the inlined call that it lies in, if any.
struct Loc {
  Name file;
  uint32_t line = 0;
  uint32_t column = 0;
  InlineId inlined = InlineId::kNone;
};

struct InlinedCall {
  Name display_name;
  uint32_t start_line = 0;
  bool wrapper = false;
  LocId call_site{};
};

// One piece of a parameter or result, and where the calling convention puts it.
struct Part {
  enum class Place : uint8_t {
    kIntReg,    // `at` counts the convention's integer registers. A value wider than a word takes two.
    kFloatReg,  // `at` counts its float registers.
    kClosure,   // The closure register. If present, it is the last part.
    kStack,     // A scalar, `at` bytes above the caller's SP.
    kBlock,     // The bytes of `layout`, `at` bytes above the caller's SP. Its ty is ptr.
  };
  Ty ty = Ty::kPtr;
  Place place = Place::kIntReg;
  int32_t at = 0;
  LayoutId layout{};
  bool operator==(const Part&) const = default;
};

enum class Convention : uint8_t {
  kGo,
  kPlatform,  // The C convention's registers, for signal handlers and the vDSO. No safe point.
  kSyscall,   // Params are the number and six arguments, results the two raw result registers.
  // Of a call of Go's assembly (ABI0). All parts are on the stack, and its last word keeps the goroutine
  // register.
  kAssembly,
};

// For a block, a caller passes the address of the bytes, and gives an address to which a result is copied.
// The callee has a slot for each block. Pointers among stack arguments are live only at the callee's stack
// check, and those among stack results at no safe point, so the back end copies a slot that needs them
// longer.
struct Signature {
  std::vector<Part> params;
  std::vector<Part> results;
  int32_t stack_size = 0;  // Bytes of stack arguments and results.
  Convention convention = Convention::kGo;
  bool panics = false;  // One of the runtime's panic helpers: it never returns.
  // The callee keeps and returns none of the pointers that it gets, whatever escape analysis would find in
  // it.
  bool borrows = false;
  bool operator==(const Signature&) const = default;
};

// Storage in the frame.
struct Slot {
  enum class Role : uint8_t {
    kLocal,
    kParam,   // Holds the block signature.params[part] from entry on.
    kResult,  // Every Return returns it as the block signature.results[part].
  };
  LayoutId layout{};
  Role role = Role::kLocal;
  // Read after a recovered panic. It stays in memory, no store to it is dead, the prologue zeroes it, and it
  // is live in the whole function, so it has no VarDef.
  bool pinned = false;
  uint32_t part = 0;
};

// Which panic a failed CheckBounds raises. The first needs index < limit and the others index <= limit, both
// unsigned. The runtime gets (index, limit, kind), with kUnsignedIndex or-ed in if the source's index was.
enum BoundsKind : uint8_t {
  kIndex,
  kSliceHighLen,
  kSliceHighCap,
  kSliceLow,
  kSlice3MaxLen,
  kSlice3MaxCap,
  kSlice3High,
  kSlice3Low,
  kSliceToArray,
  kUnsignedIndex = 16,
};

// The aux of an Alloc.
enum AllocFlags : uint8_t {
  kOnHeap = 1,    // Whatever escape analysis finds.
  kClosure = 2,   // The first store to it sets its first word to the Addr of a function, for good.
  kOptional = 4,  // A scratch buffer: if it escapes, nil takes its place.
  kBox = 8,       // An interface's value. The first store to it fills it.
};

// The aux of a Watch.
enum WatchKind : uint8_t { kWatchRead, kWatchWrite };

// Larger objects go to the heap.
inline constexpr int64_t kMaxStackObject = 128 << 10;

// A func value without captures is the address of a word that holds the code's address. The word's symbol
// is the function's with this before it.
inline constexpr std::string_view kFuncValuePrefix = "funcval:";

// Starts the name of a symbol of constant bytes. The bytes follow, so equal strings share a symbol.
inline constexpr std::string_view kBytesPrefix = "string:";

// Bits of Value::flags, which say what the source knew of a generic op. The back end clears them.
enum Note : uint8_t {
  // On a conversion, or an access to memory: the word is a uintptr that may stand for a pointer.
  // middle/ipo/escape.cpp says what follows from that.
  kMayBeAddress = 1,
  kMayLeaveObject = 2,  // On an AddPtr of package unsafe, whose base says nothing of where it points.
  kAsDeclared =
      4,  // On a Load or Store: the source reads or writes a number here, whatever the object holds.
  kPointerWord = 8,   // On a Load or Store: the source copies a pointer here.
  kInVariable = 16,   // On a Load of a package variable or a field of one, which cannot fault.
  kAwaitsCard = 32,   // On a Move: what it copies must stay in hand until the next SetCard.
  kIsLength = 64,     // On a Load, Arg or Result: the length or capacity of a slice or string.
  kNeverStops = 128,  // On a Call: the callee neither grows the stack nor lets the collector run.
};

using Args = SmallVector<ValueId, 4>;

struct Value {
  Op op = Op::Invalid;
  Ty ty = Ty::kVoid;
  uint8_t flags = 0;  // Notes; later, free for the back end.
  BlockId block = BlockId::kNone;
  LocId loc{};
  uint32_t sym = 0;  // A Name, SlotId or LayoutId, as the op says.
  int64_t aux = 0;
  Args args;

  bool Has(Note note) const { return (flags & note) != 0; }
  Name symbol() const { return Name::FromId(sym); }
  SlotId slot() const { return static_cast<SlotId>(sym); }
  LayoutId layout() const { return static_cast<LayoutId>(sym); }
  // Of a CheckBounds: whether the index must stay below the limit, rather than at most reach it.
  bool excludes_limit() const { return (aux & ~kUnsignedIndex) == kIndex; }
  SignatureId signature() const { return static_cast<SignatureId>(aux); }
};

// How a block ends. A target's own kinds are numbered from kFirstTarget.
enum class BlockKind : uint8_t {
  kPlain,   // One successor.
  kIf,      // controls: a bool. Successors: true, false.
  kSwitch,  // controls: a word below the number of successors, which picks one.
  kReturn,  // controls: the scalar parts of the results, then mem.
  kExit,    // controls: mem. Never reached, since the last call does not return.
  // Only the entry block of a function that defers, which holds just InitMem and Args. Control goes to the
  // first successor. The runtime enters the second after a recovery, with the frame intact and no register:
  // that path shares no value with the entry block but InitMem, and no block with the rest of the function.
  kRecover,
  kResume,  // controls: sp, pc (words), mem. Sets SP and jumps.
  kCallOn,  // controls: sp (word), code, argument (ptr), mem. Sets SP and calls code(argument), never to
            // return.
  kFirstTarget,
};

// One end of an edge: `index` is the edge's position in the opposite list of `block`.
struct Edge {
  BlockId block;
  uint32_t index;
};

struct Block {
  BlockKind kind = BlockKind::kPlain;
  int8_t likely = 0;   // With two successors: 1 if the first is the usual one, -1 if the second.
  int8_t leaning = 0;  // Likewise, for one that is only the likelier. The back end sets it.
  LocId loc{};
  int64_t aux = 0;  // Free for a target's kinds.
  Args controls;
  SmallVector<Edge, 2> succs;
  SmallVector<Edge, 2> preds;
  // In execution order, phis first. At each point one memory state is current, and only it may be read.
  std::vector<ValueId> values;
};

struct FuncFlags {
  bool nosplit = false;        // No stack check.
  bool noinline = false;       // By directive, or since it calls recover or looks at its own frame.
  bool wrapper = false;        // Made by the compiler: tracebacks and recover look through it.
  bool topframe = false;       // Unwinding stops here.
  bool returns_twice = false;  // Contains a vfork: no two values may share a spill slot.
  bool runs_once = false;      // A package initializer.
  bool compact = false;        // Its size matters more than its speed.
  bool in_runtime = false;     // Part of package runtime or a package below it.
  bool assembly = false;       // Its frame is laid out as gc's are, and no signal may stop a goroutine in it.
  bool pure = false;           // A signal may stop a goroutine in it wherever it may in its caller.
  bool unbound = false;        // A signal may stop a goroutine in the pure functions that it calls.

  bool DefersSignals() const { return (in_runtime || nosplit) && !pure; }
};

inline constexpr std::string_view kItabPrefix = "itab:";

struct KnownMethod {
  Name itab;
  int64_t offset = 0;
  Name function;
  bool operator==(const KnownMethod&) const = default;
};

// A function that a call through an interface may well reach.
struct LikelyMethod {
  Name key;  // The symbol of such a call.
  Name function;
  bool operator==(const LikelyMethod&) const = default;
};

struct Func {
  explicit Func(const Target& target);

  const Target* target;
  Name name;          // The symbol.
  Name display_name;  // What tracebacks print.
  FuncFlags flags;
  Signature signature;

  Store<ValueId, Value> values;  // The first is a dummy, so that kNone names nothing.
  Store<BlockId, Block> blocks;
  std::vector<BlockId> layout;  // The blocks that are still part of the function, the entry first.
  Store<SlotId, Slot> slots;
  Store<SignatureId, Signature> signatures;
  Store<LocId, Loc> locs;
  Store<InlineId, InlinedCall> inlined;  // The first is a dummy.
  // Keys that become live with this code, as in Symbol::conditional. Inlining carries them along.
  std::vector<Name> marks;
  // The methods in itabs that the code names, where calls through them may become direct. Inlining carries
  // them along too.
  std::vector<KnownMethod> known_methods;
  std::vector<LikelyMethod> likely_methods;  // And these.
  Tracking tracking;
  std::vector<ShownArgument> shown_arguments;

  Value& operator[](ValueId id) { return values[id]; }
  const Value& operator[](ValueId id) const { return values[id]; }
  Block& operator[](BlockId id) { return blocks[id]; }
  const Block& operator[](BlockId id) const { return blocks[id]; }

  // Appends an empty plain block to the layout.
  BlockId NewBlock();
  // Makes a value of `block`. The caller puts it in the block's list.
  ValueId NewValue(BlockId block, Op op, Ty ty, std::span<const ValueId> args, LocId loc, int64_t aux = 0,
                   uint32_t sym = 0);
  // Turns the value into a Copy of another. Cleanup removes copies.
  void ReplaceWith(ValueId id, ValueId other);
  ValueId SkipCopies(ValueId id) const {
    while (values[id].op == Op::Copy) id = values[id].args[0];
    return id;
  }

  // The caller gives each phi of `to` one more argument.
  void AddEdge(BlockId from, BlockId to);
  // Removes an edge with its phi arguments. The last successor and the last predecessor fill the gaps.
  void RemoveEdge(BlockId from, size_t succ);
  // Makes the block plain, keeping only this successor.
  void KeepOnlySuccessor(BlockId block, size_t succ);
  // Exchanges two successors, and the block's `likely` with them.
  void SwapSuccessors(BlockId block);
  // Puts a new plain block on an edge.
  BlockId SplitEdge(BlockId from, size_t succ);
  // Gives the ending and successors of `from` to `to`, which has none, and leaves `from` with none.
  void MoveEnding(BlockId from, BlockId to);
};

}  // namespace goral::ssa
