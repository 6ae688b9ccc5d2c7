#include "frontend/types/infer.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/types/declaration.h"
#include "frontend/types/relations.h"
#include "support/permanent.h"

namespace goral::types {

TypeList RenameTypeParams(TypeList params) {
  std::vector<const Type*> renamed;
  for (const Type* param : params) {
    auto* name = NewPermanent<TypeName>();
    name->name = param->decl->name;
    renamed.push_back(NewTypeParam(*name));
  }
  for (size_t i = 0; i < params.size(); ++i) {
    if (const Type* constraint = ConstraintOf(params[i]))
      renamed[i]->decl->constraint = Subst(constraint, params, renamed);
  }
  return CopyPermanent(renamed);
}

void Inference::AddParams(TypeList params, TypeList args) {
  for (size_t i = 0; i < params.size(); ++i) {
    groups_.push_back(static_cast<int>(params_.size()));
    params_.push_back(params[i]);
    solutions_.push_back(i < args.size() ? args[i] : nullptr);
    untyped_.push_back(nullptr);
  }
}

int Inference::IndexOf(const Type* type) const {
  if (!IsTypeParam(type)) return -1;
  auto found = std::ranges::find(params_, type);
  return found == params_.end() ? -1 : static_cast<int>(found - params_.begin());
}

std::vector<const Type*> Inference::Args() const {
  std::vector<const Type*> args = params_;
  for (size_t i = 0; i < args.size(); ++i) {
    if (const Type* solution = solutions_[groups_[i]]) args[i] = solution;
  }
  return args;
}

const Type* Inference::SubstKnown(const Type* type) const { return Subst(type, params_, Args()); }

bool Inference::UnifyAssignment(const Type* parameter, const Type* argument) {
  bool mentions_params = false;
  for (const Type* type : {parameter, argument}) {
    ForEachTypeParam(type, [&](const Type* param) { mentions_params |= IndexOf(param) >= 0; });
  }
  return !mentions_params || Unify(parameter, argument, Match::kAssignment);
}

bool Inference::Unify(const Type* x, const Type* y, Match match) {
  // Constraints that mention their own parameters can make the types grow without end.
  constexpr int kMaxDepth = 50;
  if (x == y) return true;
  ++depth_;
  bool unified = depth_ <= kMaxDepth && UnifyUnlimited(x, y, match);
  --depth_;
  return unified;
}

bool Inference::UnifyUnlimited(const Type* x, const Type* y, Match match) {
  int x_index = IndexOf(x);
  int y_index = IndexOf(y);
  if (x_index >= 0 && y_index >= 0) return UnifyParams(x_index, y_index, match);
  if (x_index >= 0 || y_index >= 0)
    return x_index >= 0 ? UnifyParam(x_index, y, match) : UnifyParam(y_index, x, match);
  if (match != Match::kExact) {
    if (uses_interfaces_ && (IsInterface(x) || IsInterface(y))) {
      return IsInterface(x) ? UnifyWithInterface(Underlying(x), y) : UnifyWithInterface(Underlying(y), x);
    }
    if (x->kind == Kind::kNamed && !y->decl) x = Underlying(x);
    if (y->kind == Kind::kNamed && !x->decl) y = Underlying(y);
    if (x == y) return true;
  }
  // A type parameter of the enclosing function stands for its one underlying type.
  if (IsTypeParam(y)) std::swap(x, y);
  if (!IsTypeParam(x)) return UnifyStructure(x, y, match);
  const Type* common = CommonUnderlying(x);
  return common && Unify(common, y, Match::kAssignment);
}

bool Inference::UnifyParams(int x, int y, Match match) {
  if (groups_[x] == groups_[y]) return true;
  if (Solution(x) && Solution(y)) return Unify(Solution(x), Solution(y), match);
  if (!Solution(x)) std::swap(x, y);
  std::ranges::replace(groups_, int{groups_[y]}, int{groups_[x]});
  return true;
}

bool Inference::UnifyParam(int index, const Type* type, Match match) {
  const Type* known = Solution(index);
  if (!known) {
    Solution(index) = type;
    return true;
  }
  if (!Unify(known, type, match) || IsInterface(known) != IsInterface(type)) return false;
  // The outcome must not depend on the order of the arguments.
  if (IsInterface(known)) {
    if (known->decl && type->decl) return known == type;
    if (Underlying(known)->methods.size() != Underlying(type)->methods.size()) return false;
  }
  bool is_more_specific =
      type->kind == Kind::kNamed || (type->kind == Kind::kChan && type->dir != ChanDir::kBoth);
  if (match != Match::kExact && known->kind != Kind::kNamed && is_more_specific) Solution(index) = type;
  return true;
}

bool Inference::UnifyWithInterface(const Type* interface, const Type* other) {
  if (IsInterface(other)) {
    other = Underlying(other);
    if (interface->comparable != other->comparable || !std::ranges::equal(interface->terms, other->terms))
      return false;
    if (interface->methods.size() > other->methods.size()) std::swap(interface, other);
  }
  return std::ranges::all_of(interface->methods, [&](const InterfaceMethod& method) {
    Member member = LookupFieldOrMethod(other, method.package, method.name);
    return IsInMethodSet(member) && Unify(method.type, member.type, Match::kExact);
  });
}

bool Inference::UnifyStructure(const Type* x, const Type* y, Match match) {
  if (x->kind != y->kind || x->decl != y->decl || x->length != y->length || x->variadic != y->variadic ||
      x->comparable != y->comparable || (match == Match::kExact && x->dir != y->dir)) {
    return false;
  }
  Match inner = match == Match::kLoose ? Match::kLoose : Match::kExact;
  auto unify = [&](const Type* a, const Type* b) { return Unify(a, b, inner); };
  auto same_name = [](const auto& a, const auto& b) { return a.name == b.name && a.package == b.package; };
  using std::ranges::equal;
  return unify(x->key, y->key) && unify(x->elem, y->elem) && equal(x->params, y->params, unify) &&
         equal(x->results, y->results, unify) && equal(x->terms, y->terms) &&
         equal(x->type_args, y->type_args,
               [&](const Type* a, const Type* b) { return Unify(a, b, match); }) &&
         equal(x->fields, y->fields,
               [&](const Field& a, const Field& b) {
                 return same_name(a, b) && a.embedded == b.embedded && a.tag == b.tag &&
                        unify(a.type, b.type);
               }) &&
         equal(x->methods, y->methods, [&](const InterfaceMethod& a, const InterfaceMethod& b) {
           return same_name(a, b) && Unify(a.type, b.type, Match::kExact);
         });
}

bool Inference::ApplyConstraint(int index) {
  const Type* param = params_[index];
  const Type* constraint = Underlying(param);
  const Type* known = Solution(index);
  bool is_single_type = constraint->terms.size() == 1 && !constraint->terms[0].tilde;
  if (!known) {
    if (is_single_type) Solution(index) = constraint->terms[0].type;
    return true;
  }
  auto fail = [&](std::string_view detail) {
    error_ = fmt::format("{} (type {}) does not satisfy {}{}", TypeString(param), TypeString(known, from_),
                         TypeString(ConstraintOf(param), from_), detail);
    return false;
  };
  const Type* core = is_single_type ? constraint->terms[0].type : CommonUnderlying(param);
  if (core && !Unify(known, core, Match::kLoose)) return fail("");
  // The methods of a solution that still mentions open parameters may yet change.
  if (IndexOf(known) >= 0) return true;
  for (const InterfaceMethod& method : constraint->methods) {
    Member member = LookupFieldOrMethod(known, method.package, method.name);
    if (!member.found() || member.kind == Member::Kind::kField) {
      if (core) continue;
      return fail(fmt::format(" (missing method {})", method.name.text()));
    }
    if (!IsInMethodSet(member))
      return fail(fmt::format(" (method {} has pointer receiver)", method.name.text()));
    if (!Unify(member.type, method.type, Match::kExact))
      return fail(fmt::format(" (wrong type for method {})", method.name.text()));
  }
  return true;
}

bool Inference::ApplyConstraints() {
  auto unknowns = [&] {
    return std::ranges::count_if(groups_, [&](int group) { return !solutions_[group]; });
  };
  for (auto before = unknowns();; before = unknowns()) {
    for (size_t i = 0; i < params_.size(); ++i) {
      if (!ApplyConstraint(static_cast<int>(i))) return false;
    }
    if (unknowns() == before) return true;
  }
}

bool Inference::AddUntyped(const Type* parameter, const Type* untyped) {
  int index = IndexOf(parameter);
  if (index < 0 || Solution(index)) return true;
  const Type*& widest = untyped_[index];
  if (widest && widest != untyped && !(IsNumeric(widest) && IsNumeric(untyped))) {
    error_ = fmt::format("mismatched types {} and {} (cannot infer {})", TypeString(widest),
                         TypeString(untyped), TypeString(parameter));
    return false;
  }
  if (!widest || untyped->kind > widest->kind) widest = untyped;
  return true;
}

bool Inference::Finish() {
  for (size_t i = 0; i < params_.size(); ++i) {
    if (untyped_[i]) solutions_[groups_[i]] = DefaultType(untyped_[i]);
  }
  // Solutions may mention other parameters. Put in those that are closed, until none is left or they are
  // cyclic.
  std::vector<bool> closed(params_.size());
  for (bool progress = true; progress;) {
    progress = false;
    for (size_t i = 0; i < params_.size(); ++i) {
      const Type*& solution = solutions_[groups_[i]];
      bool ready = solution && !closed[i];
      if (ready)
        ForEachTypeParam(solution,
                         [&](const Type* param) { ready &= IndexOf(param) < 0 || closed[IndexOf(param)]; });
      if (!ready) continue;
      if (solution->has_type_params) solution = SubstKnown(solution);
      closed[i] = progress = true;
    }
  }
  auto open = std::find(closed.begin(), closed.end(), false);
  if (open != closed.end()) error_ = "cannot infer " + TypeString(params_[open - closed.begin()]);
  return open == closed.end();
}

}  // namespace goral::types
