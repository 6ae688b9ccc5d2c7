// Writes one function in terms of Go values: how they are held, read, written, received and returned.
#pragma once

#include <unordered_map>

#include "frontend/ssagen/context.h"
#include "middle/ssa/builder.h"

namespace goral::ssagen {

using ssa::Args;
using ssa::BlockId;
using ssa::Family;
using ssa::Op;
using ssa::Ty;
using ssa::ValueId;

// What may become of the bytes of a value in memory.
enum class Hold : uint8_t {
  kVolatile,  // Any store or call may change them.
  kStable,    // Nothing changes them.
  kOwned,     // They are a temporary that nothing else knows of.
};

// A Go value: its leaves or, if its type is in_memory, its address.
struct Operand {
  const TypeInfo* type = nullptr;
  Args parts;
  Hold hold = Hold::kStable;

  ValueId operator[](size_t index) const { return parts[index]; }
};
using Operands = std::vector<Operand>;

// Where a Go value is, before it is read.
struct Place {
  enum class Form : uint8_t { kLeaves, kVariables, kMemory };

  static Place At(const TypeInfo& type, ValueId address, Hold hold = Hold::kVolatile) {
    return {Form::kMemory, &type, {address}, hold};
  }
  static Place Of(const Operand& value) {
    return {value.type->in_memory ? Form::kMemory : Form::kLeaves, value.type, value.parts, value.hold};
  }
  ValueId address() const { return parts[0]; }

  Form form = Form::kLeaves;
  const TypeInfo* type = nullptr;
  Args parts;
  Hold hold = Hold::kVolatile;
  ssa::VariableId first{};   // kVariables: one for each leaf, numbered in a row.
  bool in_variable = false;  // kMemory: it is a package variable, or a field of one.
  bool in_header = false;    // kMemory: it is a field of one of reflect's headers.
};

using TypeInfoList = SmallVector<const TypeInfo*, 8>;

// The layout of several values in a row, as in a closure.
struct RecordLayout {
  ssa::LayoutId layout;
  std::vector<int64_t> offsets;
};

// How a call to the runtime treats its pointer arguments.
enum class Pointers : uint8_t { kAnalyzed, kBorrowed };

// convention.cpp. Where the parts lie in a call by Go's convention, or by that of its assembly.
ssa::Signature SignatureOf(const Context& context, std::span<const TypeInfo* const> params,
                           std::span<const TypeInfo* const> results, ssa::Convention convention);

class Emitter : public ssa::Builder {
 public:
  // Without a position the function is a wrapper.
  Emitter(Context& context, const FuncName& name, Pos pos = Pos::kNone);

  // Receives the parameters. If `recovery` is given, it is set to the block where a recovered panic lands.
  Operands Begin(std::span<const TypeInfo* const> params, std::span<const TypeInfo* const> results,
                 BlockId* recovery = nullptr, ssa::Convention convention = ssa::Convention::kGo);
  ValueId ClosureArg();
  void SetClosureResult(ValueId closure);
  void Return(std::span<const Operand> results);
  Definition Done();

  void SetPos(Pos pos);
  Pos pos() const { return pos_; }
  const TypeInfo& Info(const Type* type) const { return context.info(type); }
  const TypeInfo& Info(Kind basic) const { return context.info(basic); }
  TypeInfoList Infos(TypeList types) const;
  ssa::LayoutId LayoutOf(const TypeInfo& type) const { return context.info.LayoutOf(type); }
  RecordLayout LayOut(std::span<const TypeInfo* const> fields) const;
  ValueId TypeAddr(const TypeInfo& type) { return Addr(context.TypeSymbol(type.type)); }
  ValueId RuntimeAddr(Helper variable) { return Addr(context.RuntimeSymbol(variable)); }
  std::optional<int64_t> KnownInteger(ValueId value) const;

  Operand Zero(const TypeInfo& type);
  Operand Constant(const TypeInfo& type, const types::Constant& value);
  Operand String(std::string_view text);
  Operand Int(ValueId value) const { return {&Info(Kind::kInt), {value}}; }
  Operand Boolean(ValueId value) const { return {&Info(Kind::kBool), {value}}; }

