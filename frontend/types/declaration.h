// The checker's records of packages, files and declarations.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "frontend/syntax/file.h"
#include "frontend/types/info.h"
#include "frontend/types/object.h"
#include "frontend/types/scope.h"
#include "support/permanent.h"

namespace goral::types {

// Finishes declarations when they are first needed, in whatever order they were written. Only the thread
// that declares a package, or checks a body, can meet one of its unfinished declarations.
class Resolver {
 public:
  // Gives the object its type, or a named type its underlying one. Reports a cycle if that is under way.
  virtual void Resolve(const Object& object) = 0;
  virtual void ResolveConstraints(Declaration& generic_type) = 0;

 protected:
  ~Resolver() = default;
};

struct Import : Object {
  Import() : Object(ObjectKind::kImport) {}
  const Package* imported = nullptr;
  std::atomic<bool> used = false;
};

struct FileScope {
  syntax::File* file = nullptr;
  uint32_t index = 0;  // In Package::files.
  int language_version = 0;
  uint32_t first_ordinal = 0;  // Of its local types.
  std::vector<Import*> imports;
  Scope names;
  Body declarations;  // Side tables for the file's own tree.
};

enum class Progress : uint8_t { kNotStarted, kUnderWay, kDone };

struct Declaration {
  Resolver* resolver = nullptr;
  Object* object = nullptr;
  FileScope* file = nullptr;
  syntax::NodeId node = syntax::NodeId::kNone;  // A spec or a kFuncDecl.
  uint32_t index = 0;                           // Of the name, or of the initializer's value, in the spec.
  Progress progress = Progress::kNotStarted;
  Progress constraints = Progress::kNotStarted;
  bool in_cycle = false;
  bool heads_cycle = false;
  // Of a generic named type: the type parameters whose values are part of its own.
  std::vector<bool> contains_param;
  // Of a constant: as Body::references. Null if it can have none, like nearly all.
  std::vector<const Object*>* references = nullptr;

  std::once_flag checked;
  std::atomic<bool> is_checked = false;
  // What is left of a body that was checked on loan, or only scanned.
  std::atomic<const std::span<const Object* const>*> loan_references = nullptr;
  const Body* body = nullptr;  // Set even if it has errors.
  bool body_has_errors = false;

  void LeaveReferences(const std::vector<const Object*>& all) {
    if (loan_references == nullptr)
      loan_references = NewPermanent<std::span<const Object* const>>(CopyPermanent(all));
  }
};

// A type parameter was given a type argument that mentions type parameters.
struct Instantiation {
  Pos pos;
  const Type* param;
  const Type* argument;
};

struct PackageState {
  Scope scope;
  std::deque<FileScope> files;
  std::vector<const Initializer*> initializers;  // In source order.
  std::atomic<bool> has_errors = false;

  std::once_flag ordered;
  std::vector<const Initializer*> init_order;

  std::mutex mutex;
  std::vector<Instantiation> instantiations;
  std::vector<std::pair<Pos, const Type*>> huge_types;  // No address space can hold them.
};

inline void EnsureResolved(const Object& object) {
  Declaration* declaration = object.declaration;
  if (declaration && declaration->progress != Progress::kDone) declaration->resolver->Resolve(object);
}

// Null while the constraint is being resolved.
const Type* ConstraintOf(const Type* type_param);

// Each gives the name a new type, which is identical to no other, and returns it.
Type* NewNamedType(TypeName& name);
Type* NewTypeParam(TypeName& name);

}  // namespace goral::types
