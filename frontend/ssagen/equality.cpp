#include "frontend/ssagen/equality.h"

#include <bit>

#include "frontend/ssagen/arithmetic.h"
#include "frontend/ssagen/conversions.h"
#include "frontend/ssagen/interfaces.h"
#include "frontend/ssagen/slices.h"

namespace goral::ssagen {
namespace {

// Up to this many words, or twice as many single bytes, are compared without a call.
constexpr int64_t kMostInlineWords = 4;

int64_t WidestLoad(const Emitter& e, int64_t align) {
  return e.context.target.unaligned ? e.word_size() : std::min<int64_t>(align, e.word_size());
}

bool IsComparedInLine(const Emitter& e, int64_t size, int64_t align) {
  return size <= kMostInlineWords * std::max<int64_t>(WidestLoad(e, align), 2);
}

// Covers `size` bytes with few loads; the last may overlap the one before.
void ForEachChunk(const Emitter& e, int64_t size, int64_t align,
                  FunctionRef<void(Ty, int64_t offset)> visit) {
  auto width =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::min(size, WidestLoad(e, align)))));
  for (int64_t at = 0; at < size; at += width) visit(ssa::IntegerOfSize(width), std::min(at, size - width));
}

// Words that are pointers in the layout are read as such.
void ContinueIfSameBytes(Emitter& e, ValueId x, ValueId y, ValueId size, BlockId unequal,
                         const ssa::Layout& layout = {}) {
  std::optional<int64_t> known = e.KnownInteger(size);
  if (!known || !IsComparedInLine(e, *known, layout.align)) {
    return e.ContinueIf(e.Runtime(Helper::memequal, {x, y, size})[0], unequal);
  }
  ForEachChunk(e, *known, layout.align, [&](Ty ty, int64_t offset) {
    bool is_pointer = layout.HasPointerIn(offset, ssa::SizeOf(ty, 0), e.word_size());
    auto load = [&](ValueId address) {
      return is_pointer ? e.Load(Ty::kPtr, address, offset)
                        : e.Noting(ssa::kAsDeclared, e.Load(ty, address, offset));
    };
    ValueId left = load(x);
    e.ContinueIf(e.Equal(left, load(y)), unequal);
  });
}

std::optional<std::string_view> KnownText(const Emitter& e, const Operand& string) {
  std::optional<int64_t> length = e.KnownInteger(string[1]);
  if (length == 0) return "";
  const ssa::Value& base = e.func()[string[0]];
  if (!length || base.op != Op::Addr || !base.symbol().text().starts_with(kBytesPrefix)) return std::nullopt;
  return base.symbol().text().substr(kBytesPrefix.size(), *length);
}

void ContinueIfSameString(Emitter& e, const Operand& x, const Operand& y, BlockId unequal) {
  e.ContinueIf(e.Equal(x[1], y[1]), unequal);
  if (x[0] == y[0]) return;  // Generic code tests for NaN in this way.
  if (auto text = KnownText(e, y)) return ContinueIfBytesAre(e, x[0], *text, unequal);
  if (auto text = KnownText(e, x)) return ContinueIfBytesAre(e, y[0], *text, unequal);
  ContinueIfSameBytes(e, x[0], y[0], x[1], unequal);
}

void ContinueIfSameInterface(Emitter& e, const Operand& x, const Operand& y, BlockId unequal) {
  ValueId type = DynamicType(e, x);
  e.ContinueIf(e.Equal(type, DynamicType(e, y)), unequal);
  e.ContinueIf(e.Runtime(Helper::efaceeq, {type, x[1], y[1]})[0], unequal);
}

void ContinueIfSameFields(Emitter& e, const Place& x, const Place& y, BlockId unequal);