  // Storage whose contents are undefined, and whose address must not outlive the statement's block.
  ValueId Temporary(ssa::LayoutId layout);
  ValueId Temporary(const TypeInfo& type) { return Temporary(LayoutOf(type)); }
  ValueId PinnedSlot(const TypeInfo& type);
  // Zeroed storage that lasts as long as it is needed.
  ValueId New(ssa::LayoutId layout, int flags = 0);
  ValueId New(const TypeInfo& type, int flags = 0) { return New(LayoutOf(type), flags); }
  // An assignable place without an address, not yet written.
  Place NewStorage(const TypeInfo& type);

  // ssa::kMayBeAddress, or no note, for a conversion or an access of this type.
  int AddressNote(const TypeInfo& type) const {
    return follows_addresses && type.may_hold_address ? ssa::kMayBeAddress : 0;
  }
  // For a conversion to or from unsafe.Pointer. Numbers that are written through the result may be the pieces
  // of a pointer, unless it came from a pointer to numbers.
  void NoteView(ValueId pointer, const TypeInfo& from, const TypeInfo& to);
  // ssa::kMayBeAddress, or no note, for a write of numbers.
  int ViewNote(ValueId address) const;
  Operand Get(const Place& place);
  Operand Get(const TypeInfo& type, ValueId address) { return Get(Place::At(type, address)); }
  void Set(const Place& place, const Operand& value);
  void Set(ValueId address, const Operand& value) { Set(Place::At(*value.type, address), value); }
  void Clear(const Place& place);
  Operand Stabilize(const Operand& value);
  // The address of the value or of a copy, to be read at once.
  ValueId AddressOf(const Operand& value);
  Place Deref(const Operand& pointer);
  Place Field(const Place& structure, size_t field);
  // The index must be in range.
  Place ArrayElement(const Place& array, ValueId index);

  // Tells escape analysis that what the pointer reaches in this many steps goes to the heap.
  void Escape(ValueId pointer, int derefs);
  void Escape(const Operand& value);

  // Tells the race detector of an access to so many elements. Get, Set and Clear do so by themselves.
  void Watch(ssa::WatchKind kind, ValueId address, ValueId count, int64_t element_size);

  // A call in Go's convention, or that of its assembly. The callee is `symbol` or, if that is only a key or
  // empty, `code`.
  Operands Call(Name symbol, ValueId code, std::span<const Operand> args, TypeList results,
                ValueId closure = ValueId::kNone, Pointers pointers = Pointers::kAnalyzed,
                ssa::Convention convention = ssa::Convention::kGo);
  // A call whose parameters and results are scalars.
  Args CallScalars(Name symbol, std::span<const ValueId> args, std::span<const Ty> results,
                   Pointers pointers);
  Args Runtime(Helper helper, std::span<const ValueId> args);
  Args Runtime(Helper helper, List args) { return Runtime(helper, std::span(args.begin(), args.size())); }
  // Calls a helper that never returns.
  void Panic(Helper helper, List args = {});
  void Check(ValueId ok, Helper panic);
  // Emits a call or system call, and gives one value for each result that is not a block.
  Args EmitCall(Op op, Name symbol, ssa::Signature signature, Args args);
  ssa::Signature ScalarSignature(std::span<const ValueId> args, std::span<const Ty> results) const;

  Context& context;
  bool checks_bounds = true;
  bool watches = false;                   // Accesses are checked for races.
  bool logs_entry = false;                // As in Definition.
  bool follows_addresses = false;         // Whether a uintptr may stand for a pointer beyond one expression.
  std::vector<Pos>* positions = nullptr;  // If set, it gets one for each LocId.

 private:
  Emitter(Context& context, std::unique_ptr<ssa::Func> func);
  void NotePosition(Pos pos);
  ValueId LoadLeaf(const Place& place, Leaf leaf);
  void WatchPlace(ssa::WatchKind kind, const Place& place);
  void StoreLeaf(ValueId address, Leaf leaf, ValueId value);
  void Flatten(const Operand& value, bool as_block, Args& parts);
  Operand Assemble(const TypeInfo& type, std::span<const ValueId> leaves);

  enum class View : uint8_t { kOfAnything, kOfNumbers, kNumbersOverAnything };

  std::unique_ptr<ssa::Func> owned_;
  std::unordered_map<ValueId, View> views_;  // By the pointer from which an address is derived.
  bool sees_anything_as_numbers_ = false;
  Pos pos_ = Pos::kNone;
  ValueId closure_arg_ = ValueId::kNone;
  std::optional<ssa::VariableId> closure_result_;
  std::vector<ssa::SlotId> result_slots_;
};

}  // namespace goral::ssagen
