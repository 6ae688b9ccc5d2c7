#include "frontend/ssagen/context.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/ssagen/assembly.h"
#include "frontend/ssagen/captures.h"
#include "frontend/ssagen/initializers.h"
#include "frontend/ssagen/intrinsics.h"
#include "frontend/ssagen/translator.h"
#include "support/check.h"
#include "support/permanent.h"
#include "support/text.h"

namespace goral::ssagen {
namespace {

bool HasDefinition(const types::Object& object) {
  const types::Func* func = object.AsFunc();
  return func != nullptr ? func->has_body || FindIntrinsic(*func) != nullptr
                         : object.AsVar()->initializer != nullptr;
}

Name Unvendored(Name symbol) {
  constexpr std::string_view kVendor = "/vendor/";
  std::string text = "/" + std::string(symbol.text());
  size_t vendor = text.rfind(kVendor);
  return vendor == std::string::npos ? symbol : Name(text.substr(vendor + kVendor.size()));
}

// Those that lie in no other.
int CountLiterals(const syntax::Tree& tree, syntax::NodeId root) {
  int count = 0;
  for (std::vector work = {root}; !work.empty();) {
    syntax::NodeId id = work.back();
    work.pop_back();
    if (tree.KindOf(id) == syntax::Kind::kFuncLit) {
      ++count;
    } else {
      tree.ForEachChild(id, [&](syntax::NodeId child) { work.push_back(child); });
    }
  }
  return count;
}

}  // namespace

Name OwnName(const types::Object& object) {
  if (!object.linkname.empty()) return object.linkname;
  const types::Func* func = object.AsFunc();
  if (func == nullptr) return Name(QualifiedName(object));
  const std::vector<types::Func*>& inits = func->package->init_functions;
  if (auto init = std::ranges::find(inits, func); init != inits.end()) {
    return Name(fmt::format("{}.{}", QualifiedName(object), init - inits.begin()));
  }
  return Name(NameOfFunc(*func, {}).symbol);
}

Name ReflectedMethodsKey() { return Name("method:*"); }

Name MethodKey(Name name, const types::Package* package, const Type* signature) {
  return Name(fmt::format("method:{}.{} {}", package != nullptr ? package->path.text() : "", name.text(),
                          LinkString(signature)));
}

Context::Context(types::Program& program, const ssa::Target& target, Options options)
    : program(program),
      target(target),
      options(std::move(options)),
      info(program.sizes()),
      facts(ReadRuntimeFacts(program, info)) {
  std::vector<const types::Package*> packages = program.Packages();
  for (const types::Package* package : packages) by_prefix_[Name(SymbolPrefix(*package))] = package;
  // GOROOT goes last, since it supplies only what a package leaves undefined.
  std::ranges::stable_partition(packages, [](const types::Package* package) { return !package->in_goroot; });
  for (const types::Package* package : packages) {
    for (const types::Object* object : package->linknamed) {
      if (!object->linkname.empty() && HasDefinition(*object)) Push(*object);
    }
  }
}

void Context::Push(const types::Object& object) {
  const types::Object* rival = FindObject(object.linkname);
  if (rival == nullptr || rival == &object || OwnName(*rival) != object.linkname || !HasDefinition(*rival))
    rival = pushed_.try_emplace(object.linkname, &object).first->second;
  if (rival == &object) return;
  const types::Object& blamed = object.package->in_goroot ? *rival : object;
  if (!blamed.package->in_goroot && !blamed.linkname.empty()) {
    program.diagnostics().Error(blamed.pos, "duplicated definition of symbol {}, from {} and {}",
                                object.linkname.text(), object.package->path.text(),
                                rival->package->path.text());
  }
}

Context::~Context() = default;

Name Context::Declare(Name name, Form form, FunctionRef<Recipe()> recipe) {
  entries_.Intern(name, [&] { return NewPermanent<Entry>(recipe(), form); });
  return name;
}

Name Context::DeclareMade(std::string_view name, std::shared_ptr<const ssa::Symbol> data) {
  return DeclareData(name, [&]() -> Recipe {
    return [data] {
      return Definition{nullptr, std::make_unique<ssa::Symbol>(ssa::Symbol{
                                     {}, data->section, data->align, data->size, data->bytes, data->relocs})};
    };
  });
}

bool Context::IsDeclared(Name symbol) {
  ssa::Layout layout;
  return symbol.text().starts_with(kBytesPrefix) || symbol.text().starts_with(ssa::kCountersPrefix) ||
         entries_.Find(symbol) != nullptr || ssa::ParseLayoutSymbol(symbol, layout);
}

bool Context::IsFunction(Name symbol) {
  const Entry* entry = entries_.Find(symbol);
  return entry != nullptr && entry->form == Form::kFunction;
}

Definition Context::Define(Name symbol) {
  Activity activity("translation of", symbol.text());
  Definition definition;
  if (symbol.text().starts_with(kBytesPrefix)) {
    std::string_view bytes = symbol.text().substr(kBytesPrefix.size());
    definition.data = NewData(std::ssize(bytes), 1);
    definition.data->bytes = bytes;
  } else if (symbol.text().starts_with(ssa::kCountersPrefix)) {
    definition.data = NewData(LeadingNumber(symbol.text().substr(ssa::kCountersPrefix.size())), 1);
    definition.data->section = ssa::Section::kData;
  } else if (Entry* entry = entries_.Find(symbol)) {
    if (entry->recipe) definition = entry->recipe();
    if (entry->form == Form::kDataOnce) entry->recipe = nullptr;
  } else if (ssa::Layout layout; ssa::ParseLayoutSymbol(symbol, layout)) {
    definition = DefineLayout(*this, layout);
  }
  if (definition.data) definition.data->name = symbol;
  if (definition.func) {
    definition.func->name = symbol;
    if (definition.func->display_name.empty()) definition.func->display_name = symbol;
  }
  return definition;
}

std::unique_ptr<ssa::Symbol> Context::NewData(int64_t size, int64_t align) const {
  auto data = std::make_unique<ssa::Symbol>();
  data->size = size;
  data->align = static_cast<uint32_t>(align);
  return data;
}

// Finds what is declared as PATH.NAME, PATH.TYPE.NAME or PATH.(*TYPE).NAME.
const types::Object* Context::FindObject(Name symbol) const {
  std::string_view text = symbol.text();
  auto package = by_prefix_.find(Name(PrefixOfSymbol(text)));
  if (package == by_prefix_.end()) return nullptr;
  text.remove_prefix(package->first.text().size() + 1);
  size_t dot = text.find('.');
  std::string_view first = text.substr(0, dot);
  if (first.starts_with("(*")) first = first.substr(2, first.size() - 3);
  const types::Object* object = package->second->Lookup(Name(first));
  if (object == nullptr) return nullptr;
  if (dot == std::string_view::npos) return object->AsFunc() || object->AsVar() ? object : nullptr;
  if (const types::TypeName* type = object->AsTypeName()) {
    for (const types::Func* method : type->methods) {
      if (OwnName(*method) == symbol) return method;
    }
  }
  return nullptr;
}

const types::Object& Context::Definer(const types::Object& object) const {
  constexpr int kMaxLinks = 8;
  const types::Object* at = &object;
  for (int links = 0; links < kMaxLinks && !HasDefinition(*at); ++links) {
    Name name = OwnName(*at);
    auto pushed = pushed_.find(name);
    // A vendored copy of a package gets the definitions meant for the original.
    if (pushed == pushed_.end()) pushed = pushed_.find(Unvendored(name));
    const types::Object* next = pushed != pushed_.end() ? pushed->second : FindObject(name);
    if (next == nullptr || next == at || next->kind != at->kind) break;
    at = next;
  }
  return *at;
}

Name Context::SymbolOf(const types::Object& object) {
  // The cache holds only the name, since each context must declare the symbol for itself.
  auto cached = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(object.user_data.load()));
  if (cached != 0 && entries_.Find(Name::FromId(cached)) != nullptr) return Name::FromId(cached);
  const types::Object* definer = &Definer(object);
  if (Name foreign = definer->AsVar() ? ForeignSymbol(*this, *definer->AsVar()) : Name(); !foreign.empty())
    return foreign;
  Name name = OwnName(*definer);
  Declare(name, definer->AsFunc() != nullptr ? Form::kFunction : Form::kData, [&]() -> Recipe {
    if (definer->AsVar())
      return
          [this, definer] { return WithDebugType(DefineVariable(*this, *definer->AsVar()), definer->type); };
    return [this, definer, name] {
      std::string_view shown = name.text();
      CutPrefix(shown, ssa::kExportPrefix);
      return TranslateFunction(*this, *definer->AsFunc(), {}, {std::string(name.text()), std::string(shown)});
    };
  });
  object.user_data = reinterpret_cast<void*>(uintptr_t{name.id()});  // NOLINT(performance-no-int-to-ptr)
  return name;
}

