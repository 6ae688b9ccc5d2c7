#include "frontend/ssagen/type_info.h"

#include <fmt/core.h>

#include <bit>
#include <memory>

#include "frontend/types/object.h"
#include "support/check.h"
#include "support/limit.h"

namespace goral::ssagen {
namespace {

using ssa::Ty;

// Copying more scalars than this one by one would cost more code than it saves time.
constexpr size_t kMaxSplitLeaves = 8;
// No target has more argument registers.
constexpr size_t kMaxRegisterLeaves = 32;

// The type V of package internal/vector, where the target has vectors.
bool IsVector(const Type& structure) {
  if (structure.fields.size() != 1) return false;
  const types::Field& field = structure.fields[0];
  return field.name.text() == "v128" && field.package->path.text() == "internal/vector";
}

bool IsOfLibrary(const Type& type) {
  return type.kind == Kind::kNamed && type.decl->package != nullptr && type.decl->package->in_goroot;
}

bool IsHeader(const Type& type) {
  if (!IsOfLibrary(type) || type.decl->package->path.text() != "reflect") return false;
  return type.decl->name.text() == "SliceHeader" || type.decl->name.text() == "StringHeader";
}

}  // namespace

const TypeInfo& TypeInfos::operator()(const Type* type) const {
  void* first = type->user_data.load(std::memory_order_acquire);
  for (const auto* known = static_cast<const TypeInfo*>(first); known != nullptr; known = known->next) {
    if (known->word_size == sizes_.word_size()) return *known;
  }
  GORAL_CHECK(!type->has_type_params && !types::IsUntyped(type));
  const Type* underlying = types::Underlying(type);
  std::unique_ptr<TypeInfo> info(new TypeInfo{type, underlying, underlying->kind, sizes_.word_size(),
                                              sizes_.Sizeof(type), sizes_.Alignof(type)});
  // The checker has seen to these, but for the types that only an instance has.
  if (info->size >= sizes_.AddressSpace())
    PastLimit(fmt::format("type {} larger than address space", types::TypeString(type)));
  if (info->kind == Kind::kChan && sizes_.Sizeof(underlying->elem) >= types::kMaxChannelElement)
    PastLimit(fmt::format("channel element type too large (>64kB) in {}", types::TypeString(type)));
  if (info->kind == Kind::kArray) {
    DescribeArray(*info);
  } else if (info->kind == Kind::kStruct && IsVector(*underlying)) {
    info->leaves = {{Ty::kV128, 0}};
    info->plain_memory = true;
  } else if (info->kind == Kind::kStruct) {
    DescribeStruct(*info);
  } else {
    DescribeScalars(*info);
  }
  info->is_header = IsHeader(*type);
  if (IsOfLibrary(*type) && !info->is_header) info->may_hold_address = false;
  for (Leaf& leaf : info->leaves) leaf.may_be_address &= info->may_hold_address;
  info->next = static_cast<const TypeInfo*>(first);
  return type->user_data.compare_exchange_strong(first, info.get()) ? *info.release() : (*this)(type);
}

void TypeInfos::DescribeScalars(TypeInfo& info) const {
  int32_t word = info.word_size;
  Ty integer = ssa::IntegerOfSize(word);
  switch (info.kind) {
    case Kind::kFloat32: info.leaves = {{Ty::kF32, 0}}; break;
    case Kind::kFloat64: info.leaves = {{Ty::kF64, 0}}; break;
    case Kind::kComplex64: info.leaves = {{Ty::kF32, 0}, {Ty::kF32, 4}}; break;
    case Kind::kComplex128: info.leaves = {{Ty::kF64, 0}, {Ty::kF64, 8}}; break;
    case Kind::kString: info.leaves = {{Ty::kPtr, 0}, {integer, word, true}}; break;
    case Kind::kSlice: info.leaves = {{Ty::kPtr, 0}, {integer, word, true}, {integer, 2 * word, true}}; break;
    case Kind::kInterface: info.leaves = {{Ty::kPtr, 0}, {Ty::kPtr, word}}; break;
    case Kind::kFunc:
    case Kind::kMap: info.leaves = {{Ty::kPtr, 0}}; break;
    default:
      info.leaves = {{info.kind <= Kind::kUintptr ? ssa::IntegerOfSize(info.size) : Ty::kPtr, 0}};
      info.plain_memory = true;
      info.may_hold_address = info.leaves[0].may_be_address = info.kind == Kind::kUintptr;
  }
  info.has_pointers = info.leaves[0].ty == Ty::kPtr;
  if (info.has_pointers) info.pointer_bytes = info.kind == Kind::kInterface ? 2 * word : word;
  info.comparable = types::Comparable(info.underlying);
  info.fits_registers = true;
}

void TypeInfos::DescribeArray(TypeInfo& info) const {
  const TypeInfo& elem = (*this)(info.underlying->elem);
  int64_t length = info.underlying->length;
  info.has_pointers = length > 0 && elem.has_pointers;
  if (info.has_pointers) info.pointer_bytes = info.size - elem.size + elem.pointer_bytes;
  info.may_hold_address = elem.may_hold_address;
  info.comparable = elem.comparable;
  info.plain_memory = elem.plain_memory || (length == 0 && elem.comparable);
  info.in_memory = info.size > 0 && (length > 1 || elem.in_memory);
  info.fits_registers = length == 0 || (length == 1 && elem.fits_registers);
  if (length == 1) info.leaves = elem.leaves;
}

void TypeInfos::DescribeStruct(TypeInfo& info) const {
  info.fits_registers = true;
  info.plain_memory = true;
  int64_t covered = 0;
  for (size_t index = 0; index < info.underlying->fields.size(); ++index) {
    const types::Field& declared = info.underlying->fields[index];
    const TypeInfo& field = (*this)(declared.type);
    info.has_pointers |= field.has_pointers;
    if (field.has_pointers) info.pointer_bytes = OffsetOf(info, index) + field.pointer_bytes;
    info.may_hold_address |= field.may_hold_address;
    info.comparable &= field.comparable;
    info.in_memory |= field.in_memory;
    info.fits_registers &= field.fits_registers;
    info.plain_memory &= field.plain_memory && !IsBlank(declared.name);
    covered += field.size;
    if (info.leaves.size() > kMaxRegisterLeaves) continue;
    for (Leaf leaf : field.leaves) {
      leaf.offset = static_cast<int32_t>(OffsetOf(info, index) + leaf.offset);
      info.leaves.push_back(leaf);
    }
  }
  info.plain_memory &= covered == info.size;
  info.in_memory |= info.leaves.size() > kMaxSplitLeaves;
  info.fits_registers &= info.leaves.size() <= kMaxRegisterLeaves;
}

size_t TypeInfos::FirstLeafOf(const TypeInfo& structure, size_t field) const {
  size_t first = 0;
  for (const types::Field& before : structure.underlying->fields.first(field)) {
    first += (*this)(before.type).leaves.size();
  }
  return first;
}

void TypeInfos::MarkPointers(const TypeInfo& info, int64_t offset, std::vector<bool>& words) const {
  if (!info.has_pointers) return;
  if (info.kind == Kind::kArray) {
    const TypeInfo& elem = (*this)(info.underlying->elem);
    for (int64_t at = 0; at < info.size; at += elem.size) MarkPointers(elem, offset + at, words);
  } else if (info.kind == Kind::kStruct) {
    for (size_t index = 0; index < info.underlying->fields.size(); ++index) {
      MarkPointers((*this)(info.underlying->fields[index].type), offset + OffsetOf(info, index), words);
    }
  } else {
    // An interface's first word points to something that is never freed.
    words.resize(offset / info.word_size + (info.kind == Kind::kInterface ? 1 : 0));
    words.push_back(true);
  }
}

int64_t ConstantBits(const TypeInfo& type, size_t leaf, const types::Constant& value) {
  if (type.kind == Kind::kBool) return value.AsBool() ? 1 : 0;
  Ty ty = type.leaves[leaf].ty;
  if (!ssa::IsFloat(ty)) return value.ToInt().AsInt64();
  // Adding zero turns the -0 that a tiny negative number rounds to into +0: constants have no other.
  types::Constant part = leaf == 0 ? value.Real() : value.Imag();
  if (ty == Ty::kF32) return std::bit_cast<uint32_t>(part.AsFloat32() + 0.0F);
  return std::bit_cast<int64_t>(part.AsFloat64() + 0.0);
}

ssa::LayoutId TypeInfos::LayoutOf(const TypeInfo& info) const {
  if (info.layout.load() == ssa::LayoutId{}) {
    if (info.pointer_bytes > int64_t{8} << 30) {
      PastLimit(fmt::format("a value of type {} holds pointers and is larger than 8 GiB; use a slice",
                            types::TypeString(info.type)));
    }
    ssa::Layout layout{info.size, static_cast<int32_t>(info.align)};
    MarkPointers(info, 0, layout.pointers);
    info.layout = ssa::InternLayout(layout);
  }
  return info.layout;
}

}  // namespace goral::ssagen
