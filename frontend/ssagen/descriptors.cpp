// Writes type descriptors and itabs, in the layouts of GOROOT's internal/abi.
#include <algorithm>

#include "frontend/ssagen/context.h"
#include "frontend/ssagen/maps.h"
#include "support/varint.h"

namespace goral::ssagen {
namespace {

using ssa::RelocKind;

enum TypeFlags : uint8_t {
  kUncommon = 1,
  kNamed = 4,
  kRegularMemory = 8,
  kMaskOnDemand = 16,
  kDirectInterface = 32,
};
enum NameFlags : uint8_t { kExported = 1, kHasTag = 2, kHasPackage = 4, kEmbedded = 8 };
enum MapFlags : uint8_t { kNeedKeyUpdate = 1, kHashMightPanic = 2, kIndirectKey = 4, kIndirectElem = 8 };

// reflect reads the masks of types up to this size for itself.
constexpr int64_t kLargestMaskedType = 128 << 10;

// Appends fields to a symbol.
class Record {
 public:
  explicit Record(Context& context)
      : context_(context), data_(context.NewData(0, context.target.word_size)) {}

  uint64_t size() const { return data_->size; }
  ssa::Symbol& data() const { return *data_; }
  Definition Finish() { return {nullptr, std::move(data_)}; }

  void Integer(int width, uint64_t value) { data_->PutInteger(context_.target, size(), width, value); }
  void Word(uint64_t value) { Integer(context_.target.word_size, value); }
  void AlignToWord() { data_->size = AlignUp(static_cast<int64_t>(size()), context_.target.word_size); }
  // For these two, the empty name gives 0.
  void Pointer(Name symbol, int64_t addend = 0, bool weak = false) {
    if (symbol.empty()) return Word(0);
    data_->PutAddress(context_.target, size(), symbol, addend, RelocKind::kAddress, weak);
  }
  void Offset(Name symbol, bool weak = false) {
    if (symbol.empty()) return Integer(4, 0);
    data_->PutAddress(context_.target, size(), symbol, 0, RelocKind::kOffset, weak);
  }

 protected:
  Context& context_;

