#include "frontend/types/session.h"

#include <algorithm>

#include "frontend/types/checker.h"
#include "support/limit.h"
#include "support/permanent.h"
#include "support/thread_pool.h"

namespace goral::types {
namespace {

// A cycle is reported at its first object that is no alias.
bool DeclaredBefore(const Object* a, const Object* b) {
  auto key = [](const Object* object) {
    bool is_alias = object->AsTypeName() && object->AsTypeName()->is_alias;
    return std::tuple(is_alias, object->declaration->file->index, object->pos);
  };
  return key(a) < key(b);
}

// The kInitializer of an Initializer's declaration.
NodeId ValueOf(const Declaration& declaration) {
  const syntax::Tree& tree = declaration.file->file->tree;
  return syntax::VarSpec(tree, declaration.node).values()[declaration.index];
}

}  // namespace

void Session::Error(Pos pos, const std::string& message) {
  ++error_count_;
  bool follows_error = state().has_errors.exchange(true);
  // A message about something invalid only echoes the error that made it so.
  size_t invalid = message.find("invalid type", 1);
  if (!follows_error || invalid == std::string::npos) program_.diagnostics().Error(pos, "{}", message);
}

void Session::Redeclared(const Object& object, const Object& other) {
  Error(object.pos, fmt::format("{0} redeclared in this block\n\t{1}: other declaration of {0}",
                                object.name.text(), program_.diagnostics().Describe(other.pos)));
}

void Session::ReportCycle(const std::vector<const Object*>& cycle) {
  std::string_view name = cycle[0]->name.text();
  bool is_type = cycle[0]->kind == ObjectKind::kTypeName;
  bool has_type = std::ranges::any_of(cycle, &Object::AsTypeName);
  std::string message;
  if (cycle.size() == 1) {
    message = fmt::format("{}: {} refers to itself",
                          is_type ? "invalid recursive type" : "initialization cycle", name);
  } else {
    message = is_type    ? "invalid recursive type "
              : has_type ? "invalid cycle in declaration of "
                         : "initialization cycle for ";
    message += name;
    for (size_t i = 0; i < cycle.size(); ++i) {
      message += fmt::format("\n\t{}: {} refers to {}", program_.diagnostics().Describe(cycle[i]->pos),
                             cycle[i]->name.text(), cycle[(i + 1) % cycle.size()]->name.text());
    }
  }
  Error(cycle[0]->pos, message);
}

void Session::WhileResolving(const Object& object, const std::function<void()>& work) {
  object.declaration->progress = Progress::kUnderWay;
  under_way_.push_back(&object);
  work();
  under_way_.pop_back();
  object.declaration->progress = Progress::kDone;
}

void Session::Resolve(const Object& object) {
  Declaration& declaration = *object.declaration;
  if (declaration.progress == Progress::kUnderWay) {
    std::vector<const Object*> cycle(std::ranges::find(under_way_, &object), under_way_.end());
    // Plain functions may mention each other in their signatures: see Checker::ObjectOperand.
    auto is_function = [](const Object* member) {
      const Declaration& own = *member->declaration;
      return member->AsFunc() && !syntax::FuncDecl(own.file->file->tree, own.node).is_method();
    };
    if (std::ranges::all_of(cycle, is_function)) return;
    std::ranges::rotate(cycle, std::ranges::min_element(cycle, DeclaredBefore));
    // Cycles of types overlap in many ways for one mistake. Those of constants are mistakes of their own.
    bool is_new =
        object.kind == ObjectKind::kConst ? !cycle[0]->declaration->heads_cycle : !declaration.in_cycle;
    if (is_new) ReportCycle(cycle);
    cycle[0]->declaration->heads_cycle = true;
    for (const Object* member : cycle) member->declaration->in_cycle = true;
    return;
  }
  if (ThreadPool::StackIsLow()) {
    PastLimit(fmt::format(
        "{}: {} starts a chain of over {} declarations, each of which needs a later one; reorder them",
        program_.diagnostics().Describe(under_way_[0]->pos), under_way_[0]->name.text(), under_way_.size()));
  }
  WhileResolving(object, [&] {
    Object& target = *declaration.object;
    if (target.kind == ObjectKind::kVar) return ResolveVar(static_cast<Var&>(target));
    Checker(*this, *declaration.file).PackageLevelObject(target);
  });
}

void Session::ResolveVar(Var& var) {
  Declaration& declaration = *var.declaration;
  if (syntax::VarSpec(declaration.file->file->tree, declaration.node).type() != NodeId::kNone) {
    Checker(*this, *declaration.file).PackageLevelObject(var);
  } else if (var.initializer && var.initializer->declaration->progress == Progress::kUnderWay) {
    // Another variable of the same initializer is waiting for this one.
    Resolve(var);
  } else if (var.initializer) {
    var.initializer->declaration->progress = Progress::kUnderWay;
    if (!var.type && declaration.file->file->bodies_skipped) var.type = TypeOfLiteral(*var.initializer);
    if (!var.type) Vet(*var.initializer);
    var.initializer->declaration->progress = Progress::kDone;
  }
  if (!var.type) var.type = InvalidType();
}

// Much of the library's text is tables, which a build with a warm cache has no need to read.
const Type* Session::TypeOfLiteral(const Initializer& initializer) {
  if (initializer.variables.size() != 1) return nullptr;
  const Declaration& declaration = *initializer.declaration;
  const syntax::File& file = *declaration.file->file;
  const syntax::Part& part = file.parts[file.tree.PartIndex(ValueOf(declaration))];
  Body& body = *NewPermanent<Body>();
  body.initializer = &initializer;
  body.tree = (part.outline ? part.outline : part.tree).get();
  body.package = &package_;
  body.language_version = declaration.file->language_version;
  return Checker(*this, *declaration.file, body).TypeOfLiteral();
}

void Session::ResolveConstraints(Declaration& generic_type) {
  if (generic_type.constraints != Progress::kNotStarted) return;
  Checker(*this, *generic_type.file).PackageLevelConstraints(static_cast<TypeName&>(*generic_type.object));
}

// Returns whether there was no error.
bool Session::ParseAndCheck(FileScope& file, syntax::Part& part, Body& body) {
  int errors = error_count_;
  if (part.tree || ParseBody(file.file->tree.source(), part, program_.diagnostics())) {
    if (body.memory == nullptr) part.tree->ShrinkToFit();
    body.tree = part.tree.get();
    body.package = &package_;
    body.language_version = file.language_version;
    body.nodes.resize(part.tree->size());
    Checker(*this, file, body).WholeBody();
    if (under_way_.empty()) RunDeferredChecks();
  } else {
    ++error_count_;
    state().has_errors = true;
  }
  return errors == error_count_;
}

void Session::CheckPart(Declaration& declaration, NodeId part_node, Body& body) {
  syntax::File& file = *declaration.file->file;
  declaration.body_has_errors =
      !ParseAndCheck(*declaration.file, file.parts[file.tree.PartIndex(part_node)], body);
  declaration.body = &body;
  declaration.is_checked = true;
}

const syntax::Part* Session::PartToLend(const Func& func) {
  const Declaration& declaration = *func.declaration;
  syntax::File& file = *declaration.file->file;
  syntax::Part& part = file.parts[file.tree.PartIndex(syntax::FuncDecl(file.tree, declaration.node).body())];
  return part.is_self_contained && func.type_params.empty() && !declaration.is_checked ? &part : nullptr;
}

// An initializer is read several times. That is worth it for the tables of generated code, which may take a
// tenth of a build's memory. In GOROOT every build would pay, but for plain tables, which are read once.
const syntax::Part* Session::PartToLend(const Initializer& initializer) const {
  const Declaration& declaration = *initializer.declaration;
  const syntax::File& file = *declaration.file->file;
  const syntax::Part& part = file.parts[file.tree.PartIndex(ValueOf(declaration))];
  bool is_lent = part.is_self_contained && part.is_large() && initializer.variables.size() == 1;
  bool is_worth_it = !package_.in_goroot || declaration.loan_references != nullptr;
  return is_lent && is_worth_it && !declaration.is_checked ? &part : nullptr;
}

std::shared_ptr<const Body> Session::CheckOnLoan(Declaration& declaration, const syntax::Part& part,
                                                 Body body) {
  struct Loan {
    std::pmr::monotonic_buffer_resource memory;
    syntax::Part part;
    Body body;
  };
  auto loan = std::make_shared<Loan>();
  loan->part = {part.offset, part.size, part.is_initializer};
  loan->body = std::move(body);
  loan->body.memory = &loan->memory;
  bool is_sound = ParseAndCheck(*declaration.file, loan->part, loan->body);
  declaration.LeaveReferences(loan->body.references);
  return {loan, is_sound ? &loan->body : nullptr};
}

std::shared_ptr<const Body> Session::Borrow(const Func& func) {
  const syntax::Part* part = PartToLend(func);
  return part != nullptr ? CheckOnLoan(*func.declaration, *part, {.func = &func}) : nullptr;
}

std::shared_ptr<const Body> Session::Borrow(const Initializer& initializer) {
  const syntax::Part* part = PartToLend(initializer);
  return part != nullptr ? CheckOnLoan(*initializer.declaration, *part, {.initializer = &initializer})
                         : nullptr;
}

void Session::Vet(const Initializer& initializer) {
  if (initializer.declaration->loan_references != nullptr) return;
  if (PartToLend(initializer) != nullptr) {
    Borrow(initializer);
  } else {
    CheckBody(initializer);
  }
}

void Session::Vet(const Func& func) {
  if (func.declaration->loan_references != nullptr) return;
  if (PartToLend(func) != nullptr) {
    Borrow(func);
  } else {
    CheckBody(func);
  }
}

void Session::CheckBody(const Func& func) {
  Declaration& declaration = *func.declaration;
  std::call_once(declaration.checked, [&] {
    Body* body = NewPermanent<Body>();
    body->func = &func;
    CheckPart(declaration, syntax::FuncDecl(declaration.file->file->tree, declaration.node).body(), *body);
  });
}

void Session::CheckBody(const Initializer& initializer) {
  Declaration& declaration = *initializer.declaration;
  std::call_once(declaration.checked, [&] {
    Body* body = NewPermanent<Body>();
    body->initializer = &initializer;
    CheckPart(declaration, ValueOf(declaration), *body);
  });
}

void Session::Later(FileScope& file, std::function<void(Checker&)> check) {
  deferred_.push_back({&file, std::move(check)});
}

void Session::RunDeferredChecks() {
  while (!deferred_.empty()) {
    for (DeferredCheck& check : std::exchange(deferred_, {})) {
      Checker checker(*this, *check.file);
      check.run(checker);
    }
  }
}

}  // namespace goral::types
