// Describes types for debuggers. The parts of strings, slices, maps, channels and interfaces have the names
// under which gdb and Delve look for them.
#include <algorithm>

#include "frontend/ssagen/context.h"
#include "frontend/ssagen/maps.h"

namespace goral::ssagen {
namespace {

using ssa::DebugType;

class TypeDescriber {
 public:
  explicit TypeDescriber(Context& context) : context_(context) {}

  Definition Describe(const Type* type) {
    const TypeInfo& info = context_.info(type);
    const Type* underlying = info.underlying;
    out_.kind = static_cast<uint8_t>(info.kind);
    out_.size = info.size;
    const Type* number = types::Basic(Kind::kInt);
    switch (info.kind) {
      case Kind::kString:
        AddWords({{"str", types::PointerTo(types::Basic(Kind::kUint8))}, {"len", number}});
        break;
      case Kind::kSlice:
        out_.elem = Use(underlying->elem);
        AddWords({{"array", types::PointerTo(underlying->elem)}, {"len", number}, {"cap", number}});
        break;
      case Kind::kStruct: AddFields(info); break;
      case Kind::kArray:
        out_.length = underlying->length;
        Refer(DebugType::Form::kArray, underlying->elem);
        break;
      case Kind::kPointer: Refer(DebugType::Form::kPointer, underlying->elem); break;
      case Kind::kUnsafePointer: out_.form = DebugType::Form::kPointer; break;
      case Kind::kFunc: out_.form = DebugType::Form::kFunction; break;
      case Kind::kInterface: Refer(DebugType::Form::kAlias, InterfaceWords(underlying)); break;
      case Kind::kMap:
        out_.key = Use(underlying->key);
        out_.elem = Use(underlying->elem);
        Refer(DebugType::Form::kAlias, types::PointerTo(MapHeader(underlying)));
        break;
      case Kind::kChan:
        out_.elem = Use(underlying->elem);
        Refer(DebugType::Form::kAlias, types::PointerTo(Declared("runtime", "channelView")));
        break;
      default: out_.form = FormOfScalar(underlying);
    }
    symbol_->debug_type = std::make_unique<DebugType>(std::move(out_));
    return {nullptr, std::move(symbol_)};
  }

 private:
  using Fields = std::initializer_list<std::pair<std::string_view, const Type*>>;

  static DebugType::Form FormOfScalar(const Type* type) {
    if (types::IsInteger(type))
      return types::IsUnsigned(type) ? DebugType::Form::kUnsigned : DebugType::Form::kSigned;
    if (types::IsBoolean(type)) return DebugType::Form::kBoolean;
    return types::IsFloat(type) ? DebugType::Form::kFloat : DebugType::Form::kComplex;
  }

  Name Use(const Type* type) { return symbol_->keeps.emplace_back(context_.DebugTypeSymbol(type)); }

  void Refer(DebugType::Form form, const Type* target) {
    out_.form = form;
    out_.target = Use(target);
  }

  void AddWords(Fields words) {
    for (auto [name, type] : words)
      out_.members.push_back({Name(name), Use(type), std::ssize(out_.members) * context_.target.word_size});
  }

  void AddFields(const TypeInfo& structure, int64_t start = 0) {
    for (size_t index = 0; const types::Field& field : structure.underlying->fields) {
      int64_t offset = start + context_.info.OffsetOf(structure, index++);
      // Delve looks for these among the goroutine's own.
      if (field.type == Declared("runtime", "debuggerView")) {
        AddFields(context_.info(field.type), offset);
      } else {
        out_.members.push_back({field.name, Use(field.type), offset, field.embedded});
      }
    }
  }

  const types::Package* PackageAt(std::string_view path) const {
    return context_.program.FindPackage(Name(path));
  }
  const Type* Declared(std::string_view path, std::string_view name) const {
    return PackageAt(path)->Lookup(Name(name))->type;
  }

  const Type* Record(Fields fields) const {
    std::vector<types::Field> list;
    for (auto [name, type] : fields) list.push_back({Name(name), PackageAt("runtime"), type});
    return types::StructOf(list);
  }

  const Type* InterfaceWords(const Type* interface) const {
    bool is_empty = interface->methods.empty();
    return Record(
        {{is_empty ? "_type" : "tab", types::PointerTo(Declared("internal/abi", is_empty ? "Type" : "ITab"))},
         {"data", types::Basic(Kind::kUnsafePointer)}});
  }

  // A struct of the library's maps, with another type for one field.
  const Type* Retyped(std::string_view structure, std::string_view field, const Type* type) const {
    std::span<const types::Field> declared =
        types::Underlying(Declared("internal/runtime/maps", structure))->fields;
    std::vector<types::Field> fields(declared.begin(), declared.end());
    std::ranges::find(fields, Name(field), &types::Field::name)->type = type;
    return types::StructOf(fields);
  }

  const Type* MapHeader(const Type* map) const {
    std::span<const types::Field> stored = MapStorageOf(context_, map).slot.underlying->fields;
    const Type* slot = Record({{"key", stored[0].type}, {"elem", stored[1].type}});
    const Type* group = Record({{"ctrl", types::Basic(Kind::kUint64)},
                                {"slots", types::ArrayOf(slot, context_.facts.slots_in_group)}});
    const Type* table =
        Retyped("table", "groups", Retyped("groupsReference", "data", types::PointerTo(group)));
    return Retyped("Map", "dirPtr", types::PointerTo(types::PointerTo(table)));
  }

  Context& context_;
  std::unique_ptr<ssa::Symbol> symbol_ = context_.NewData(0, 1);
  DebugType out_;
};

}  // namespace

Name Context::DebugTypeSymbol(const Type* type) {
  const TypeInfo& known = info(type);
  if (known.description.load().empty())
    known.description = Name(std::string(ssa::kDebugTypePrefix) + LinkString(type));
  return Declare(known.description, Form::kData,
                 [&]() -> Recipe { return [this, type] { return TypeDescriber(*this).Describe(type); }; });
}

Definition Context::WithDebugType(Definition definition, const Type* type) {
  if (options.describes_data && definition.data != nullptr)
    definition.data->keeps.push_back(DebugTypeSymbol(type));
  return definition;
}

}  // namespace goral::ssagen
