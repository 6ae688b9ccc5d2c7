#include "frontend/types/program.h"

#include <algorithm>
#include <unordered_map>

#include "frontend/syntax/literal.h"
#include "frontend/types/infer.h"
#include "frontend/types/session.h"
#include "frontend/types/universe.h"
#include "support/components.h"

namespace goral::types {
namespace {

const Body* IfFreeOfErrors(const Declaration& declaration) {
  return declaration.body_has_errors ? nullptr : declaration.body;
}

void ReportUnusedImports(Session& session) {
  for (const FileScope& file : session.state().files) {
    for (size_t i = 0; i < file.imports.size(); ++i) {
      const Import& import = *file.imports[i];
      std::string_view name = import.name.text();
      if (import.used || name == "_") continue;
      const syntax::Tree& tree = file.file->tree;
      std::string path =
          syntax::StringValue(tree.LiteralText(syntax::ImportSpec(tree, file.file->imports[i]).path()));
      bool is_renamed = name != "." && name != path.substr(path.rfind('/') + 1);
      session.Error(import.pos, fmt::format("{} imported{}{} and not used", syntax::Quote(path),
                                            is_renamed ? " as " : "", is_renamed ? name : ""));
    }
  }
}

void ReportMisplacedBodies(Session& session) {
  const Package& package = session.package();
  for (const Object* object : package.objects) {
    const Func* func = object->AsFunc();
    if (!func) continue;
    if (func->has_body && func->directives.noescape) {
      session.Error(func->pos, "can only use //go:noescape with external func implementations");
    }
    if (func->has_body || package.has_assembly || package.in_goroot || func->name.text() == "_") continue;
    if (func->directives.wasm_import_name.empty() && std::ranges::count(package.linknamed, func) == 0) {
      session.Error(func->pos, "missing function body");
    }
  }
}

void ReportSizes(Session& session) {
  const Package& package = session.package();
  for (auto [pos, type] : session.state().huge_types) {
    session.Error(pos, fmt::format("type {} larger than address space", TypeString(type, &package)));
  }
  // Large variables move to the heap, but arguments cannot.
  for (const Object* object : package.objects) {
    const Func* func = object->AsFunc();
    if (!func || !func->type_params.empty()) continue;
    std::vector<const Type*> all(func->type->params.begin(), func->type->params.end());
    all.insert(all.end(), func->type->results.begin(), func->type->results.end());
    if (func->receiver) all.push_back(func->receiver);
    if (session.program().sizes().Sizeof(TupleOf(all)) >= kMaxFrameBytes) {
      session.Error(func->pos, "stack frame too large (>1GB); pass large values by pointer");
    }
  }
}

// There are endlessly many instances if a type parameter flows back to itself inside a larger type.
void ReportEndlessInstantiation(Session& session) {
  std::vector<Instantiation>& instantiations = session.state().instantiations;
  std::unordered_map<const Type*, uint32_t> numbers;
  std::vector<std::vector<uint32_t>> flows_to;
  auto number = [&](const Type* param) {
    auto [entry, is_new] = numbers.try_emplace(param, static_cast<uint32_t>(flows_to.size()));
    if (is_new) flows_to.emplace_back();
    return entry->second;
  };
  for (const Instantiation& instantiation : instantiations) {
    uint32_t to = number(instantiation.param);
    ForEachTypeParam(instantiation.argument,
                     [&](const Type* source) { flows_to[number(source)].push_back(to); });
  }
  std::vector<uint32_t> leaders = ComponentLeaders(flows_to);
  const SourceMap& sources = session.program().sources();
  std::ranges::sort(instantiations, {}, [&](const Instantiation& instantiation) {
    return std::pair(sources.FileOf(instantiation.pos).path().text(), instantiation.pos);
  });
  for (auto [pos, param, argument] : instantiations) {
    if (argument->kind == Kind::kTypeParam) continue;
    uint32_t leader = leaders[number(param)];
    bool is_cycle = false;
    ForEachTypeParam(argument, [&](const Type* source) { is_cycle |= leaders[number(source)] == leader; });
    if (!is_cycle) continue;
    return session.Error(param->decl->pos,
                         fmt::format("instantiation cycle\n\t{}: {} instantiated as {}",
                                     session.program().diagnostics().Describe(pos), TypeString(param),
                                     TypeString(argument, &session.package())));
  }
}

}  // namespace

const Object* Package::Lookup(Name wanted) const { return state->scope.Lookup(wanted); }

const Package* Program::UnsafePackage() { return &GetUniverse().unsafe; }

bool Program::Declare(Package& package, std::span<const std::vector<const Package*>> imported) {
  package.state = new PackageState;
  Session session(*this, package);
  CollectObjects(session, package, imported);
  ApplyDirectives(session, package);
  for (const Object* object : package.objects) EnsureResolved(*object);
  session.RunDeferredChecks();
  for (FileScope& file : package.state->files) file.declarations.nodes = {};
  std::lock_guard lock(mutex_);
  packages_.emplace(package.path, &package);
  return !package.state->has_errors;
}

void Program::Forget(const Package& package) {
  std::lock_guard lock(mutex_);
  packages_.erase(package.path);
}

std::vector<const Package*> Program::Packages() const {
  std::lock_guard lock(mutex_);
  std::vector<const Package*> packages;
  packages.reserve(packages_.size());
  for (const auto& entry : packages_) packages.push_back(entry.second);
  std::ranges::sort(packages, Name::ByText, &Package::path);
  return packages;
}

const Package* Program::FindPackage(Name path) const {
  std::lock_guard lock(mutex_);
  auto found = packages_.find(path);
  return found == packages_.end() ? nullptr : found->second;
}

const Body* Program::CheckedBody(const Func& func) {
  if (!func.has_body) return nullptr;
  Session(*this, *func.package).CheckBody(func);
  return IfFreeOfErrors(*func.declaration);
}

std::shared_ptr<const Body> Program::BodyOnLoan(const Func& func) {
  if (func.has_body) {
    if (std::shared_ptr<const Body> body = Session(*this, *func.package).Borrow(func)) return body;
  }
  return {std::shared_ptr<void>(), CheckedBody(func)};
}

std::shared_ptr<const Body> Program::BodyOnLoan(const Initializer& initializer) {
  if (std::shared_ptr<const Body> body =
          Session(*this, *initializer.variables[0]->package).Borrow(initializer))
    return body;
  return {std::shared_ptr<void>(), CheckedBody(initializer)};
}

void Program::Vet(const Func& func) {
  if (func.has_body) Session(*this, *func.package).Vet(func);
}

const Body* Program::CheckedBody(const Initializer& initializer) {
  Session(*this, *initializer.variables[0]->package).CheckBody(initializer);
  return IfFreeOfErrors(*initializer.declaration);
}

std::span<const Initializer* const> Program::InitOrder(const Package& package) {
  std::call_once(package.state->ordered, [&] {
    Session session(*this, package);
    OrderInitializers(session);
  });
  return package.state->init_order;
}

bool Program::CheckWhole(const Package& package) {
  Session session(*this, package);
  for (const Object* object : package.objects) {
    if (const Func* func = object->AsFunc(); func && func->has_body) session.Vet(*func);
  }
  for (const Initializer* initializer : package.state->initializers) session.Vet(*initializer);
  InitOrder(package);
  ReportUnusedImports(session);
  if (package.state->has_errors) return false;
  ReportMisplacedBodies(session);
  ReportSizes(session);
  ReportEndlessInstantiation(session);
  return !package.state->has_errors;
}

}  // namespace goral::types
