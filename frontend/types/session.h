// One thread's work on a package: resolving its declarations, or checking one of its bodies.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "frontend/syntax/views.h"
#include "frontend/types/declaration.h"
#include "frontend/types/program.h"

namespace goral::types {

class Checker;

class Session final : public Resolver {
 public:
  Session(Program& program, const Package& package) : program_(program), package_(package) {}

  Program& program() const { return program_; }
  const Package& package() const { return package_; }
  PackageState& state() const { return *package_.state; }
  int error_count() const { return error_count_; }

  void Error(Pos pos, const std::string& message);
  void Redeclared(const Object& object, const Object& other);
  // The objects refer to each other in this order, and the last to the first, at which it is reported.
  void ReportCycle(const std::vector<const Object*>& cycle);

  void Resolve(const Object& object) override;
  void ResolveConstraints(Declaration& generic_type) override;
  // Runs `work` with the object marked as under way, so that a reference back to it is seen as a cycle.
  void WhileResolving(const Object& object, const std::function<void()>& work);

  // Each checks the body unless that has been done.
  void CheckBody(const Func& func);
  void CheckBody(const Initializer& initializer);
  // Null if the body is in memory anyway, or has errors.
  std::shared_ptr<const Body> Borrow(const Func& func);
  std::shared_ptr<const Body> Borrow(const Initializer& initializer);
  // Checks the body unless that is done, and keeps only its references if it can be parsed again.
  void Vet(const Func& func);
  void Vet(const Initializer& initializer);

  // Puts off a check that needs types which may still be under way.
  void Later(FileScope& file, std::function<void(Checker&)> check);
  void RunDeferredChecks();

 private:
  struct DeferredCheck {
    FileScope* file;
    std::function<void(Checker&)> run;
  };

  // Null if the body must be kept, or is.
  static const syntax::Part* PartToLend(const Func& func);
  const syntax::Part* PartToLend(const Initializer& initializer) const;
  std::shared_ptr<const Body> CheckOnLoan(Declaration& declaration, const syntax::Part& part, Body body);
  void ResolveVar(Var& var);
  const Type* TypeOfLiteral(const Initializer& initializer);
  void CheckPart(Declaration& declaration, syntax::NodeId part, Body& body);
  bool ParseAndCheck(FileScope& file, syntax::Part& part, Body& body);

  Program& program_;
  const Package& package_;
  std::vector<const Object*> under_way_;
  std::vector<DeferredCheck> deferred_;
  int error_count_ = 0;
};

// Creates the objects of the package's files, without their types: collect.cpp.
void CollectObjects(Session& session, Package& package,
                    std::span<const std::vector<const Package*>> imported);
// Applies the //go: comments of all files to the collected objects: directives.cpp.
void ApplyDirectives(Session& session, Package& package);
// Fills PackageState::init_order, and reports cycles: init_order.cpp.
void OrderInitializers(Session& session);

// The type parameters that a list of kField declares, without their constraints.
std::vector<const Type*> NewTypeParams(const syntax::Tree& tree, syntax::NodeList fields,
                                       const Package& package, Declaration* generic_type);

}  // namespace goral::types