// With `expand`, even a large value is taken apart instead of being handed to its type's function.
void ContinueIfEqual(Emitter& e, const Place& x, const Place& y, BlockId unequal, bool expand = false) {
  const TypeInfo& type = *x.type;
  if (type.size == 0) return;
  if (type.in_memory && type.plain_memory) {
    return ContinueIfSameBytes(e, x.address(), y.address(), e.Word(type.size), unequal,
                               ssa::LayoutOf(e.LayoutOf(type)));
  }
  if (type.in_memory && !expand) {
    const ValueId args[] = {x.address(), y.address()};
    const Ty result[] = {Ty::kI8};
    return e.ContinueIf(e.CallScalars(e.context.EqualSymbol(type), args, result, Pointers::kBorrowed)[0],
                        unequal);
  }
  if (type.kind == Kind::kStruct) return ContinueIfSameFields(e, x, y, unequal);
  if (type.kind == Kind::kArray) {
    auto compare = [&](ValueId index) {
      Place left = e.ArrayElement(x, index);
      ContinueIfEqual(e, left, e.ArrayElement(y, index), unequal);
    };
    return type.underlying->length == 1 ? compare(e.Word(0))
                                        : e.Repeat(e.Word(type.underlying->length), compare);
  }
  Operand left = e.Get(x);
  Operand right = e.Get(y);
  if (type.kind == Kind::kString) return ContinueIfSameString(e, left, right, unequal);
  if (type.kind == Kind::kInterface) return ContinueIfSameInterface(e, left, right, unequal);
  for (size_t part = 0; part < left.parts.size(); ++part)
    e.ContinueIf(e.Equal(left[part], right[part]), unequal);
}

// The bytes of strings wait until all cheaper tests have passed, but for those that might panic.
void ContinueIfSameFields(Emitter& e, const Place& x, const Place& y, BlockId unequal) {
  std::vector<std::pair<Place, Place>> strings;
  auto compare_strings = [&] {
    for (auto& [left, right] : std::exchange(strings, {})) ContinueIfEqual(e, left, right, unequal);
  };
  for (size_t field = 0; field < x.type->underlying->fields.size(); ++field) {
    if (IsBlank(x.type->underlying->fields[field].name)) continue;
    Place left = e.Field(x, field);
    Place right = e.Field(y, field);
    if (left.type->kind == Kind::kString) {
      ValueId length = e.Get(left)[1];
      e.ContinueIf(e.Equal(length, e.Get(right)[1]), unequal);
      strings.emplace_back(left, right);
      continue;
    }
    if (!left.type->plain_memory && !IsNumber(*left.type)) compare_strings();
    ContinueIfEqual(e, left, right, unequal);
  }
  compare_strings();
}

// Whether the test goes on to its end.
ValueId Passes(Emitter& e, FunctionRef<void(BlockId failed)> test) {
  ssa::VariableId result = e.NewVariable(Ty::kI8);
  BlockId failed = e.NewBlock();
  BlockId done = e.NewBlock();
  test(failed);
  e.Assign(result, e.Bool(true));
  e.Jump(done);
  e.Start(failed);
  e.Assign(result, e.Bool(false));
  e.Jump(done);
  e.Start(done);
  return e.Read(result);
}

// The same for all types that are compared and hashed alike.
std::string ShapeName(const TypeInfo& type) {
  if (type.plain_memory) return "memory" + std::to_string(type.size);
  if (type.kind == Kind::kInterface) return IsEmptyInterface(type) ? "any" : "interface";
  return LinkString(type.kind == Kind::kStruct ? type.type : type.underlying);
}

// The runtime's function for the type, if it has one.
std::optional<Helper> BasicHasher(const TypeInfo& type) {
  if (type.plain_memory && type.size == 4) return Helper::memhash32;
  if (type.plain_memory && type.size == 8) return Helper::memhash64;
  switch (type.kind) {
    case Kind::kString: return Helper::strhash;
    case Kind::kFloat32: return Helper::f32hash;
    case Kind::kFloat64: return Helper::f64hash;
    case Kind::kInterface: return IsEmptyInterface(type) ? Helper::nilinterhash : Helper::interhash;
    default: return std::nullopt;
  }
}

ValueId HashParts(Emitter& e, const TypeInfo& type, ValueId address, ValueId seed) {
  if (type.plain_memory) return e.Runtime(Helper::memhash, {address, seed, e.Word(type.size)})[0];
  ssa::VariableId hash = e.NewVariable(e.word());
  e.Assign(hash, seed);
  auto mix = [&](const TypeInfo& part, ValueId at) {
    const ValueId args[] = {at, e.Read(hash)};
    const Ty result[] = {e.word()};
    e.Assign(hash, e.CallScalars(e.context.HashSymbol(part), args, result, Pointers::kAnalyzed)[0]);
  };
  if (type.kind == Kind::kArray) {
    const TypeInfo& elem = ElemOf(e, type);
    e.Repeat(e.Word(type.underlying->length),
             [&](ValueId index) { mix(elem, e.Element(address, index, elem.size)); });
  } else if (IsComplex(type)) {
    const TypeInfo& half = e.Info(type.kind == Kind::kComplex64 ? Kind::kFloat32 : Kind::kFloat64);
    for (Leaf leaf : type.leaves) mix(half, e.Offset(address, leaf.offset));
  } else {
    for (size_t index = 0; index < type.underlying->fields.size(); ++index) {
      if (IsBlank(type.underlying->fields[index].name)) continue;
      Place field = e.Field(Place::At(type, address), index);
      mix(*field.type, field.address());
    }
  }
  return e.Read(hash);
}

