// The predeclared names, and package unsafe.
#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/types/declaration.h"

namespace goral::types {

struct Universe {
  Scope scope;
  Package unsafe;
  Name blank;
  const Object* iota = nullptr;
  const Object* any = nullptr;
  const Object* comparable = nullptr;
  const Type* error = nullptr;
};

const Universe& GetUniverse();

struct BuiltinInfo {
  std::string_view name;
  uint8_t arguments;  // At least.
  bool variadic;
  bool is_statement;     // A call may stand alone as a statement.
  int language_version;  // That introduced it.
};

const BuiltinInfo& InfoOf(Builtin builtin);

}  // namespace goral::types
