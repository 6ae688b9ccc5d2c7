// The symbols of a program. Asking for one gives its name and records how to make it; nothing is made until
// the build finds it live and calls Define.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "frontend/ssagen/names.h"
#include "frontend/ssagen/runtime_facts.h"
#include "frontend/ssagen/type_info.h"
#include "frontend/types/program.h"
#include "middle/ssa/runtime.h"
#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/function_ref.h"
#include "support/name_table.h"

namespace goral::ssagen {

using ssa::Helper;
using ssa::kBytesPrefix;

class Assembly;
class Captures;
struct Outline;

// Code or data. Neither is set for a symbol that nothing defines, or whose source has errors.
struct Definition {
  std::unique_ptr<ssa::Func> func;
  std::unique_ptr<ssa::Symbol> data;
  const types::Package* package = nullptr;  // Of code that has source.
  std::shared_ptr<const Outline> outline;   // Likewise, if the options ask for it.
  bool logs_entry = false;                  // The race detector's reports are to show it.
  std::function<void()> release;  // If set, it frees what only another Define of the symbol would need.
};
using Recipe = std::function<Definition()>;

struct Options {
  bool outlines = false;         // Make outlines and keep exact columns, for reports.
  bool has_exports = false;      // The host may call the program, and so any import may.
  Assembly* assembly = nullptr;  // Null if the target builds none.
  std::function<bool(const types::Package&)> checks_bounds;
  bool checks_races = false;
  // Whether the package is the runtime or one of its imports, which nothing instruments.
  std::function<bool(const types::Package&)> serves_runtime;
  bool describes_data = false;  // A debugger is told of types and package variables,
  std::function<bool(const types::Package&)> describes_locals;  // and of the local ones of these packages.
  bool tracks_variables = false;                                // It is told of parameters where they arrive,
  std::function<bool(const types::Package&)> lists_locations;   // and in these packages of all that survives.
  std::map<std::string, std::string, std::less<>>
      strings;  // -ldflags=-X: values of string variables, by symbol.
};

// The key that is live when the program may call methods that reflect finds by name or number.
Name ReflectedMethodsKey();
// The key that is live when the program calls this method through some interface.
Name MethodKey(Name name, const types::Package* package, const Type* signature);

// The symbol of a function or variable that is its own definer.
Name OwnName(const types::Object& object);

// Any thread may call any member.
class Context {
 public:
  Context(types::Program& program, const ssa::Target& target, Options options);
  ~Context();

  types::Program& program;
  const ssa::Target& target;
  const Options options;
  const TypeInfos info;
  const RuntimeFacts facts;

  // May be called for a symbol any number of times.
  Definition Define(Name symbol);
  // Whether Define knows how to make it.
  bool IsDeclared(Name symbol);
  // Whether Define would give code.
  bool IsFunction(Name symbol);
  Name DeclareFunction(std::string_view name, FunctionRef<Recipe()> recipe) {
    return Declare(Name(name), Form::kFunction, recipe);
  }
  Name DeclareData(std::string_view name, FunctionRef<Recipe()> recipe) {
    return Declare(Name(name), Form::kData, recipe);
  }
  // Only the first Define gives it, and then the recipe goes, with the body on loan that it may hold.
  Name DeclareDataOnce(std::string_view name, FunctionRef<Recipe()> recipe) {
    return Declare(Name(name), Form::kDataOnce, recipe);
  }
  // For bytes and relocations that are at hand.
  Name DeclareMade(std::string_view name, std::shared_ptr<const ssa::Symbol> data);
  std::unique_ptr<ssa::Symbol> NewData(int64_t size, int64_t align) const;

  // The symbol that a name in a //go:linkname, or one that the compiler knows, stands for.
  Name Resolve(Name name);
  // The function that runs when an interface or a func value calls what tracebacks name so. Empty if the
  // program declares no such function, or only a generic one.
  Name ResolveCallee(Name display_name, bool is_method);
  // Follows linknames to the declaration that has the body or the initializer, or to the last there is.
  const types::Object& Definer(const types::Object& object) const;
  // What is declared under this name or given it by a //go:linkname, or null.
  const types::Object* FindDeclaration(Name name) const;
  // The package whose prefix the symbol has, or null.
  const types::Package* HomeOf(Name symbol) const;
  Name RuntimeSymbol(Helper helper) { return Resolve(ssa::SymbolOf(helper)); }

  Name FuncSymbol(const types::Func& func, TypeList type_args = {});
  Name VarSymbol(const types::Var& var);
  // A func value for a function that captures nothing.
  Name FuncValueSymbol(Name function);
  static Name BytesSymbol(std::string_view bytes);

  // calls.cpp. The function that takes exactly this receiver, which has the method in its method set.
  Name MethodSymbol(const Type* receiver, const types::Member& method);
  // The function that takes the data word of an interface that holds this type.
  Name InterfaceMethodSymbol(const Type* receiver, const types::Member& method);

  // implementers.cpp. The types of a named interface's own package that implement it, if they are few.
  const std::vector<const Type*>& FewImplementers(const Type* interface);

  // descriptors.cpp
  Name TypeSymbol(const Type* type);
  Name ItabSymbol(const Type* type, const Type* interface);
  Name LayoutSymbol(const TypeInfo& type) const { return ssa::LayoutSymbol(info.LayoutOf(type)); }

  // debug_types.cpp
  Name DebugTypeSymbol(const Type* type);
  // Has the data of a variable or a descriptor keep that symbol, if the options ask for it.
  Definition WithDebugType(Definition definition, const Type* type);

  // equality.cpp. A func(p, q unsafe.Pointer) bool, and a func(p unsafe.Pointer, seed uintptr) uintptr.
  Name EqualSymbol(const TypeInfo& type);
  Name HashSymbol(const TypeInfo& type);

  const Captures& CapturesOf(const types::Body& body);
  // Tracebacks number the function literals of a package's variables together, in the order of
  // initialization.
  int LiteralsBefore(const types::Initializer& initializer);

 private:
  enum class Form : uint8_t { kFunction, kData, kDataOnce };
  struct Entry {
    Recipe recipe;
    Form form;
  };

  Name Declare(Name name, Form form, FunctionRef<Recipe()> recipe);
  void Push(const types::Object& object);
  const types::Object* FindObject(Name symbol) const;
  Name SymbolOf(const types::Object& object);

  NameTable<Entry> entries_;
  NameTable<const Name> resolved_;
  std::unordered_map<Name, const types::Object*> pushed_;  // By the name that //go:linkname gives them.
  std::unordered_map<Name, const types::Package*> by_prefix_;
  std::mutex implementers_mutex_;
  std::unordered_map<const Type*, std::vector<const Type*>> implementers_;
  std::mutex captures_mutex_;
  std::unordered_map<const types::Body*, std::unique_ptr<Captures>> captures_;
  std::unordered_map<const types::Initializer*, int> literals_before_;
};

// descriptors.cpp
uint32_t TypeHash(const Type* type);
Definition DefineLayout(Context& context, const ssa::Layout& layout);

}  // namespace goral::ssagen