// Declares a function of a pointer and one more scalar.
Name DeclareHelper(Context& context, const std::string& name, Kind second, Kind result,
                   const std::function<ValueId(Emitter&, ValueId, ValueId)>& body) {
  return context.DeclareFunction(name, [&]() -> Recipe {
    return [&context, name, second, result, body] {
      Emitter e(context, {name, name});
      const TypeInfo* params[] = {&e.Info(Kind::kUnsafePointer), &e.Info(second)};
      const TypeInfo* results[] = {&e.Info(result)};
      Operands args = e.Begin(params, results);
      const Operand value[] = {{results[0], {body(e, args[0][0], args[1][0])}}};
      e.Return(value);
      return e.Done();
    };
  });
}

}  // namespace

void ContinueIfBytesAre(Emitter& e, ValueId address, std::string_view text, BlockId otherwise) {
  if (!IsComparedInLine(e, std::ssize(text), 1)) {
    Operand known = e.String(text);
    return ContinueIfSameBytes(e, address, known[0], known[1], otherwise);
  }
  ForEachChunk(e, std::ssize(text), 1, [&](Ty ty, int64_t offset) {
    int width = ssa::SizeOf(ty, 0);
    uint64_t bits = 0;
    for (int byte = 0; byte < width; ++byte) {
      bits = bits << 8 |
             static_cast<uint8_t>(text[offset + (e.context.target.big_endian ? byte : width - 1 - byte)]);
    }
    ValueId chunk = e.Noting(ssa::kAsDeclared, e.Load(ty, address, offset));
    e.ContinueIf(e.Equal(chunk, e.Const(ty, static_cast<int64_t>(bits))), otherwise);
  });
}

ValueId AreEqual(Emitter& e, const Operand& x, const Operand& y) {
  bool x_is_interface = x.type->kind == Kind::kInterface;
  if (x_is_interface != (y.type->kind == Kind::kInterface)) {
    const Operand& interface = x_is_interface ? x : y;
    const Operand& concrete = x_is_interface ? y : x;
    return Passes(e, [&](BlockId unequal) {
      Operand held = AssertOrJump(e, interface, DynamicType(e, interface), *concrete.type, unequal);
      ContinueIfEqual(e, Place::Of(held), Place::Of(concrete), unequal);
    });
  }
  if (x.parts.size() == 1 && x.type->kind != Kind::kStruct && x.type->kind != Kind::kArray)
    return e.Equal(x[0], y[0]);
  if (x.type->kind == Kind::kString && (e.KnownInteger(x[1]) == 0 || e.KnownInteger(y[1]) == 0)) {
    return e.Equal(x[1], y[1]);
  }
  return Passes(e, [&](BlockId unequal) { ContinueIfEqual(e, Place::Of(x), Place::Of(y), unequal); });
}

Name Context::EqualSymbol(const TypeInfo& type) {
  ssa::Layout bytes{type.size, target.unaligned ? 1 : static_cast<int32_t>(type.align)};
  std::string name = "type:.eq." + ShapeName(type);
  if (type.plain_memory && bytes.align > 1) name += "." + std::to_string(bytes.align);
  return DeclareHelper(*this, name, Kind::kUnsafePointer, Kind::kBool,
                       [&type, bytes](Emitter& e, ValueId x, ValueId y) {
                         return Passes(e, [&](BlockId unequal) {
                           if (type.plain_memory)
                             return ContinueIfSameBytes(e, x, y, e.Word(type.size), unequal, bytes);
                           ContinueIfEqual(e, Place::At(type, x), Place::At(type, y), unequal, true);
                         });
                       });
}

Name Context::HashSymbol(const TypeInfo& type) {
  if (std::optional<Helper> basic = BasicHasher(type)) return RuntimeSymbol(*basic);
  return DeclareHelper(
      *this, "type:.hash." + ShapeName(type), Kind::kUintptr, Kind::kUintptr,
      [&type](Emitter& e, ValueId address, ValueId seed) { return HashParts(e, type, address, seed); });
}

}  // namespace goral::ssagen