 private:
  std::unique_ptr<ssa::Symbol> data_;
};

void AppendCounted(std::string& bytes, std::string_view text) {
  size_t length = text.size();
  AppendVarint(bytes, length);
  bytes += text;
}

// A pointer counts as what it points to.
bool IsExportedType(const Type* type) {
  if (type->kind == Kind::kPointer) type = type->elem;
  return type->kind == Kind::kNamed && types::IsExported(type->decl->name);
}

// An abi.Name. `package` is given only where the name's context does not imply it.
Name NameSymbol(Context& context, std::string_view text, uint8_t flags = 0, Name tag = {},
                const types::Package* package = nullptr) {
  std::string bytes(1, static_cast<char>(flags | (tag.empty() ? 0 : kHasTag) | (package ? kHasPackage : 0)));
  AppendCounted(bytes, text);
  if (!tag.empty()) AppendCounted(bytes, tag.text());
  if (package == nullptr) return context.BytesSymbol(bytes);
  Name path = NameSymbol(context, package->path.text());
  return context.DeclareData("name:" + bytes + std::string(package->path.text()), [&]() -> Recipe {
    return [&context, bytes, path] {
      Record record(context);
      record.data().align = 1;
      record.data().bytes = bytes;
      record.data().size = bytes.size();
      record.Offset(path);
      return record.Finish();
    };
  });
}

Name PathSymbol(Context& context, const types::Package* package) {
  return package != nullptr ? NameSymbol(context, package->path.text()) : Name();
}

Name MemberName(Context& context, Name name, const types::Package* package, const types::Package* implied,
                uint8_t flags = 0, Name tag = {}) {
  return NameSymbol(context, name.text(), flags | (package == nullptr ? kExported : 0), tag,
                    package == implied ? nullptr : package);
}

// Padded to whole words, which is how the collector reads it.
Name MaskSymbol(Context& context, const ssa::Layout& layout) {
  if (!layout.HasPointers()) return {};
  std::string mask(AlignUp(static_cast<int64_t>(layout.pointers.size()), 64) / 8, '\0');
  for (size_t word = 0; word < layout.pointers.size(); ++word) {
    if (layout.pointers[word]) mask[word / 8] = static_cast<char>(mask[word / 8] | 1 << (word % 8));
  }
  return context.DeclareData("mask:" + mask, [&]() -> Recipe {
    return [&context, mask] {
      auto data = context.NewData(static_cast<int64_t>(mask.size()), 8);
      data->bytes = mask;
      return Definition{nullptr, std::move(data)};
    };
  });
}

// A word in which the runtime keeps the mask that it works out, should a value ever be allocated.
Name MaskSlotSymbol(Context& context, const Type* type) {
  return context.DeclareData("maskslot:" + LinkString(type), [&]() -> Recipe {
    return [&context] {
      auto data = context.NewData(context.target.word_size, context.target.word_size);
      data->section = ssa::Section::kData;
      return Definition{nullptr, std::move(data)};
    };
  });
}

struct Header {
  int64_t size = 0;
  int64_t pointer_bytes = 0;
  int64_t align = 1;
  uint32_t hash = 0;
  uint8_t flags = 0;
  Kind kind = Kind::kInvalid;
  Name equal;
  Name mask;
  Name string;
  Name pointer_type;
  bool pointer_type_is_weak = false;
};

void WriteHeader(Record& record, const Header& header) {
  record.Word(header.size);
  record.Word(header.pointer_bytes);
  record.Integer(4, header.hash);
  record.Integer(1, header.flags);
  record.Integer(1, header.align);
  record.Integer(1, header.align);
  record.Integer(1, static_cast<uint8_t>(header.kind));
  record.Pointer(header.equal);
  record.Pointer(header.mask);
  record.Offset(header.string);
  record.Offset(header.pointer_type, header.pointer_type_is_weak);
}

// Whether the type, or any part of it that a comparison looks at, is of one of these kinds.
bool Contains(const TypeInfos& infos, const Type* type, std::initializer_list<Kind> kinds) {
  if (infos(type).size == 0) return false;
  type = types::Underlying(type);
  if (type->kind == Kind::kArray) return Contains(infos, type->elem, kinds);
  return std::ranges::count(kinds, type->kind) > 0 ||
         std::ranges::any_of(type->fields,
                             [&](const types::Field& field) { return Contains(infos, field.type, kinds); });
}

class DescriptorWriter : Record {
 public:
  DescriptorWriter(Context& context, const Type* type)
      : Record(context), info_(context.info(type)), type_(type), shape_(info_.underlying) {
    if (info_.kind != Kind::kInterface) methods_ = types::MethodSet(type);
  }

  Definition Write() {
    bool uncommon = IsNamed() || !methods_.empty();
    WriteCommon(uncommon);
    uint64_t uncommon_size = uncommon ? 16 : 0;
    WriteKindFields(uncommon_size);
    uint64_t uncommon_at = size();
    if (uncommon) WriteUncommon();
    WriteLists();
    if (uncommon) data().PutInteger(context_.target, uncommon_at + 8, 4, size() - uncommon_at);
    for (const types::Member& method : methods_) WriteMethod(method);
    if (type_->kind >= Kind::kArray && type_->kind <= Kind::kStruct && type_->kind != Kind::kInterface &&
        type_->kind != Kind::kString) {
      data().typelink = Name(ReflectString(type_));
    }
    return Finish();
  }

 private:
  bool IsNamed() const {
    return type_->kind == Kind::kNamed || type_->kind <= Kind::kComplex128 || type_->kind == Kind::kString ||
           type_->kind == Kind::kUnsafePointer;
  }

  // The package that unexported method names belong to, unless they say otherwise.
  const types::Package* Home() const {
    if (type_->kind == Kind::kUnsafePointer) return types::Program::UnsafePackage();
    const Type* base = type_->kind == Kind::kPointer ? type_->elem : type_;
    return base->kind == Kind::kNamed ? base->decl->package : nullptr;
  }

