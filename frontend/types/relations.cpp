#include "frontend/types/relations.h"

#include <cmath>
#include <set>

namespace goral::types {
namespace {

bool KindIn(const Type* type, Kind first, Kind last) {
  Kind kind = UnderlyingKind(type);
  return kind >= first && kind <= last;
}

// Shared parts can make a type exponentially large, so `seen` has the inner structs and arrays that were met.
bool IsComparable(const Type* type, bool strictly, std::set<const Type*>& seen) {
  const Type* underlying = Underlying(type);
  switch (underlying->kind) {
    case Kind::kUntypedNil:
    case Kind::kFunc:
    case Kind::kMap:
    case Kind::kSlice: return false;
    case Kind::kArray: return IsComparable(underlying->elem, strictly, seen);
    case Kind::kStruct:
      return std::ranges::all_of(underlying->fields, [&](const Field& field) {
        Kind kind = UnderlyingKind(field.type);
        if ((kind == Kind::kStruct || kind == Kind::kArray) && !seen.insert(field.type).second) return true;
        return IsComparable(field.type, strictly, seen);
      });
    case Kind::kInterface: {
      if (!strictly && !IsTypeParam(type)) return true;
      if (underlying->comparable) return !underlying->restricted || !underlying->terms.empty();
      // A constraint may mention its own type parameter, as in [P interface{ [1]P }].
      thread_local std::vector<const Type*> under_way;
      if (std::ranges::find(under_way, type) != under_way.end()) return true;
      under_way.push_back(type);
      bool result = !underlying->terms.empty() && std::ranges::all_of(underlying->terms, [](Term term) {
        return StrictlyComparable(term.type);
      });
      under_way.pop_back();
      return result;
    }
    default: return true;
  }
}

bool HasName(const Type* type) { return type->decl || IsBasic(type->kind); }

// Like ForAll, but with each term's own type.
template <typename Test>
bool ForAllTerms(const Type* type_param, Test test) {
  std::span<const Term> terms = Underlying(type_param)->terms;
  return !terms.empty() && std::ranges::all_of(terms, [&](Term term) { return test(term.type); });
}

bool IdenticalIgnoringTags(const Type* a, const Type* b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || HasName(a)) return false;
  auto same_member = [](const auto& x, const auto& y) {
    return x.name == y.name && x.package == y.package && IdenticalIgnoringTags(x.type, y.type);
  };
  using std::ranges::equal;
  return a->length == b->length && a->dir == b->dir && a->variadic == b->variadic &&
         IdenticalIgnoringTags(a->elem, b->elem) && IdenticalIgnoringTags(a->key, b->key) &&
         equal(a->params, b->params, IdenticalIgnoringTags) &&
         equal(a->results, b->results, IdenticalIgnoringTags) && equal(a->methods, b->methods, same_member) &&
         equal(a->fields, b->fields,
               [&](const Field& x, const Field& y) { return x.embedded == y.embedded && same_member(x, y); });
}

bool IsBytesOrRunes(const Type* type) {
  return IsByteSlice(type) || (type->kind == Kind::kSlice && UnderlyingKind(type->elem) == Kind::kInt32);
}

bool ConvertibleUnderlying(const Type* from, const Type* to, int language_version) {
  auto is_real = [](const Type* type) { return IsInteger(type) || IsFloat(type); };
  auto is_address = [](const Type* type) {
    return type->kind == Kind::kPointer || type->kind == Kind::kUintptr;
  };
  if (IdenticalIgnoringTags(from, to) || (is_real(from) && is_real(to)) || (IsComplex(from) && IsComplex(to)))
    return true;
  if (IsString(to)) return IsInteger(from) || IsBytesOrRunes(from);
  if (IsString(from)) return IsBytesOrRunes(to);
  if (to->kind == Kind::kUnsafePointer) return is_address(from);
  if (from->kind == Kind::kUnsafePointer) return is_address(to);
  const Type* array = DerefArray(to);
  return from->kind == Kind::kSlice && array->kind == Kind::kArray && from->elem == array->elem &&
         language_version >= (array == to ? 20 : 17);
}

Fit RoundFloat(Constant& value, bool single) {
  double rounded = single ? value.AsFloat32() : value.AsFloat64();
  if (std::isinf(rounded)) return Fit::kOverflows;
  value = Constant::Float(rounded);
  return Fit::kFits;
}

}  // namespace