const types::Package* Context::HomeOf(Name symbol) const {
  auto found = by_prefix_.find(Name(PrefixOfSymbol(symbol.text())));
  return found != by_prefix_.end() ? found->second : nullptr;
}

Name Context::Resolve(Name name) {
  if (options.assembly != nullptr && name.text().ends_with(ssa::kAssemblySuffix))
    return ResolveForAssembly(*this, name);
  return *resolved_.Intern(name, [&] {
    const types::Object* object = FindDeclaration(name);
    return NewPermanent<Name>(object != nullptr ? SymbolOf(*object) : name);
  });
}

Name Context::ResolveCallee(Name display_name, bool is_method) {
  const types::Object* object = FindObject(display_name);
  const types::Func* func = object != nullptr ? object->AsFunc() : nullptr;
  if (func == nullptr || !func->has_body || !func->type_params.empty() ||
      is_method != (func->receiver != nullptr))
    return {};
  if (!is_method) return SymbolOf(*func);
  return InterfaceMethodSymbol(func->receiver,
                               types::LookupFieldOrMethod(func->receiver, func->package, func->name));
}

const types::Object* Context::FindDeclaration(Name name) const {
  auto pushed = pushed_.find(name);
  return pushed != pushed_.end() ? pushed->second : FindObject(name);
}