  const types::Package* FieldsHome() const {
    auto hidden =
        std::ranges::find_if(shape_->fields, [](const types::Field& field) { return field.package; });
    return hidden != shape_->fields.end() ? hidden->package : nullptr;
  }

  void TypePointer(const Type* type) { Pointer(context_.TypeSymbol(type)); }

  void WriteCommon(bool uncommon) {
    Header header{info_.size, info_.pointer_bytes, info_.align, TypeHash(type_), 0, info_.kind};
    header.flags = (uncommon ? kUncommon : 0) | (IsNamed() ? kNamed : 0) |
                   (info_.plain_memory ? kRegularMemory : 0) | (info_.IsDirect() ? kDirectInterface : 0);
    if (info_.comparable) header.equal = context_.FuncValueSymbol(context_.EqualSymbol(info_));
    header.string = NameSymbol(context_, ReflectString(type_), IsExportedType(type_) ? kExported : 0);
    if (type_->kind != Kind::kPointer) {
      // reflect can make the pointer type for itself, unless that has methods.
      const Type* pointer = types::PointerTo(type_);
      header.pointer_type = context_.TypeSymbol(pointer);
      header.pointer_type_is_weak = methods_.empty() && types::MethodSet(pointer).empty();
    }
    // Types such as [1 << 30]*T are mostly only pointed to.
    if (info_.pointer_bytes > kLargestMaskedType) {
      header.flags |= kMaskOnDemand;
      header.mask = MaskSlotSymbol(context_, type_);
    } else {
      header.mask = MaskSymbol(context_, ssa::LayoutOf(context_.info.LayoutOf(info_)));
    }
    WriteHeader(*this, header);
  }

  // A slice of what WriteLists puts after the uncommon part.
  void ListHeader(size_t count, uint64_t uncommon_size) {
    Pointer(context_.TypeSymbol(type_), static_cast<int64_t>(size() + 3 * info_.word_size + uncommon_size));
    Word(count);
    Word(count);
  }

  void WriteKindFields(uint64_t uncommon_size) {
    switch (info_.kind) {
      case Kind::kArray:
        TypePointer(shape_->elem);
        TypePointer(types::SliceOf(shape_->elem));
        return Word(shape_->length);
      case Kind::kChan: TypePointer(shape_->elem); return Word(static_cast<uint64_t>(shape_->dir));
      case Kind::kPointer:
      case Kind::kSlice: return TypePointer(shape_->elem);
      case Kind::kMap: return WriteMapFields();
      case Kind::kFunc:
        Integer(2, shape_->params.size());
        Integer(2, shape_->results.size() | (shape_->variadic ? 0x8000 : 0));
        return AlignToWord();
      case Kind::kStruct:
        Pointer(PathSymbol(context_, FieldsHome()));
        return ListHeader(shape_->fields.size(), uncommon_size);
      case Kind::kInterface:
        Pointer(PathSymbol(context_, Home()));
        return ListHeader(shape_->methods.size(), uncommon_size);
      default: return;
    }
  }

  void WriteMapFields() {
    auto [slot, group] = MapStorageOf(context_, shape_);
    uint32_t flags = 0;
    if (context_.info(shape_->key).size > context_.facts.largest_inline_key) flags |= kIndirectKey;
    if (context_.info(shape_->elem).size > context_.facts.largest_inline_element) flags |= kIndirectElem;
    // Equal keys may differ: +0 and -0, or strings of which one keeps a larger array alive.
    if (Contains(context_.info, shape_->key,
                 {Kind::kFloat32, Kind::kFloat64, Kind::kComplex64, Kind::kComplex128, Kind::kInterface,
                  Kind::kString})) {
      flags |= kNeedKeyUpdate;
    }
    if (Contains(context_.info, shape_->key, {Kind::kInterface})) flags |= kHashMightPanic;
    TypePointer(shape_->key);
    TypePointer(shape_->elem);
    Pointer(context_.LayoutSymbol(group));
    Pointer(context_.FuncValueSymbol(context_.HashSymbol(context_.info(shape_->key))));
    Word(group.size);
    Word(slot.size);
    Word(context_.info.OffsetOf(slot, 1));
    Integer(4, flags);
    AlignToWord();
  }

