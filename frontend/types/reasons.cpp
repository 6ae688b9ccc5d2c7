// Says why a type cannot be assigned to, implement, satisfy or be compared with another.
#include <algorithm>

#include "frontend/types/reporter.h"

namespace goral::types {
namespace {

bool InTerms(Term term, std::span<const Term> terms) {
  return std::ranges::any_of(terms, [&](Term outer) { return TermIncludes(outer, term); });
}

}  // namespace

std::string Reporter::WhyNotAssignable(const Type* from, const Type* to) const {
  if (IsInterface(to) && !Implements(from, to)) {
    return Text(": {} does not implement {} {}", from, to, WhyNotImplemented(from, to));
  }
  if (to->kind == Kind::kPointer && IsInterface(to->elem)) {
    return Text(": {} does not implement {} (type {} is pointer to interface, not interface)", from, to, to);
  }
  return IsInterface(from) && Implements(to, from) ? ": need type assertion" : "";
}

std::string Reporter::WhyNotImplemented(const Type* type, const Type* interface) const {
  const InterfaceMethod& wanted = *MissingMethod(type, interface);
  if (type->kind == Kind::kPointer && Underlying(type->elem)->kind == Kind::kInterface) {
    return Text("(type {} is pointer to interface, not interface)", type);
  }
  auto have_and_want = [&](Name name, const Type* signature) {
    auto without_func = [&](const Type* func) { return Text("{}", func).substr(4); };
    return Text("\n\t\thave {}{}\n\t\twant {}{}", name, without_func(signature), wanted.name,
                without_func(wanted.type));
  };
  Member member = LookupFieldOrMethod(type, wanted.package, wanted.name);
  switch (member.kind) {
    case Member::Kind::kAmbiguous: return Text("(ambiguous selector {}.{})", type, wanted.name);
    case Member::Kind::kField: return Text("({}.{} is a field, not a method)", type, wanted.name);
    case Member::Kind::kNone: break;
    default:
      if (member.type == wanted.type) return Text("(method {} has pointer receiver)", wanted.name);
      return Text("(wrong type for method {}){}", wanted.name, have_and_want(wanted.name, member.type));
  }
  std::vector<MemberName> names = MemberNames(type);
  if (std::ranges::count(names, wanted.name, &MemberName::name) > 0 && wanted.package) {
    return Text("(unexported method {})", wanted.name);
  }
  Member similar = LookupFieldOrMethod(type, &package_, SimilarMember(type, wanted.name));
  return Text("(missing method {}){}", wanted.name,
              IsInMethodSet(similar) ? have_and_want(similar.name, similar.type) : "");
}

std::string Reporter::Dissatisfaction(const Type* type, const Type* constraint) const {
  if (!IsValid(type) || !IsValid(constraint)) return "";
  const Type* own = Underlying(type);
  const Term only[] = {{constraint, false}};
  const Type* wanted = IsInterface(constraint) ? Underlying(constraint) : InterfaceOf({}, false, true, only);
  if (own->restricted && own->terms.empty()) return "";
  if (wanted->restricted && wanted->terms.empty())
    return Text("cannot satisfy {} (empty type set)", constraint);
  if (!Implements(type, wanted)) {
    return Text("{} does not satisfy {} {}", type, constraint, WhyNotImplemented(type, wanted));
  }
  if (wanted->restricted) {
    bool is_set = own->kind == Kind::kInterface;
    if (is_set && !own->restricted) return Text("{} does not satisfy {}", type, constraint);
    const Term itself[] = {{type, false}};
    const Type* listed = InterfaceOf({}, false, true, wanted->terms);
    for (Term term : is_set ? own->terms : itself) {
      if (InTerms(term, wanted->terms)) continue;
      if (!is_set && InTerms({own, false}, wanted->terms)) {
        return Text("{} does not satisfy {} (possibly missing ~ for {} in {})", type, constraint, own,
                    constraint);
      }
      return Text("{} does not satisfy {} ({}{} missing in {})", type, constraint, term.tilde ? "~" : "",
                  term.type, listed);
    }
  }
  if (!wanted->comparable || StrictlyComparable(type)) return "";
  if (!Comparable(type)) return Text("{} does not satisfy comparable", type);
  return file_.language_version >= 20 ? "" : Text("{} to satisfy comparable {}", type, Requirement(20));
}

std::string Reporter::WhyImpossible(const Type* interface, const Type* type) const {
  if (trusted() || IsInterface(type) || IsTypeParam(type) || EmbedsInvalidType(type) ||
      Implements(type, interface))
    return "";
  return WhyNotImplemented(type, interface);
}

std::string Reporter::WhyNotComparable(Op op, const Operand& x, const Operand& y) const {
  if (!IsValid(x.type) || !IsValid(y.type)) return "";
  bool is_mixed = x.type != y.type && (IsUntyped(x.type) || IsUntyped(y.type));
  if (is_mixed || (!Assignable(x.type, y.type) && !Assignable(y.type, x.type))) {
    return Text("mismatched types {} and {}", x.type, y.type);
  }
  bool is_equality = op == Op::kEq || op == Op::kNe;
  if (x.is_nil() && y.is_nil()) return Text("operator {} not defined on untyped nil", op);
  if (is_equality && (x.is_nil() || y.is_nil())) return "";
  for (const Type* type : {x.type, y.type}) {
    if (is_equality ? Comparable(type) : ForAll(type, IsOrdered)) continue;
    if (IsTypeParam(type)) {
      return is_equality ? "incomparable types in type set"
                         : Text("type parameter {} cannot use operator {}", type, op);
    }
    const Type* underlying = Underlying(type);
    std::string kind = IsBasic(underlying->kind) ? Text("{}", type) : std::string(KindName(underlying->kind));
    if (!is_equality) return Text("operator {} not defined on {}", op, kind);
    if (underlying->kind == Kind::kArray) return Text("{} cannot be compared", underlying);
    for (const Field& field : underlying->fields) {
      if (!Comparable(field.type)) return Text("struct containing {} cannot be compared", field.type);
    }
    return kind + " can only be compared to nil";
  }
  return "";
}

}  // namespace goral::types
