// The built-in functions that may be statements, and so may be deferred.
#include "frontend/ssagen/arithmetic.h"
#include "frontend/ssagen/calls.h"
#include "frontend/ssagen/maps.h"
#include "frontend/ssagen/slices.h"
#include "support/check.h"

namespace goral::ssagen {
namespace {

void PrintOne(Emitter& e, const Operand& value) {
  const TypeInfo& type = *value.type;
  if (IsInteger(type)) {
    e.Runtime(IsSigned(type) ? "printint" : "printuint", {e.Resize(value[0], Ty::kI64, IsSigned(type))});
    return;
  }
  if (type.kind == Kind::kStruct || type.kind == Kind::kArray) {  // A type argument.
    return e.context.program.diagnostics().Error(e.pos(), "illegal types for operand: print\n\t{}",
                                                 types::TypeString(type.type));
  }
  std::string helper = "printpointer";
  if (type.kind == Kind::kSlice) {
    helper = "printslice";
  } else if (type.kind == Kind::kInterface) {
    helper = "printpair";
  } else if (type.kind <= Kind::kComplex128 || type.kind == Kind::kString) {
    helper = "print" + types::TypeString(type.underlying);
  }
  e.CallScalars(e.context.RuntimeSymbol(helper), value.parts, {}, Pointers::kBorrowed);
}

void Print(Emitter& e, std::span<const Operand> args, bool as_line) {
  e.Runtime("printlock", {});
  for (const Operand& arg : args) {
    if (as_line && &arg != args.data()) e.Runtime("printsp", {});
    PrintOne(e, arg);
  }
  if (as_line) e.Runtime("printnl", {});
  e.Runtime("printunlock", {});
}

}  // namespace

Operands InvokeBuiltin(Emitter& e, types::Builtin builtin, std::span<const Operand> args) {
  using types::Builtin;
  switch (builtin) {
    case Builtin::kCopy: return {e.Int(CopyElements(e, args[0], args[1]))};
    case Builtin::kRecover:
      e.func().flags.noinline = true;
      return {{&e.Info(types::AnyType()), e.Runtime("gorecover", {}, {Ty::kPtr, Ty::kPtr})}};
    case Builtin::kClose: e.Runtime("closechan", {args[0][0]}); break;
    case Builtin::kDelete: MapDelete(e, args[0], args[1]); break;
    case Builtin::kPrint:
    case Builtin::kPrintln: Print(e, args, builtin == Builtin::kPrintln); break;
    case Builtin::kPanic:
      e.Escape(args[0]);
      e.Panic("gopanic", {args[0][0], args[0][1]});
      break;
    case Builtin::kClear:
      if (args[0].type->kind == Kind::kMap) {
        e.Runtime("mapclear", {e.TypeAddr(*args[0].type), args[0][0]});
      } else {
        ClearElements(e, args[0][0], args[0][1], ElemOf(e, *args[0].type));
      }
      break;
    default: InternalError("this built-in function is not a statement");
  }
  return {};
}

}  // namespace goral::ssagen
