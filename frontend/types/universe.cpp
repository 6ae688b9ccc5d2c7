#include "frontend/types/universe.h"

#include "frontend/types/relations.h"
#include "support/permanent.h"

namespace goral::types {
namespace {

// In the order of Builtin.
constexpr BuiltinInfo kBuiltins[] = {
    {"append", 1, true, false, 0},   {"cap", 1, false, false, 0},         {"clear", 1, false, true, 21},
    {"close", 1, false, true, 0},    {"complex", 2, false, false, 0},     {"copy", 2, false, true, 0},
    {"delete", 2, false, true, 0},   {"imag", 1, false, false, 0},        {"len", 1, false, false, 0},
    {"make", 1, true, false, 0},     {"max", 1, true, false, 21},         {"min", 1, true, false, 21},
    {"new", 1, false, false, 0},     {"panic", 1, false, true, 0},        {"print", 0, true, true, 0},
    {"println", 0, true, true, 0},   {"real", 1, false, false, 0},        {"recover", 0, false, true, 0},
    {"Add", 2, false, false, 17},    {"Alignof", 1, false, false, 0},     {"Offsetof", 1, false, false, 0},
    {"Sizeof", 1, false, false, 0},  {"Slice", 2, false, false, 17},      {"SliceData", 1, false, false, 20},
    {"String", 2, false, false, 20}, {"StringData", 1, false, false, 20},
};

template <typename T>
T* Define(Scope& scope, T* object, std::string_view name, const Type* type) {
  object->name = Name(name);
  object->type = type;
  scope.Insert(object);
  return object;
}

TypeName* DefineType(Scope& scope, std::string_view name, const Type* type) {
  return Define(scope, NewPermanent<TypeName>(), name, type);
}

TypeName* DefineNamedType(Scope& scope, std::string_view name, const Type* underlying) {
  TypeName* object = DefineType(scope, name, nullptr);
  NewNamedType(*object)->underlying = underlying;
  return object;
}

Const* DefineConst(Scope& scope, std::string_view name, Kind kind, Constant value) {
  Const* object = Define(scope, NewPermanent<Const>(), name, Basic(kind));
  object->value = value;
  return object;
}

const Universe* MakeUniverse() {
  auto* universe = new Universe{.unsafe = {.path = Name("unsafe"),
                                           .name = Name("unsafe"),
                                           .in_goroot = true,
                                           .state = new PackageState},
                                .blank = Name("_")};
  Scope& scope = universe->scope;
  Scope& unsafe = universe->unsafe.state->scope;
  for (auto kind = Kind::kBool; kind <= Kind::kString; kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
    if (IsBasic(kind)) DefineType(scope, KindName(kind), Basic(kind));
  }
  DefineType(scope, "byte", Basic(Kind::kUint8));
  DefineType(scope, "rune", Basic(Kind::kInt32));
  universe->any = DefineType(scope, "any", AnyType());
  universe->comparable = DefineNamedType(scope, "comparable", InterfaceOf({}, true));
  const Type* const text[] = {Basic(Kind::kString)};
  universe->error =
      DefineNamedType(scope, "error", InterfaceOf({{Name("Error"), nullptr, Signature({}, text)}}))->type;
  DefineConst(scope, "true", Kind::kUntypedBool, Constant::Bool(true));
  DefineConst(scope, "false", Kind::kUntypedBool, Constant::Bool(false));
  universe->iota = DefineConst(scope, "iota", Kind::kUntypedInt, Constant::Int(0));
  Define(scope, NewPermanent<Object>(ObjectKind::kNil), "nil", Basic(Kind::kUntypedNil));

  std::vector<Object*>& unsafe_objects = universe->unsafe.objects;
  unsafe_objects.push_back(DefineType(unsafe, "Pointer", Basic(Kind::kUnsafePointer)));
  for (size_t i = 0; i < std::size(kBuiltins); ++i) {
    bool in_unsafe = static_cast<Builtin>(i) >= Builtin::kAdd;
    Object* builtin = Define(in_unsafe ? unsafe : scope, NewPermanent<Object>(ObjectKind::kBuiltin),
                             kBuiltins[i].name, InvalidType());
    builtin->builtin = static_cast<Builtin>(i);
    if (in_unsafe) unsafe_objects.push_back(builtin);
  }
  for (Object* object : unsafe_objects) object->package = &universe->unsafe;
  return universe;
}

}  // namespace

const Universe& GetUniverse() {
  static const Universe* const universe = MakeUniverse();
  return *universe;
}

const BuiltinInfo& InfoOf(Builtin builtin) { return kBuiltins[static_cast<size_t>(builtin)]; }

}  // namespace goral::types