bool IsBoolean(const Type* type) {
  return UnderlyingKind(type) == Kind::kBool || type->kind == Kind::kUntypedBool;
}
bool IsString(const Type* type) {
  return UnderlyingKind(type) == Kind::kString || type->kind == Kind::kUntypedString;
}
bool IsUnsigned(const Type* type) { return KindIn(type, Kind::kUint, Kind::kUintptr); }
bool IsInteger(const Type* type) {
  return KindIn(type, Kind::kInt, Kind::kUintptr) || KindIn(type, Kind::kUntypedInt, Kind::kUntypedRune);
}
bool IsFloat(const Type* type) {
  return KindIn(type, Kind::kFloat32, Kind::kFloat64) || type->kind == Kind::kUntypedFloat;
}
bool IsComplex(const Type* type) {
  return KindIn(type, Kind::kComplex64, Kind::kComplex128) || type->kind == Kind::kUntypedComplex;
}
bool IsNumeric(const Type* type) {
  return KindIn(type, Kind::kInt, Kind::kComplex128) ||
         KindIn(type, Kind::kUntypedInt, Kind::kUntypedComplex);
}
bool IsOrdered(const Type* type) { return IsInteger(type) || IsFloat(type) || IsString(type); }
bool IsConstantType(const Type* type) { return IsNumeric(type) || IsString(type) || IsBoolean(type); }
bool IsByteSlice(const Type* type) {
  return type->kind == Kind::kSlice && UnderlyingKind(type->elem) == Kind::kUint8;
}

bool IsBasic(Kind kind) {
  return kind <= Kind::kComplex128 || kind == Kind::kString ||
         (kind >= Kind::kUnsafePointer && kind <= Kind::kUntypedNil);
}

const Type* DefaultType(const Type* type) {
  switch (type->kind) {
    case Kind::kUntypedBool: return Basic(Kind::kBool);
    case Kind::kUntypedInt: return Basic(Kind::kInt);
    case Kind::kUntypedRune: return Basic(Kind::kInt32);
    case Kind::kUntypedFloat: return Basic(Kind::kFloat64);
    case Kind::kUntypedComplex: return Basic(Kind::kComplex128);
    case Kind::kUntypedString: return Basic(Kind::kString);
    default: return type;
  }
}

bool Comparable(const Type* type) {
  std::set<const Type*> seen;
  return IsComparable(type, false, seen);
}
bool StrictlyComparable(const Type* type) {
  std::set<const Type*> seen;
  return IsComparable(type, true, seen);
}

const Type* CommonUnderlying(const Type* type) {
  const Type* common = nullptr;
  bool agree = ForAll(type, [&](const Type* next) {
    if (!common || (next->kind == Kind::kChan && common == ChanOf(next->elem))) common = next;
    return next == common || (common->kind == Kind::kChan && next == ChanOf(common->elem));
  });
  return agree ? common : nullptr;
}

const Type* CommonUnderlyingOrString(const Type* type) {
  if (const Type* common = CommonUnderlying(type)) return common;
  const Type* bytes = SliceOf(Basic(Kind::kUint8));
  return ForAll(type, [&](const Type* next) { return next == bytes || IsString(next); })
             ? Basic(Kind::kString)
             : nullptr;
}

const Type* DerefArray(const Type* underlying) {
  bool points_to_array =
      underlying->kind == Kind::kPointer && UnderlyingKind(underlying->elem) == Kind::kArray;
  return points_to_array ? Underlying(underlying->elem) : underlying;
}

bool HasNil(const Type* type) {
  return ForAll(type, [](const Type* underlying) {
    return KindIn(underlying, Kind::kChan, Kind::kSlice) || underlying->kind == Kind::kUnsafePointer;
  });
}

bool HasVariableSize(const Type* type) {
  if (!type->has_type_params || IsTypeParam(type)) return type->has_type_params;
  const Type* underlying = Underlying(type);
  if (underlying->kind == Kind::kArray) return HasVariableSize(underlying->elem);
  return std::ranges::any_of(underlying->fields, HasVariableSize, &Field::type);
}