Name Context::FuncSymbol(const types::Func& func, TypeList type_args) {
  if (type_args.empty()) return SymbolOf(func);
  FuncName name = NameOfFunc(func, type_args);
  return DeclareFunction(name.symbol, [&]() -> Recipe {
    func.CountInstance(type_args);
    return [this, &func, name, args = CopyPermanent(type_args)] {
      return TranslateFunction(*this, func, args, name);
    };
  });
}

Name Context::VarSymbol(const types::Var& var) {
  return info(var.type).size == 0 && var.linkname.empty() ? RuntimeSymbol(Helper::zerobase) : SymbolOf(var);
}

Name Context::FuncValueSymbol(Name function) {
  function = AsSeenByMachineCode(*this, function);
  return DeclareData(std::string(ssa::kFuncValuePrefix).append(function.text()), [&]() -> Recipe {
    return [this, function] {
      auto data = NewData(0, target.word_size);
      data->PutAddress(target, 0, function);
      return Definition{nullptr, std::move(data)};
    };
  });
}

Name Context::BytesSymbol(std::string_view bytes) { return Name(std::string(kBytesPrefix).append(bytes)); }

int Context::LiteralsBefore(const types::Initializer& initializer) {
  {
    std::lock_guard lock(captures_mutex_);
    if (auto known = literals_before_.find(&initializer); known != literals_before_.end())
      return known->second;
  }
  int count = 0;
  std::unordered_map<const types::Initializer*, int> counts;
  for (const types::Initializer* each : program.InitOrder(*initializer.variables[0]->package)) {
    counts[each] = count;
    if (std::shared_ptr<const types::Body> body = program.BodyOnLoan(*each))
      count += CountLiterals(*body->tree, body->tree->root());
  }
  std::lock_guard lock(captures_mutex_);
  literals_before_.merge(counts);
  return literals_before_[&initializer];
}

const Captures& Context::CapturesOf(const types::Body& body) {
  {
    std::lock_guard lock(captures_mutex_);
    if (auto known = captures_.find(&body); known != captures_.end()) return *known->second;
  }
  auto captures = std::make_unique<Captures>(body);
  std::lock_guard lock(captures_mutex_);
  return *captures_.try_emplace(&body, std::move(captures)).first->second;
}

}  // namespace goral::ssagen
