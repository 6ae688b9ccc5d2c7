// The built-in functions that may be statements, and so may be deferred.
#include "frontend/ssagen/arithmetic.h"
#include "frontend/ssagen/calls.h"
#include "frontend/ssagen/maps.h"
#include "frontend/ssagen/slices.h"
#include "support/check.h"

namespace goral::ssagen {
namespace {

Helper PrinterOf(Kind kind) {
  switch (kind) {
    case Kind::kBool: return Helper::printbool;
    case Kind::kFloat32: return Helper::printfloat32;
    case Kind::kFloat64: return Helper::printfloat64;
    case Kind::kComplex64: return Helper::printcomplex64;
    case Kind::kComplex128: return Helper::printcomplex128;
    case Kind::kString: return Helper::printstring;
    case Kind::kSlice: return Helper::printslice;
    case Kind::kInterface: return Helper::printpair;
    default: return Helper::printpointer;
  }
}

void PrintOne(Emitter& e, const Operand& value) {
  const TypeInfo& type = *value.type;
  if (IsInteger(type)) {
    e.Runtime(IsSigned(type) ? Helper::printint : Helper::printuint,
              {e.Resize(value[0], Ty::kI64, IsSigned(type))});
    return;
  }
  if (type.kind == Kind::kStruct || type.kind == Kind::kArray) {  // A type argument.
    return e.context.program.diagnostics().Error(e.pos(), "illegal types for operand: print\n\t{}",
                                                 types::TypeString(type.type));
  }
  e.Runtime(PrinterOf(type.kind), value.parts);
}

void Print(Emitter& e, std::span<const Operand> args, bool as_line) {
  e.Runtime(Helper::printlock, {});
  for (const Operand& arg : args) {
    if (as_line && &arg != args.data()) e.Runtime(Helper::printsp, {});
    PrintOne(e, arg);
  }
  if (as_line) e.Runtime(Helper::printnl, {});
  e.Runtime(Helper::printunlock, {});
}

}  // namespace

Operands InvokeBuiltin(Emitter& e, types::Builtin builtin, std::span<const Operand> args) {
  using types::Builtin;
  switch (builtin) {
    case Builtin::kCopy: return {e.Int(CopyElements(e, args[0], args[1]))};
    case Builtin::kRecover:
      e.func().flags.noinline = true;
      return {{&e.Info(types::AnyType()), e.Runtime(Helper::gorecover, {})}};
    case Builtin::kClose: e.Runtime(Helper::closechan, {args[0][0]}); break;
    case Builtin::kDelete: MapDelete(e, args[0], args[1]); break;
    case Builtin::kPrint:
    case Builtin::kPrintln: Print(e, args, builtin == Builtin::kPrintln); break;
    case Builtin::kPanic:
      e.Escape(args[0]);
      e.Panic(Helper::gopanic, {args[0][0], args[0][1]});
      break;
    case Builtin::kClear:
      if (args[0].type->kind == Kind::kMap) {
        e.Runtime(Helper::mapclear, {e.TypeAddr(*args[0].type), args[0][0]});
      } else {
        ClearElements(e, args[0][0], args[0][1], ElemOf(e, *args[0].type));
      }
      break;
    default: InternalError("this built-in function is not a statement");
  }
  return {};
}

}  // namespace goral::ssagen
