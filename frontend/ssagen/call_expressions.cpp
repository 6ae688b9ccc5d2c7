// Calls, conversions and method values.
//
// Assumes that no ordered part is left among the arguments, so that one held by address is still the same
// when the call copies it.
#include "frontend/ssagen/addresses.h"
#include "frontend/ssagen/conversions.h"
#include "frontend/ssagen/slices.h"
#include "frontend/ssagen/translator.h"

namespace goral::ssagen {
namespace {

// unique.Make keeps only clones of strings, so string(bytes) needs no copy for it.
bool ClonesStrings(const types::Func* func) {
  return func != nullptr && func->name.text() == "Make" && func->package->in_goroot &&
         func->package->path.text() == "unique";
}

}  // namespace

Operands Translator::Call(NodeId id) {
  Outliner::Scope scope(outliner_.get(), id);
  if (body.ModeOf(syntax::Call(tree, id).callee()) == types::Mode::kBuiltin) return Builtin(id);
  auto first = static_cast<ValueId>(e_.func().values.size());
  PreparedCall call = Prepare(id, true);
  Args kept = PointersInIntegers(id, call, first);
  for (const Operand& arg : call.args) KeepComputed(arg);
  Operands results = Invoke(e_, call);
  for (const Operand& result : results) KeepComputed(result);
  if (results.size() == 1 && results[0].type->kind == Kind::kInterface && call.callee.declaration != nullptr)
    makers_[results[0][0]] = call.callee.declaration;
  for (ValueId pointer : kept) e_.EmitWithMemory(Op::KeepAlive, Ty::kMem, {pointer});
  return results;
}

// A system call's argument uintptr(unsafe.Pointer(p)) keeps p alive for the length of the call, and is
// converted last of all.
Args Translator::PointersInIntegers(NodeId id, PreparedCall& call, ValueId first) {
  const types::Func* func = call.callee.declaration;
  Args pointers;
  if (func == nullptr) return pointers;
  bool escapes = func->directives.uintptr_escapes;
  if (func->has_body && !escapes && !func->directives.uintptr_keepalive) return pointers;
  // The arguments may have gone into a slice by now, so look at all that they converted.
  bool takes_integers = std::ranges::any_of(syntax::Call(tree, id).args(), [&](NodeId arg) {
    return !body.IsNil(arg) && InfoOf(arg).kind == Kind::kUintptr;
  });
  for (uint32_t next = Index(first); takes_integers && next < e_.func().values.size(); ++next) {
    const ssa::Value& value = e_.func()[ValueId{next}];
    if (value.op == Op::PtrToInt) pointers.push_back(value.args[0]);
  }
  for (Operand& arg : call.args) {
    if (arg.type->kind == Kind::kUintptr) arg.parts[0] = CurrentAddress(e_, arg[0], first);
  }
  if (escapes) {
    for (ValueId pointer : pointers) e_.Escape(pointer, 0);
  }
  return pointers;
}

Operand Translator::Conversion(NodeId id) {
  NodeId operand = syntax::Call(tree, id).args()[0];
  const TypeInfo& type = InfoOf(id);
  if (body.IsNil(operand)) return e_.Zero(type);
  // With a type parameter as its target, the conversion of a constant is exact although it is no constant.
  const types::Constant* constant = body.ValueOf(operand);
  if (constant != nullptr && type.kind <= Kind::kComplex128 &&
      (type.kind >= Kind::kFloat32 || constant->ToInt().is_known()) && constant->is_numeric() &&
      InfoOf(operand).kind != Kind::kUnsafePointer) {
    return e_.Constant(type, *constant);
  }
  auto first = static_cast<ValueId>(e_.func().values.size());
  Operand value = Value(operand);
  e_.SetPos(tree.PosOf(id));
  if (type.kind == Kind::kUnsafePointer && value.type->kind == Kind::kUintptr) {
    return {&type, {IntegerToPointer(e_, value[0], first)}};
  }
  return Convert(e_, value, type);
}

PreparedCall Translator::Prepare(NodeId id, bool is_immediate) {
  NodeId function = tree.Unparen(syntax::Call(tree, id).callee());
  PreparedCall call;
  if (body.ModeOf(function) == types::Mode::kBuiltin) {
    call = {{Callee::Form::kBuiltin}, BuiltinArguments(id)};
    call.callee.builtin = body.BuiltinOf(function);
    e_.SetPos(tree.PosOf(id));
    return call;
  }
  const Type* signature = InfoOf(function).underlying;
  // With f(g()), where g has several results, g too comes before any variable is read.
  Nodes args = syntax::Call(tree, id).args();
  Operands spread;
  if (args.size() == 1 && body.TypeOf(args[0])->kind == Kind::kTuple) spread = Values(args[0]);
  if (const Order::PinnedPath* pinned = order_.PathOf(function)) {
    call = PrepareMethod(e_, Place::Of(pinned->start), pinned->rest);
  } else if (Selects(function, types::Selection::Kind::kMethodValue)) {
    Place receiver = PlaceOf(syntax::Selector(tree, function).operand());
    e_.SetPos(tree.PosOf(function));
    call = PrepareMethod(e_, receiver, MemberOf(function));
  } else if (Name symbol = PlainFunctionOf(function); !symbol.empty()) {
    call.callee = {Callee::Form::kStatic, symbol, FuncOf(function), signature->results};
  } else {
    call = {{Callee::Form::kClosure, {}, nullptr, signature->results}, {Value(function)}};
  }
  if (is_immediate && ClonesStrings(call.callee.declaration) && spread.empty() &&
      e_.Info(signature->params[0]).kind == Kind::kString) {
    call.args.push_back(Convert(e_, BorrowedValue(args[0]), e_.Info(signature->params[0])));
  } else {
    AddArguments(id, signature, spread, call.args);
  }
  e_.SetPos(tree.PosOf(id));
  return call;
}

void Translator::AddArguments(NodeId call, const Type* signature, const Operands& spread, Operands& args) {
  Nodes nodes = syntax::Call(tree, call).args();
  size_t count = spread.empty() ? nodes.size() : spread.size();
  auto argument = [&](size_t index, const TypeInfo& type) {
    return spread.empty() ? ValueAs(nodes[index], type) : Convert(e_, spread[index], type);
  };
  bool packs = signature->variadic && !syntax::Call(tree, call).has_dots();
  size_t fixed = signature->params.size() - (packs ? 1 : 0);
  args.reserve(args.size() + signature->params.size());
  for (size_t index = 0; index < fixed; ++index)
    args.push_back(argument(index, e_.Info(signature->params[index])));
  if (!packs) return;
  const TypeInfo& slice = e_.Info(signature->params.back());
  if (count == fixed) return args.push_back(e_.Zero(slice));
  Outliner::Scope scope(outliner_.get(), call, "... argument");
  const TypeInfo& elem = ElemOf(e_, slice);
  auto length = static_cast<int64_t>(count - fixed);
  ValueId array = e_.New(e_.Info(types::ArrayOf(elem.type, length)));
  for (int64_t index = 0; index < length; ++index) {
    Operand value = argument(fixed + index, elem);
    e_.Set(e_.Offset(array, index * elem.size), value);
  }
  args.push_back({&slice, {array, e_.Word(length), e_.Word(length)}});
}

Operand Translator::MethodValue(NodeId id) {
  Place receiver = PlaceOf(syntax::Selector(tree, id).operand());
  e_.SetPos(tree.PosOf(id));
  types::Member method = MemberOf(id);
  PreparedCall call = PrepareMethod(e_, receiver, method);
  FuncName name = NameOfMethod(call.args[0].type->type, method.name, method.package) + "-fm";
  return {&InfoOf(id), {Bind(e_, call, method.type, name, Pos::kNone)}};
}

}  // namespace goral::ssagen
