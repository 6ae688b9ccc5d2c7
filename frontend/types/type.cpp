// The table of types, and substitution.
#include "frontend/types/type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "frontend/syntax/unicode.h"
#include "frontend/types/declaration.h"
#include "frontend/types/object.h"
#include "support/intern_table.h"
#include "support/limit.h"
#include "support/permanent.h"
#include "support/small_vector.h"

namespace goral::types {
namespace {

// Calls visit for each type that `type` is directly made of.
template <typename Visit>
void ForEachPart(const Type& type, Visit visit) {
  if (type.elem) visit(type.elem);
  if (type.key) visit(type.key);
  for (TypeList list : {type.params, type.results, type.type_args}) std::ranges::for_each(list, visit);
  for (const Field& field : type.fields) visit(field.type);
  for (const InterfaceMethod& method : type.methods) visit(method.type);
  for (const Term& term : type.terms) visit(term.type);
}

uint64_t Hash(const Type& type) {
  uint64_t hash = static_cast<uint64_t>(type.kind);
  auto mix = [&](uint64_t word) { hash = (hash ^ word ^ (hash >> 29)) * 0x9E3779B97F4A7C15; };
  ForEachPart(type, [&](const Type* part) { mix(reinterpret_cast<uintptr_t>(part)); });
  for (const Field& field : type.fields) mix(field.name.id());
  for (const InterfaceMethod& method : type.methods) mix(method.name.id());
  mix(reinterpret_cast<uintptr_t>(type.decl) + type.length + type.params.size());
  return hash >> 24;
}

bool SameShape(const Type& a, const Type& b) {
  using std::ranges::equal;
  return a.kind == b.kind && a.variadic == b.variadic && a.comparable == b.comparable &&
         a.restricted == b.restricted && a.dir == b.dir && a.length == b.length && a.elem == b.elem &&
         a.key == b.key && a.decl == b.decl && equal(a.params, b.params) && equal(a.results, b.results) &&
         equal(a.type_args, b.type_args) && equal(a.fields, b.fields) && equal(a.methods, b.methods) &&
         equal(a.terms, b.terms);
}

const Type* MakePermanent(const Type& shape) {
  bool has_type_params = false;
  int depth = 0;
  ForEachPart(shape, [&](const Type* part) {
    has_type_params |= part->has_type_params;
    depth = std::clamp(part->depth + 1, depth, UINT16_MAX);
  });
  if (!shape.type_args.empty()) shape.decl->CountInstance(shape.type_args);
  Type* type = new (AllocatePermanent(sizeof(Type))) Type{.kind = shape.kind,
                                                          .has_type_params = has_type_params,
                                                          .variadic = shape.variadic,
                                                          .comparable = shape.comparable,
                                                          .restricted = shape.restricted,
                                                          .dir = shape.dir,
                                                          .depth = static_cast<uint16_t>(depth),
                                                          .length = shape.length,
                                                          .elem = shape.elem,
                                                          .key = shape.key,
                                                          .params = CopyPermanent(shape.params),
                                                          .results = CopyPermanent(shape.results),
                                                          .fields = CopyPermanent(shape.fields),
                                                          .methods = CopyPermanent(shape.methods),
                                                          .terms = CopyPermanent(shape.terms),
                                                          .decl = shape.decl,
                                                          .type_args = CopyPermanent(shape.type_args)};
  if (shape.kind != Kind::kNamed) type->underlying.store(type, std::memory_order_relaxed);
  return type;
}

const Type* Intern(const Type& shape) {
  static auto* types = new InternTable<const Type*>;
  return types->Intern(
      Hash(shape), [&](const Type* type) { return SameShape(*type, shape); },
      [&] { return MakePermanent(shape); });
}

Type* NewDeclaredType(Kind kind, TypeName& name) {
  Type* type = NewPermanent<Type>();
  type->kind = kind;
  type->has_type_params = kind == Kind::kTypeParam;
  type->decl = &name;
  name.type = type;
  return type;
}

class Substitution {
 public:
  Substitution(TypeList params, TypeList args) : params_(params), args_(args) {}

  const Type* Apply(const Type* type) const {
    if (!type->has_type_params) return type;
    switch (type->kind) {
      case Kind::kTypeParam: {
        auto param = std::ranges::find(params_, type);
        return param == params_.end() ? type : args_[param - params_.begin()];
      }
      case Kind::kPointer: return PointerTo(Apply(type->elem));
      case Kind::kSlice: return SliceOf(Apply(type->elem));
      case Kind::kArray: return ArrayOf(Apply(type->elem), type->length);
      case Kind::kMap: return MapOf(Apply(type->key), Apply(type->elem));
      case Kind::kChan: return ChanOf(Apply(type->elem), type->dir);
      case Kind::kFunc: return Signature(Apply(type->params), Apply(type->results), type->variadic);
      case Kind::kTuple: return TupleOf(Apply(type->results));
      case Kind::kNamed: return Instantiate(type->decl, Apply(type->type_args));
      case Kind::kStruct: return StructOf(ApplyToEach(type->fields));
      default:
        return InterfaceOf(ApplyToEach(type->methods), type->comparable, type->restricted,
                           ApplyToEach(type->terms));
    }
  }

 private:
  SmallVector<const Type*, 8> Apply(TypeList types) const {
    SmallVector<const Type*, 8> result;
    for (const Type* type : types) result.push_back(Apply(type));
    return result;
  }
  template <typename Item>
  std::vector<Item> ApplyToEach(std::span<const Item> items) const {
    std::vector<Item> result(items.begin(), items.end());
    for (Item& item : result) item.type = Apply(item.type);
    return result;
  }

