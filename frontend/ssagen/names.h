// Spells types and functions, for symbols, for reflect and for tracebacks.
#pragma once

#include <string>

#include "frontend/types/object.h"

namespace goral::ssagen {

// Different for different types, and the same in every build.
std::string LinkString(const types::Type* type);
// What reflect.Type.String returns.
std::string ReflectString(const types::Type* type);

// A package's path as symbols start with it: dots in its last element are escaped.
std::string SymbolPrefix(const types::Package& package);
std::string QualifiedName(const types::Object& object);

// A symbol, and what tracebacks show of it: there, type arguments are "[...]".
struct FuncName {
  std::string symbol;
  std::string display;

  FuncName operator+(std::string_view suffix) const {
    return {symbol + std::string(suffix), display + std::string(suffix)};
  }
};

FuncName NameOfFunc(const types::Func& func, types::TypeList type_args);
// `package` is that of an unexported method.
FuncName NameOfMethod(const types::Type* receiver, Name method, const types::Package* package);

}  // namespace goral::ssagen