  // Leaves the offset of the methods to be filled in.
  void WriteUncommon() {
    Offset(PathSymbol(context_, Home()));
    Integer(2, methods_.size());
    Integer(2, std::ranges::count(methods_, nullptr, &types::Member::package));
    Integer(8, 0);
  }

  void WriteLists() {
    if (info_.kind == Kind::kFunc) {
      for (const Type* param : shape_->params) TypePointer(param);
      for (const Type* result : shape_->results) TypePointer(result);
    }
    const types::Package* fields_home = FieldsHome();
    for (size_t index = 0; index < shape_->fields.size(); ++index) {
      const types::Field& field = shape_->fields[index];
      Pointer(MemberName(context_, field.name, field.package, fields_home, field.embedded ? kEmbedded : 0,
                         field.tag));
      TypePointer(field.type);
      Word(context_.info.OffsetOf(info_, index));
    }
    for (const types::InterfaceMethod& method : shape_->methods) {
      Offset(MemberName(context_, method.name, method.package, Home()));
      Offset(context_.TypeSymbol(method.type));
    }
  }

  // An interface that asks for the method keeps its signature alive; only a call keeps its code alive.
  void WriteMethod(const types::Member& method) {
    Name signature = context_.TypeSymbol(method.type);
    Name by_interface = context_.InterfaceMethodSymbol(type_, method);
    Name by_value = context_.MethodSymbol(type_, method);
    Offset(MemberName(context_, method.name, method.package, Home()));
    data().conditional.push_back({MethodKey(method.name, method.package, method.type), by_interface});
    for (Name symbol : {signature, by_interface, by_value}) {
      Offset(symbol, true);
      if (method.package == nullptr) data().conditional.push_back({ReflectedMethodsKey(), symbol});
    }
  }

  const TypeInfo& info_;
  const Type* type_;
  const Type* shape_;
  std::vector<types::Member> methods_;
};

Definition DefineItab(Context& context, const Type* type, const Type* interface) {
  Record record(context);
  record.Pointer(context.TypeSymbol(interface));
  record.Pointer(context.TypeSymbol(type));
  record.Integer(4, TypeHash(type));
  record.AlignToWord();
  // The type's descriptor keeps alive the methods that are called.
  for (const types::InterfaceMethod& method : types::Underlying(interface)->methods) {
    types::Member member = types::LookupFieldOrMethod(type, method.package, method.name);
    record.Pointer(context.InterfaceMethodSymbol(type, member), 0, true);
  }
  return record.Finish();
}

}  // namespace

// 32-bit FNV-1a.
uint32_t TypeHash(const Type* type) {
  uint32_t hash = 2166136261;
  for (char c : LinkString(type)) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619;
  return hash;
}

Definition DefineLayout(Context& context, const ssa::Layout& layout) {
  Record record(context);
  WriteHeader(record, {.size = layout.size,
                       .pointer_bytes = std::ssize(layout.pointers) * context.target.word_size,
                       .align = layout.align,
                       .mask = MaskSymbol(context, layout)});
  return record.Finish();
}

Name Context::TypeSymbol(const Type* type) {
  const TypeInfo& known = info(type);
  if (known.descriptor.load().empty()) known.descriptor = Name("type:" + LinkString(type));
  return Declare(known.descriptor, Form::kData, [&]() -> Recipe {
    return [this, type] { return WithDebugType(DescriptorWriter(*this, type).Write(), type); };
  });
}

Name Context::ItabSymbol(const Type* type, const Type* interface) {
  return DeclareData(
      std::string(ssa::kItabPrefix) + LinkString(type) + "," + LinkString(interface),
      [&]() -> Recipe { return [this, type, interface] { return DefineItab(*this, type, interface); }; });
}

}  // namespace goral::ssagen
