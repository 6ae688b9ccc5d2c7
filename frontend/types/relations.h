// The spec's properties of types and relations between them, beyond those that type.h offers to everyone.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/types/constant.h"
#include "frontend/types/type.h"

namespace goral::types {

inline const Type* InvalidType() { return Basic(Kind::kInvalid); }
inline bool IsValid(const Type* type) { return UnderlyingKind(type) != Kind::kInvalid; }
inline bool IsTypeParam(const Type* type) { return type->kind == Kind::kTypeParam; }
// Whether the kind has no parts.
bool IsBasic(Kind kind);
bool IsOrdered(const Type* type);
bool IsConstantType(const Type* type);
bool IsByteSlice(const Type* type);
std::string_view KindName(Kind kind);

// Whether the test holds for the underlying type or, for a type parameter, for the underlying type of each
// type in its type set. False if that set is empty or has no terms.
template <typename Test>
bool ForAll(const Type* type, Test test) {
  const Type* underlying = Underlying(type);
  if (!IsTypeParam(type)) return test(underlying);
  return !underlying->terms.empty() &&
         std::ranges::all_of(underlying->terms, [&](Term term) { return test(Underlying(term.type)); });
}

// The one underlying type of all types in the type set, or null. Channels may differ in direction as long as
// the directions do not conflict.
const Type* CommonUnderlying(const Type* type);
// Likewise, but strings count as byte slices; string results if there is one in the set.
const Type* CommonUnderlyingOrString(const Type* type);
// An array for a pointer to one; any other underlying type as it is.
const Type* DerefArray(const Type* underlying);
bool HasNil(const Type* type);
// Whether the size depends on type arguments.
bool HasVariableSize(const Type* type);
// Whether == is defined and cannot panic.
bool StrictlyComparable(const Type* type);

bool TermIncludes(Term outer, Term inner);
// Adds a term to a union in which no term includes another.
void AddTerm(std::vector<Term>& terms, Term term);
std::vector<Term> IntersectTerms(std::span<const Term> a, std::span<const Term> b);

struct MemberName {
  Name name;
  const Package* package;
  bool is_field;
  bool operator==(const MemberName&) const = default;
};

// The names of all fields and methods at any depth, with repeats.
std::vector<MemberName> MemberNames(const Type* type);
// A field or method whose name differs only in case, or the empty name.
Name SimilarMember(const Type* type, Name name);
// Whether an earlier error may be why a member is missing.
bool EmbedsInvalidType(const Type* type, int depth = 0);
bool IsInMethodSet(const Member& member);
// The first method of the interface that the type lacks, or null.
const InterfaceMethod* MissingMethod(const Type* type, const Type* interface);

// Both types are typed.
bool Assignable(const Type* from, const Type* to);
// For a value that is not constant. Some conversions need a recent language version.
bool Convertible(const Type* from, const Type* to, int language_version);

enum class Fit : uint8_t { kFits, kMismatch, kTruncated, kOverflows };

// Whether the type, whose underlying type is basic, has the value. If so, rounds the value to the type.
Fit Represent(Constant& value, const Type* type, const Sizes& sizes);

}  // namespace goral::types
