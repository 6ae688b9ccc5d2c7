// Infers type arguments by unifying types, as the spec's appendix describes.
#pragma once

#include <string>
#include <vector>

#include "frontend/types/type.h"

namespace goral::types {

class Inference {
 public:
  // `from` is the package in whose words messages are written.
  Inference(const Package* from, int language_version)
      : from_(from), uses_interfaces_(language_version >= 21) {}

  // Adds type parameters to solve for; the first ones have the given arguments. They must not occur in the
  // type of any ordinary argument.
  void AddParams(TypeList params, TypeList args);
  TypeList params() const { return params_; }

  // Each returns false on a contradiction, which error() then describes, if it can.
  bool UnifyAssignment(const Type* parameter, const Type* argument);
  bool ApplyConstraints();
  // Notes that an untyped constant is passed for a parameter of this type. Comes after the two above.
  bool AddUntyped(const Type* parameter, const Type* untyped);
  // Returns false if some type argument is still unknown.
  bool Finish();

  // Complete after Finish.
  std::vector<const Type*> Args() const;
  // The type, with what is known so far put in.
  const Type* SubstKnown(const Type* type) const;
  const std::string& error() const { return error_; }

 private:
  enum class Match : uint8_t {
    kExact,
    kLoose,       // At all levels.
    kAssignment,  // Loose at the top level, and exact below.
  };

  // -1 if the type is none of the parameters.
  int IndexOf(const Type* type) const;
  const Type*& Solution(int index) { return solutions_[groups_[index]]; }
  const Type* Solution(int index) const { return solutions_[groups_[index]]; }
  bool Unify(const Type* x, const Type* y, Match match);
  bool UnifyUnlimited(const Type* x, const Type* y, Match match);
  bool UnifyParams(int x, int y, Match match);
  bool UnifyParam(int index, const Type* type, Match match);
  bool UnifyWithInterface(const Type* interface, const Type* other);
  bool UnifyStructure(const Type* x, const Type* y, Match match);
  bool ApplyConstraint(int index);

  const Package* from_;
  bool uses_interfaces_;
  std::vector<const Type*> params_;
  std::vector<int> groups_;  // Parameters that are known to be equal share a solution.
  std::vector<const Type*> solutions_;
  std::vector<const Type*> untyped_;
  std::string error_;
  int depth_ = 0;
};

// Calls visit for each occurrence of a type parameter.
template <typename Visit>
void ForEachTypeParam(const Type* type, const Visit& visit) {
  if (!type || !type->has_type_params) return;
  if (type->kind == Kind::kTypeParam) return visit(type);
  for (const Type* part : {type->elem, type->key}) ForEachTypeParam(part, visit);
  for (TypeList list : {type->params, type->results, type->type_args}) {
    for (const Type* part : list) ForEachTypeParam(part, visit);
  }
  for (const Field& field : type->fields) ForEachTypeParam(field.type, visit);
  for (const InterfaceMethod& method : type->methods) ForEachTypeParam(method.type, visit);
  for (const Term& term : type->terms) ForEachTypeParam(term.type, visit);
}

// New type parameters with the same names and matching constraints.
TypeList RenameTypeParams(TypeList params);

}  // namespace goral::types