bool TermIncludes(Term outer, Term inner) {
  return outer.tilde ? outer.type == Underlying(inner.type) : !inner.tilde && outer.type == inner.type;
}

void AddTerm(std::vector<Term>& terms, Term term) {
  if (std::ranges::any_of(terms, [&](Term old) { return TermIncludes(old, term); })) return;
  std::erase_if(terms, [&](Term old) { return TermIncludes(term, old); });
  terms.push_back(term);
}

std::vector<Term> IntersectTerms(std::span<const Term> a, std::span<const Term> b) {
  std::vector<Term> common;
  for (Term x : a) {
    for (Term y : b) {
      if (TermIncludes(x, y) || TermIncludes(y, x)) AddTerm(common, TermIncludes(x, y) ? y : x);
    }
  }
  return common;
}

bool Assignable(const Type* from, const Type* to) {
  if (from == to || !IsValid(from) || !IsValid(to)) return true;
  if (IsInterface(to) && Implements(from, to)) return true;
  if (HasName(from) && HasName(to)) return false;
  if (IsTypeParam(to)) return ForAllTerms(to, [&](const Type* term) { return Assignable(from, term); });
  if (IsTypeParam(from)) return ForAllTerms(from, [&](const Type* term) { return Assignable(term, to); });
  const Type* source = Underlying(from);
  const Type* target = Underlying(to);
  return source == target || (source->kind == Kind::kChan && source->dir == ChanDir::kBoth &&
                              target->kind == Kind::kChan && source->elem == target->elem);
}

bool Convertible(const Type* from, const Type* to, int language_version) {
  if (Assignable(from, to)) return true;
  if (IsTypeParam(from))
    return ForAllTerms(from, [&](const Type* term) { return Convertible(term, to, language_version); });
  if (IsTypeParam(to))
    return ForAllTerms(to, [&](const Type* term) { return Convertible(from, term, language_version); });
  if (from->kind == Kind::kPointer && to->kind == Kind::kPointer && !IsTypeParam(from->elem) &&
      !IsTypeParam(to->elem) && IdenticalIgnoringTags(Underlying(from->elem), Underlying(to->elem))) {
    return true;
  }
  return ConvertibleUnderlying(Underlying(from), Underlying(to), language_version);
}

Fit Represent(Constant& value, const Type* type, const Sizes& sizes) {
  if (!value.is_known()) return Fit::kFits;
  if (!value.is_numeric()) {
    return (value.kind() == Constant::Kind::kBool ? IsBoolean(type) : IsString(type)) ? Fit::kFits
                                                                                      : Fit::kMismatch;
  }
  Kind kind = UnderlyingKind(type);
  Constant result = value;
  Fit fit = Fit::kFits;
  if (IsInteger(type)) {
    result = value.ToInt();
    if (!result.is_known()) return Fit::kTruncated;
    if (!IsUntyped(type) &&
        !result.FitsInteger(static_cast<int>(8 * sizes.Sizeof(type)), !IsUnsigned(type))) {
      return value.kind() == Constant::Kind::kInt ? Fit::kOverflows : Fit::kTruncated;
    }
  } else if (IsFloat(type)) {
    result = value.ToFloat();
    if (!result.is_known()) return Fit::kTruncated;
    if (!IsUntyped(type)) fit = RoundFloat(result, kind == Kind::kFloat32);
  } else if (!IsComplex(type)) {
    return Fit::kMismatch;
  } else {
    Constant parts[] = {value.Real().ToFloat(), value.Imag().ToFloat()};
    for (Constant& part : parts) {
      if (!IsUntyped(type)) fit = std::max(fit, RoundFloat(part, kind == Kind::kComplex64));
    }
    result = Constant::Complex(parts[0], parts[1]);
  }
  if (fit == Fit::kFits) value = result;
  return fit;
}

bool EmbedsInvalidType(const Type* type, int depth) {
  constexpr int kMaxDepth = 4;
  const Type* underlying = Underlying(type->kind == Kind::kPointer ? type->elem : type);
  return !IsValid(underlying) ||
         (depth < kMaxDepth && std::ranges::any_of(underlying->fields, [&](const Field& field) {
            return field.embedded && EmbedsInvalidType(field.type, depth + 1);
          }));
}

}  // namespace goral::types