  TypeList params_;
  TypeList args_;
};

const Type* ConstraintInterface(const Type* constraint) {
  if (IsInterface(constraint)) return Underlying(constraint);
  if (UnderlyingKind(constraint) == Kind::kInvalid) return AnyType();
  const Term only[] = {{constraint, false}};
  return InterfaceOf({}, false, true, only);
}

}  // namespace

const Type* Basic(Kind kind) {
  static const auto types = [] {
    std::array<const Type*, static_cast<size_t>(Kind::kNamed)> all{};
    for (size_t i = 0; i < all.size(); ++i) all[i] = MakePermanent({.kind = static_cast<Kind>(i)});
    return all;
  }();
  return types[static_cast<size_t>(kind)];
}

const Type* AnyType() {
  static const Type* const any = InterfaceOf({});
  return any;
}

const Type* PointerTo(const Type* elem) {
  if (const Type* known = elem->pointer.load(std::memory_order_acquire)) return known;
  const Type* pointer = MakePermanent({.kind = Kind::kPointer, .elem = elem});
  const Type* winner = nullptr;
  return elem->pointer.compare_exchange_strong(winner, pointer) ? pointer : winner;
}

const Type* SliceOf(const Type* elem) { return Intern({.kind = Kind::kSlice, .elem = elem}); }
const Type* ArrayOf(const Type* elem, int64_t length) {
  return Intern({.kind = Kind::kArray, .length = length, .elem = elem});
}
const Type* MapOf(const Type* key, const Type* elem) {
  return Intern({.kind = Kind::kMap, .elem = elem, .key = key});
}
const Type* ChanOf(const Type* elem, ChanDir dir) {
  return Intern({.kind = Kind::kChan, .dir = dir, .elem = elem});
}
const Type* StructOf(std::span<const Field> fields) {
  return Intern({.kind = Kind::kStruct, .fields = fields});
}
const Type* TupleOf(TypeList members) { return Intern({.kind = Kind::kTuple, .results = members}); }

const Type* Signature(TypeList params, TypeList results, bool variadic) {
  return Intern({.kind = Kind::kFunc, .variadic = variadic, .params = params, .results = results});
}

const Type* InterfaceOf(std::vector<InterfaceMethod> methods, bool comparable, bool restricted,
                        std::span<const Term> terms) {
  std::ranges::sort(methods, [](const InterfaceMethod& a, const InterfaceMethod& b) {
    return MethodLess(a.name, a.package, b.name, b.package);
  });
  return Intern({.kind = Kind::kInterface,
                 .comparable = comparable,
                 .restricted = restricted,
                 .methods = methods,
                 .terms = terms});
}

const Type* Instantiate(TypeName* generic, TypeList args) {
  return Intern({.kind = Kind::kNamed, .decl = generic, .type_args = args});
}

void Object::CountInstance(TypeList args) const {
  constexpr uint32_t kMostInstances = 50000;
  constexpr int kDeepestArgument = 2000;
  if (++instances > kMostInstances) {
    PastLimit(fmt::format("{}.{} is instantiated in more than {} ways", package->path.text(), name.text(),
                          kMostInstances));
  }
  if (std::ranges::any_of(args, [](const Type* arg) { return arg->depth > kDeepestArgument; })) {
    PastLimit(fmt::format("{}.{} is instantiated with a type nested more than {} levels deep",
                          package->path.text(), name.text(), kDeepestArgument));
  }
}

Type* NewNamedType(TypeName& name) { return NewDeclaredType(Kind::kNamed, name); }
Type* NewTypeParam(TypeName& name) { return NewDeclaredType(Kind::kTypeParam, name); }

const Type* Subst(const Type* type, TypeList params, TypeList args) {
  return params.empty() ? type : Substitution(params, args).Apply(type);
}

const Type* ConstraintOf(const Type* type_param) {
  const TypeName& name = *type_param->decl;
  if (!name.constraint && name.declaration) name.declaration->resolver->ResolveConstraints(*name.declaration);
  return name.constraint;
}

const Type* ResolveUnderlying(const Type* type) {
  const Type* underlying = nullptr;
  if (type->kind == Kind::kTypeParam) {
    const Type* constraint = ConstraintOf(type);
    if (!constraint) return AnyType();
    underlying = ConstraintInterface(constraint);
  } else {
    const Type* origin = type->decl->type;
    if (!origin->underlying.load()) EnsureResolved(*type->decl);
    underlying = origin->underlying.load();
    if (!underlying) return Basic(Kind::kInvalid);
    if (type != origin) underlying = Subst(underlying, type->decl->type_params, type->type_args);
  }
  type->underlying.store(underlying, std::memory_order_release);
  return underlying;
}

bool IsExported(Name name) {
  std::string_view text = name.text();
  if (text.empty()) return false;
  if (static_cast<unsigned char>(text[0]) < 0x80) return text[0] >= 'A' && text[0] <= 'Z';
  return syntax::IsUpper(syntax::DecodeRune(text).rune);
}

bool MethodLess(Name a, const Package* a_package, Name b, const Package* b_package) {
  if (!a_package != !b_package) return !a_package;
  if (a != b) return Name::ByText(a, b);
  return a_package && Name::ByText(a_package->path, b_package->path);
}

}  // namespace goral::types
