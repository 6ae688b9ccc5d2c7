// Sizes, alignments and field offsets.
#include <algorithm>

#include "frontend/types/object.h"
#include "frontend/types/type.h"
#include "support/permanent.h"

namespace goral::types {
namespace {

int64_t SaturatingAdd(int64_t a, int64_t b) { return a > Sizes::kTooLarge - b ? Sizes::kTooLarge : a + b; }

int64_t AlignUp(int64_t offset, int64_t align) { return SaturatingAdd(offset, -offset & (align - 1)); }

// The library marks the structs that need 64-bit alignment on every target with a field of this type.
bool IsAlign64(const TypeName& name) {
  return name.name.text() == "align64" && (name.package->path.text() == "sync/atomic" ||
                                           name.package->path.text() == "internal/runtime/atomic");
}

}  // namespace

const Layout& Sizes::LayoutOf(const Type* type) const {
  std::atomic<const Layout*>& cached = type->layouts[word_size_ / 8];
  const Layout* layout = cached.load(std::memory_order_acquire);
  if (!layout) {
    layout = NewPermanent<Layout>(Compute(type));
    cached.store(layout, std::memory_order_release);
  }
  return *layout;
}

Layout Sizes::Sequence(TypeList members) const {
  Layout layout;
  std::vector<int64_t> offsets;
  offsets.reserve(members.size());
  for (const Type* member : members) {
    const Layout& part = LayoutOf(member);
    offsets.push_back(AlignUp(layout.size, part.align));
    layout.size = SaturatingAdd(offsets.back(), part.size);
    layout.align = std::max(layout.align, part.align);
  }
  // The address of a last, empty field must not point at the next object.
  if (layout.size > 0 && layout.size == offsets.back()) layout.size = SaturatingAdd(layout.size, 1);
  layout.size = AlignUp(layout.size, layout.align);
  layout.offsets = CopyPermanent(offsets);
  return layout;
}

Layout Sizes::Compute(const Type* type) const {
  int64_t word = word_size_;
  switch (type->kind) {
    case Kind::kBool:
    case Kind::kInt8:
    case Kind::kUint8: return {1, 1};
    case Kind::kInt16:
    case Kind::kUint16: return {2, 2};
    case Kind::kInt32:
    case Kind::kUint32:
    case Kind::kFloat32: return {4, 4};
    case Kind::kInt64:
    case Kind::kUint64:
    case Kind::kFloat64: return {8, word};
    case Kind::kComplex64: return {8, 4};
    case Kind::kComplex128: return {16, word};
    case Kind::kString:
    case Kind::kInterface: return {2 * word, word};
    case Kind::kSlice: return {3 * word, word};
    case Kind::kNamed: return IsAlign64(*type->decl) ? Layout{0, 8} : LayoutOf(Underlying(type));
    case Kind::kTuple: return Sequence(type->results);
    case Kind::kArray: {
      const Layout& element = LayoutOf(type->elem);
      int64_t size = 0;
      return {__builtin_mul_overflow(element.size, type->length, &size) ? kTooLarge : size, element.align};
    }
    case Kind::kStruct: {
      std::vector<const Type*> members;
      members.reserve(type->fields.size());
      for (const Field& field : type->fields) members.push_back(field.type);
      return Sequence(members);
    }
    default: return {word, word};
  }
}

}  // namespace goral::types
