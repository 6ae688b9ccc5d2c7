// Creates the objects that a package's files declare, and puts them in their scopes.
#include <algorithm>

#include "frontend/syntax/literal.h"
#include "frontend/types/checker.h"
#include "support/permanent.h"

namespace goral::types {
namespace {

std::string Count(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class FileCollector {
 public:
  FileCollector(Session& session, Package& package, FileScope& file)
      : session_(session), package_(package), file_(file), tree_(file.file->tree) {}

  void Imports(std::span<const Package* const> imported) {
    for (size_t i = 0; i < imported.size(); ++i) {
      syntax::ImportSpec spec(tree_, file_.file->imports[i]);
      NodeId name = spec.name();
      auto* import = NewPermanent<Import>();
      import->package = &package_;
      import->imported = imported[i];
      import->name = name == NodeId::kNone ? imported[i]->name : tree_.NameOf(name);
      import->pos = tree_.PosOf(name == NodeId::kNone ? spec.path() : name);
      file_.imports.push_back(import);
      if (import->name == init_) {
        session_.Error(import->pos, "cannot import package as init - init must be a func");
        import->used = true;
      } else if (import->name.text() == ".") {
        for (Object* object : imported[i]->objects) {
          if (IsExported(object->name) && imported[i]->Lookup(object->name) == object)
            AddToFile(*object, *import);
        }
      } else if (import->name != blank_) {
        AddToFile(*import, *import);
      }
    }
  }

  void Declarations() {
    for (NodeId id : file_.file->declarations) {
      switch (tree_.KindOf(id)) {
        case NodeKind::kConstSpec: Consts(id); break;
        case NodeKind::kVarSpec: Vars(id); break;
        case NodeKind::kTypeSpec: TypeSpec(id); break;
        default: FuncDecl(id);
      }
    }
  }

 private:
  void AddToFile(Object& object, const Import& import) {
    if (const Object* other = file_.names.Insert(&object)) {
      Object clash(object.kind);
      clash.name = object.name;
      clash.pos = import.pos;
      session_.Redeclared(clash, *other);
    }
  }

  Declaration* NewDeclaration(NodeId node, size_t index) {
    auto* declaration = NewPermanent<Declaration>();
    declaration->resolver = &session_;
    declaration->file = &file_;
    declaration->node = node;
    declaration->index = static_cast<uint32_t>(index);
    return declaration;
  }

  template <typename T>
  T* NewObject(NodeId name, NodeId node, size_t index = 0) {
    T* object = NewPermanent<T>();
    object->name = tree_.NameOf(name);
    object->pos = tree_.PosOf(name);
    object->package = &package_;
    object->declaration = NewDeclaration(node, index);
    object->declaration->object = object;
    package_.objects.push_back(object);
    return object;
  }

  void Declare(Object& object) {
    bool is_main = object.name == main_ && package_.name == main_;
    if (object.kind != ObjectKind::kFunc && (object.name == init_ || is_main)) {
      session_.Error(object.pos, fmt::format("cannot declare {} - must be func", object.name.text()));
    } else if (object.name != blank_) {
      if (const Object* other = package_.state->scope.Insert(&object)) session_.Redeclared(object, *other);
    }
  }

  void Consts(NodeId spec) {
    NodeList names = syntax::ConstSpec(tree_, spec).names();
    for (size_t i = 0; i < names.size(); ++i) Declare(*NewObject<Const>(names[i], spec, i));
  }

  void Vars(NodeId spec) {
    NodeList names = syntax::VarSpec(tree_, spec).names();
    size_t values = syntax::VarSpec(tree_, spec).values().size();
    std::vector<Var*> list;
    for (size_t i = 0; i < names.size(); ++i) Declare(*list.emplace_back(NewObject<Var>(names[i], spec, i)));
    if (values > 1 && values != names.size()) {
      session_.Error(list[0]->pos, fmt::format("assignment mismatch: {} but {}",
                                               Count(names.size(), "variable"), Count(values, "value")));
    }
    std::span<Var* const> vars = values == 0 ? std::span<Var* const>() : CopyPermanent(list);
    for (size_t i = 0; i < values; ++i) {
      auto* initializer = NewPermanent<Initializer>();
      if (i < vars.size()) initializer->variables = values == 1 ? vars : vars.subspan(i, 1);
      initializer->declaration = NewDeclaration(spec, i);
      for (Var* var : initializer->variables) var->initializer = initializer;
      package_.state->initializers.push_back(initializer);
    }
  }

  void TypeSpec(NodeId spec) {
    syntax::TypeSpec written(tree_, spec);
    auto* name = NewObject<TypeName>(written.name(), spec);
    name->is_alias = written.is_alias();
    name->type_params =
        CopyPermanent(NewTypeParams(tree_, written.type_params(), package_, name->declaration));
    if (!name->is_alias) NewNamedType(*name);
    Declare(*name);
  }

  void FuncDecl(NodeId decl) {
    syntax::FuncDecl written(tree_, decl);
    auto* func = NewObject<Func>(written.name(), decl);
    func->has_body = written.body() != NodeId::kNone;
    if (written.is_method()) return;
    if (func->name == init_) {
      package_.init_functions.push_back(func);
    } else {
      Declare(*func);
    }
  }

  Session& session_;
  Package& package_;
  FileScope& file_;
  const syntax::Tree& tree_;
  const Name blank_ = GetUniverse().blank;
  const Name init_{"init"};
  const Name main_{"main"};
};

// Methods must be known before any type is resolved, so the receiver's base is found from the syntax alone.
void AttachMethod(Session& session, Func& method) {
  const syntax::Tree* tree = &method.declaration->file->file->tree;
  NodeId type = syntax::Field(*tree, syntax::FuncDecl(*tree, method.declaration->node).receiver()).type();
  for (std::vector<const Object*> aliases;;) {
    type = tree->Unparen(type);
    if ((*tree)[type].op == Op::kDeref) {
      method.has_pointer_receiver = true;
      type = tree->Unparen(syntax::Unary(*tree, type).operand());
    }
    if (tree->KindOf(type) == NodeKind::kIndex && aliases.empty())
      type = syntax::IndexExpr(*tree, type).operand();
    if (tree->KindOf(type) != NodeKind::kName) return;
    Object* object = session.state().scope.Lookup(tree->NameOf(type));
    if (!object || !object->AsTypeName() || std::ranges::count(aliases, object) > 0) return;
    auto& base = static_cast<TypeName&>(*object);
    if (base.is_alias) {
      aliases.push_back(object);
      tree = &base.declaration->file->file->tree;
      type = syntax::TypeSpec(*tree, base.declaration->node).type();
      continue;
    }
    method.receiver_base = &base;
    if (method.name == GetUniverse().blank) return;
    auto other = method.declaration->file->file->bodies_skipped
                     ? base.methods.end()
                     : std::ranges::find(base.methods, method.name, &Func::name);
    if (other == base.methods.end()) return base.methods.push_back(&method);
    return session.Error(
        method.pos, fmt::format("method {}.{} already declared at {}", base.name.text(), method.name.text(),
                                session.program().diagnostics().Describe((*other)->pos)));
  }
}

void CheckImportClashes(Session& session, const FileScope& file) {
  auto check = [&](const Object& imported, std::string_view how, const Import& import) {
    if (const Object* own = session.state().scope.Lookup(imported.name)) {
      session.Error(own->pos,
                    fmt::format("{0} already declared through {1} of package {2} ({3})\n\t{4}: other "
                                "declaration of {0}",
                                own->name.text(), how, import.imported->name.text(),
                                syntax::Quote(import.imported->path.text()),
                                session.program().diagnostics().Describe(import.pos)));
    }
  };
  for (const Import* import : file.imports) {
    check(*import, "import", *import);
    if (import->name.text() != ".") continue;
    for (const Object* object : import->imported->objects) {
      if (file.names.Lookup(object->name) == object) check(*object, "dot-import", *import);
    }
  }
}

}  // namespace

std::vector<const Type*> NewTypeParams(const syntax::Tree& tree, NodeList fields, const Package& package,
                                       Declaration* generic_type) {
  std::vector<const Type*> params;
  for (NodeId field : fields) {
    for (NodeId id : syntax::Field(tree, field).names()) {
      auto* name = NewPermanent<TypeName>();
      name->is_local = true;
      name->name = tree.NameOf(id);
      name->pos = tree.PosOf(id);
      name->package = &package;
      name->declaration = generic_type;
      params.push_back(NewTypeParam(*name));
    }
  }
  return params;
}

void CollectObjects(Session& session, Package& package,
                    std::span<const std::vector<const Package*>> imported) {
  // A build constraint can raise the language of a file, but lowers it no further than this.
  constexpr int kOldestFileVersion = 21;
  uint32_t ordinal = 1;
  for (syntax::File* file : package.files) {
    FileScope& scope = package.state->files.emplace_back();
    scope.file = file;
    scope.index = static_cast<uint32_t>(package.state->files.size() - 1);
    scope.language_version = file->language_version != 0
                                 ? std::max(file->language_version, kOldestFileVersion)
                             : package.language_version != 0 ? package.language_version
                                                             : kLanguageVersion;
    scope.first_ordinal = ordinal;
    ordinal += static_cast<uint32_t>(file->local_types.size());
    scope.declarations.tree = &file->tree;
    if (file->tree.IsBlank(file->package_name)) {
      session.Error(file->tree.PosOf(file->package_name), "invalid package name _");
    }
    FileCollector collector(session, package, scope);
    collector.Imports(imported[scope.index]);
    collector.Declarations();
  }
  for (const FileScope& file : package.state->files) CheckImportClashes(session, file);
  for (Object* object : package.objects) {
    const Declaration& declaration = *object->declaration;
    if (object->AsFunc() && syntax::FuncDecl(declaration.file->file->tree, declaration.node).is_method()) {
      AttachMethod(session, static_cast<Func&>(*object));
    }
  }
}

}  // namespace goral::types
