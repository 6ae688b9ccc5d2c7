// Writes types as messages show them.
#include <fmt/core.h>

#include "frontend/syntax/literal.h"
#include "frontend/types/object.h"
#include "frontend/types/relations.h"
#include "frontend/types/type.h"

namespace goral::types {
namespace {

constexpr std::string_view kKindNames[] = {"invalid type",
                                           "bool",
                                           "int",
                                           "int8",
                                           "int16",
                                           "int32",
                                           "int64",
                                           "uint",
                                           "uint8",
                                           "uint16",
                                           "uint32",
                                           "uint64",
                                           "uintptr",
                                           "float32",
                                           "float64",
                                           "complex64",
                                           "complex128",
                                           "array",
                                           "chan",
                                           "func",
                                           "interface",
                                           "map",
                                           "pointer",
                                           "slice",
                                           "string",
                                           "struct",
                                           "unsafe.Pointer",
                                           "untyped bool",
                                           "untyped int",
                                           "untyped rune",
                                           "untyped float",
                                           "untyped complex",
                                           "untyped string",
                                           "untyped nil",
                                           "named",
                                           "type parameter",
                                           "tuple"};

class TypeWriter {
 public:
  TypeWriter(const Package* from, std::string_view source) : from_(from), source_(source) {}

  std::string Write(const Type* type) {
    // Shared parts can make a type's text exponentially long.
    if (--budget_ < 0) return "…";
    switch (type->kind) {
      case Kind::kArray: return fmt::format("[{}]{}", type->length, Write(type->elem));
      case Kind::kSlice: return "[]" + Write(type->elem);
      case Kind::kPointer: return "*" + Write(type->elem);
      case Kind::kMap: return fmt::format("map[{}]{}", Write(type->key), Write(type->elem));
      case Kind::kChan: return Channel(type);
      case Kind::kFunc: return "func" + Parameters(type);
      case Kind::kTuple: return "(" + List(type->results) + ")";
      case Kind::kStruct: return Struct(type);
      case Kind::kInterface: return type == AnyType() ? "any" : Interface(type);
      case Kind::kTypeParam: return std::string(type->decl->name.text());
      case Kind::kNamed: return Named(type);
      case Kind::kUint8: return UsualName("uint8", "byte");
      case Kind::kInt32: return UsualName("int32", "rune");
      default: return std::string(KindName(type->kind));
    }
  }

 private:
  static void Append(std::string& text, std::string_view separator, std::string_view item) {
    if (!text.empty()) text += separator;
    text += item;
  }

  std::string UsualName(std::string_view name, std::string_view alias) const {
    return std::string(source_.find(alias) < source_.find(name) ? alias : name);
  }

  std::string List(TypeList types, bool variadic = false) {
    std::string text;
    for (const Type* const& type : types) {
      Append(text, ", ",
             variadic && &type == &types.back() && type->elem ? "..." + Write(type->elem) : Write(type));
    }
    return text;
  }

  std::string Parameters(const Type* signature) {
    std::string text = "(" + List(signature->params, signature->variadic) + ")";
    if (signature->results.empty()) return text;
    std::string results = List(signature->results);
    return text + (signature->results.size() == 1 ? " " + results : " (" + results + ")");
  }

  std::string Channel(const Type* type) {
    std::string elem = Write(type->elem);
    if (type->dir != ChanDir::kBoth) return (type->dir == ChanDir::kSend ? "chan<- " : "<-chan ") + elem;
    return elem.starts_with("<-") ? "chan (" + elem + ")" : "chan " + elem;
  }

  std::string Struct(const Type* type) {
    std::string text;
    for (const Field& field : type->fields) {
      Append(text, "; ",
             field.embedded ? Write(field.type) : fmt::format("{} {}", field.name.text(), Write(field.type)));
      if (!field.tag.empty()) text += " " + syntax::Quote(field.tag.text());
    }
    return "struct{" + text + "}";
  }

  std::string Interface(const Type* type) {
    std::string terms;
    for (Term term : type->terms) Append(terms, " | ", (term.tilde ? "~" : "") + Write(term.type));
    if (!terms.empty() && type->methods.empty() && !type->comparable) return terms;
    std::string text = type->comparable ? "comparable" : "";
    for (const InterfaceMethod& method : type->methods)
      Append(text, "; ", std::string(method.name.text()) + Parameters(method.type));
    if (!terms.empty()) Append(text, "; ", terms);
    return "interface{" + text + "}";
  }

  std::string Named(const Type* type) {
    const TypeName& name = *type->decl;
    std::string text(name.name.text());
    if (name.package && name.package != from_) text = fmt::format("{}.{}", name.package->name.text(), text);
    if (type->type_args.size() <= name.implicit_params) return text;
    return text + "[" + List(type->type_args.subspan(name.implicit_params)) + "]";
  }

  const Package* from_;
  std::string_view source_;
  int budget_ = 1000;
};

}  // namespace

std::string_view KindName(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

std::string TypeString(const Type* type, const Package* from, std::string_view source) {
  return TypeWriter(from, source).Write(type);
}

}  // namespace goral::types
