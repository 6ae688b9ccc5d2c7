// Calls whose operands are evaluated: making them now, or packing them into a closure for later.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

struct Callee {
  enum class Form : uint8_t {
    kStatic,
    kClosure,    // The first argument is the func value.
    kInterface,  // The first argument is the interface.
    kBuiltin,    // One that may be a statement.
  };

  Form form = Form::kStatic;
  Name symbol;                               // The function, or the key of an interface's method.
  const types::Func* declaration = nullptr;  // Of a static callee that has one.
  TypeList results;
  uint32_t method_index = 0;
  types::Builtin builtin{};
  uint32_t kept_args = 0;  // For Bind: so many last arguments are not passed, only kept alive.
};

struct PreparedCall {
  Callee callee;
  Operands args;
};

// Follows the path of a field or method from x to what declares it, and for a field on to the field.
Place FollowPath(Emitter& e, Place x, const types::Member& member);
// A call of x's method, so far with just its receiver.
PreparedCall PrepareMethod(Emitter& e, const Place& x, const types::Member& method);

Operands Invoke(Emitter& e, const PreparedCall& call);

// A new closure of the function, which finds the values with ClosureFields.
ValueId MakeClosure(Emitter& e, Name function, std::span<const Operand> values);
std::vector<Place> ClosureFields(Emitter& e, std::span<const TypeInfo* const> types);

// A func value of this signature that makes the call, with its own parameters as further arguments. The
// function that it needs gets the name, which must stand for just this callee and these types.
ValueId Bind(Emitter& e, const PreparedCall& call, const Type* signature, const FuncName& name, Pos pos);

// effects.cpp
Operands InvokeBuiltin(Emitter& e, types::Builtin builtin, std::span<const Operand> args);

}  // namespace goral::ssagen
