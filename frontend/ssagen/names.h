// Spells types and functions, for symbols, for reflect and for tracebacks.
//
// No two things have one symbol. That of a declaration is its package's prefix, a dot and the rest, where a
// slash stands only inside brackets or braces. What the compiler makes from a declaration adds a suffix that
// no identifier can end in, and anything else starts with a word and a colon, which no prefix has.
#pragma once

#include <string>

#include "frontend/types/object.h"
#include "middle/ssa/symbol.h"

namespace goral::ssagen {

// Different for different types, and the same in every build.
std::string LinkString(const types::Type* type);
// What reflect.Type.String returns.
std::string ReflectString(const types::Type* type);

// A package's path as symbols start with it: punctuation and the dots in its last element are escaped.
std::string SymbolPrefix(const types::Package& package);
// The prefix of the package that a symbol or a display name belongs to. Empty if there is none.
using ssa::PrefixOfSymbol;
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
