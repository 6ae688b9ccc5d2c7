// The packages of a build, and the entry points of the type checker.
#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "frontend/types/info.h"
#include "frontend/types/object.h"
#include "frontend/types/type.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace goral::types {

// The N of the newest language version go1.N.
inline constexpr int kLanguageVersion = 26;
// Limits what a function takes and returns, and the array that a range clause copies.
inline constexpr int64_t kMaxFrameBytes = int64_t{1} << 30;

// Any thread may call any member. Errors go to diagnostics().
class Program {
 public:
  Program(SourceMap& sources, Diagnostics& diagnostics, int word_size)
      : sources_(sources), diagnostics_(diagnostics), sizes_(word_size) {}

  SourceMap& sources() const { return sources_; }
  Diagnostics& diagnostics() const { return diagnostics_; }
  const Sizes& sizes() const { return sizes_; }

  // Resolves everything at package level. `imported` has, for each file, the package of each import in
  // order; those must be declared already. Returns whether there was no error.
  bool Declare(Package& package, std::span<const std::vector<const Package*>> imported);
  // Takes out a declared package that no other one in the program imports.
  void Forget(const Package& package);
  // The declared packages, sorted by path.
  std::vector<const Package*> Packages() const;
  // Null if no such package is declared.
  const Package* FindPackage(Name path) const;
  static const Package* UnsafePackage();

  // Parses and checks the body when first asked. Null if it has errors or there is none.
  const Body* CheckedBody(const Func& func);
  const Body* CheckedBody(const Initializer& initializer);
  // The same as CheckedBody, but where it can it parses and checks the body anew, and the result goes with
  // its last owner. Most bodies are read only once, and their trees are a third of a build's memory.
  std::shared_ptr<const Body> BodyOnLoan(const Func& func);
  std::shared_ptr<const Body> BodyOnLoan(const Initializer& initializer);
  // Reports the body's errors, and frees what can be made again.
  void Vet(const Func& func);
  // The package's initializers, in the order in which the Go spec runs them. Checks the bodies they reach.
  std::span<const Initializer* const> InitOrder(const Package& package);

  // Checks all that is left of the package, and reports what only the whole of it can show: unused imports,
  // initialization cycles and endless instantiation. Returns whether the package is free of errors.
  bool CheckWhole(const Package& package);

 private:
  SourceMap& sources_;
  Diagnostics& diagnostics_;
  Sizes sizes_;
  mutable std::mutex mutex_;
  std::unordered_map<Name, const Package*> packages_;
};

}  // namespace goral::types
