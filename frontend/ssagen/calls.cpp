#include "frontend/ssagen/calls.h"

#include <algorithm>

#include "frontend/ssagen/assembly.h"
#include "frontend/ssagen/intrinsics.h"

namespace goral::ssagen {
namespace {

// Two helpers of reflect say //go:noescape, but copy the elements of a slice to where they outlive the call.
void EscapeCopiedElements(Emitter& e, const types::Func& helper, const Operands& args) {
  if (!helper.package->in_goroot || helper.package->path.text() != "reflect") return;
  if (helper.name.text() == "typedslicecopy") e.Escape(args[2][0], 1);
  if (helper.name.text() == "growslice") e.Escape(args[1][0], 1);
}

Operands InvokeStatic(Emitter& e, const PreparedCall& call) {
  const types::Func* declaration = call.callee.declaration;
  Pointers pointers = Pointers::kAnalyzed;
  if (declaration != nullptr) {
    Intrinsic expand = FindIntrinsic(*declaration);
    if (expand == nullptr) expand = FindWideArithmetic(*declaration, e.context.target);
    if (expand != nullptr) return Expand(e, expand, *declaration, call.args, call.callee.results);
    if (IsInOwnAssembly(e.context, *declaration)) return CallAssembly(e, *declaration, call.args);
    // A declaration without a body says all there is to know, whatever a linkname puts behind it.
    if (!declaration->has_body && declaration->directives.noescape) {
      pointers = Pointers::kBorrowed;
      EscapeCopiedElements(e, *declaration, call.args);
    } else if (!declaration->has_body) {
      for (const Operand& arg : call.args) e.Escape(arg);
    }
  }
  return e.Call(call.callee.symbol, ValueId::kNone, call.args, call.callee.results, ValueId::kNone, pointers);
}

// Numbers may become pointers through a view, and the methods of sync/atomic would not know that it is one.
void NoteAtomicWrite(Emitter& e, const PreparedCall& call) {
  const types::Func* func = call.callee.declaration;
  if (func == nullptr || call.args.size() < 2 || call.args[0].type->kind != Kind::kPointer ||
      e.ViewNote(call.args[0][0]) == 0)
    return;
  if (func->package->in_goroot && func->package->path.text() == "sync/atomic")
    e.Runtime(Helper::noteCopy, {call.args[0][0], e.Word(call.args[1].type->size)});
}

void NoteLikelyMethods(Emitter& e, const Type* interface, const Callee& callee) {
  std::vector<ssa::LikelyMethod>& likely = e.func().likely_methods;
  if (e.func().flags.in_runtime || std::ranges::count(likely, callee.symbol, &ssa::LikelyMethod::key) != 0)
    return;
  const types::InterfaceMethod& wanted = types::Underlying(interface)->methods[callee.method_index];
  for (const Type* type : e.context.FewImplementers(interface)) {
    types::Member method = types::LookupFieldOrMethod(type, wanted.package, wanted.name);
    if (method.func != nullptr && method.func->has_body && method.path.empty())
      likely.push_back({callee.symbol, e.context.InterfaceMethodSymbol(type, method)});
  }
}

Operands InvokeMethod(Emitter& e, const PreparedCall& call) {
  NoteLikelyMethods(e, call.args[0].type->type, call.callee);
  ValueId itab = call.args[0][0];
  e.CheckNil(itab);
  ValueId code = e.Load(Ty::kPtr, itab,
                        e.context.facts.itab_methods + int64_t{call.callee.method_index} * e.word_size());
  Operands args = call.args;
  args[0] = {&e.Info(Kind::kUnsafePointer), {args[0][1]}};
  return e.Call(call.callee.symbol, code, args, call.callee.results);
}

TypeInfoList WithCodePointer(const Emitter& e, std::span<const TypeInfo* const> types) {
  TypeInfoList fields = {&e.Info(Kind::kUintptr)};
  fields.append(types);
  return fields;
}

Definition DefineBound(Context& context, const Callee& callee, const TypeInfoList& bound,
                       const Type* signature, const FuncName& name, Pos pos) {
  Emitter e(context, name, pos);
  e.func().flags.wrapper = true;
  e.watches = e.logs_entry = context.options.checks_races;
  Operands params = e.Begin(e.Infos(signature->params), e.Infos(signature->results));
  PreparedCall call{callee};
  for (const Place& field : ClosureFields(e, bound)) call.args.push_back(e.Get(field));
  Operands kept(call.args.end() - callee.kept_args, call.args.end());
  call.args.resize(call.args.size() - kept.size());
  call.args.insert(call.args.end(), params.begin(), params.end());
  Operands results = Invoke(e, call);
  for (const Operand& pointer : kept) e.EmitWithMemory(Op::KeepAlive, Ty::kMem, pointer.parts);
  results.resize(signature->results.size());
  e.Return(results);
  return e.Done();
}

Definition DefineWrapper(Context& context, const Type* receiver, const types::Member& method,
                         const FuncName& name) {
  Emitter e(context, name);
  e.watches = e.logs_entry = context.options.checks_races;
  TypeInfoList param_types = {&e.Info(receiver)};
  param_types.append(e.Infos(method.type->params));
  Operands params = e.Begin(param_types, e.Infos(method.type->results));
  if (method.path.empty() && method.func != nullptr &&
      method.func->has_pointer_receiver != (receiver->kind == Kind::kPointer)) {
    e.If(e.Not(e.NotNil(params[0][0])), -1, [&] {
      std::string type =
          std::string(method.owner->decl->name.text()) + (method.owner->type_args.empty() ? "" : "[...]");
      std::string package = SymbolPrefix(*method.func->package);
      const Operand texts[] = {e.String(package), e.String(type), e.String(method.name.text())};
      e.Panic(Helper::panicwrap,
              {texts[0][0], texts[0][1], texts[1][0], texts[1][1], texts[2][0], texts[2][1]});
    });
  }
  PreparedCall call = PrepareMethod(e, Place::Of(params[0]), method);
  call.args.insert(call.args.end(), params.begin() + 1, params.end());
  e.Return(Invoke(e, call));
  return e.Done();
}

}  // namespace

Place FollowPath(Emitter& e, Place x, const types::Member& member) {
  for (uint32_t field : member.path) {
    if (x.type->kind == Kind::kPointer) x = e.Deref(e.Get(x));
    x = e.Field(x, field);
  }
  return x;
}

PreparedCall PrepareMethod(Emitter& e, const Place& x, const types::Member& method) {
  Place owner = FollowPath(e, x, method);
  bool is_pointer = owner.type->kind == Kind::kPointer;
  PreparedCall call;
  call.args.reserve(1 + method.type->params.size());
  call.callee.results = method.type->results;
  if (method.func == nullptr) {
    call.callee.form = Callee::Form::kInterface;
    call.callee.symbol = MethodKey(method.name, method.package, method.type);
    call.callee.method_index = method.method_index;
  } else {
    call.callee.symbol = e.context.FuncSymbol(*method.func, method.owner->type_args);
    call.callee.declaration = method.func;
  }
  if (method.func == nullptr || !method.func->has_pointer_receiver) {
    call.args.push_back(e.Get(is_pointer ? e.Deref(e.Get(owner)) : owner));
  } else {
    call.args.push_back(
        {&e.Info(types::PointerTo(method.owner)), is_pointer ? e.Get(owner).parts : owner.parts});
  }
  return call;
}

Operands Invoke(Emitter& e, const PreparedCall& call) {
  switch (call.callee.form) {
    case Callee::Form::kStatic: {
      Operands results = InvokeStatic(e, call);
      NoteAtomicWrite(e, call);
      return results;
    }
    case Callee::Form::kInterface: return InvokeMethod(e, call);
    case Callee::Form::kBuiltin: return InvokeBuiltin(e, call.callee.builtin, call.args);
    case Callee::Form::kClosure: break;
  }
  ValueId closure = call.args[0][0];
  e.CheckNil(closure);
  return e.Call({}, e.Load(Ty::kPtr, closure), std::span(call.args).subspan(1), call.callee.results, closure);
}

ValueId MakeClosure(Emitter& e, Name function, std::span<const Operand> values) {
  if (values.empty()) return e.Addr(e.context.FuncValueSymbol(function));
  TypeInfoList types;
  for (const Operand& value : values) types.push_back(value.type);
  RecordLayout record = e.LayOut(WithCodePointer(e, types));
  ValueId closure = e.New(record.layout, ssa::kClosure);
  e.Store(closure, 0, e.Addr(function));
  for (size_t index = 0; index < values.size(); ++index) {
    if (values[index].type->size > 0) e.Set(e.Offset(closure, record.offsets[index + 1]), values[index]);
  }
  return closure;
}

std::vector<Place> ClosureFields(Emitter& e, std::span<const TypeInfo* const> types) {
  std::vector<Place> fields;
  if (types.empty()) return fields;
  RecordLayout record = e.LayOut(WithCodePointer(e, types));
  for (size_t index = 0; index < types.size(); ++index) {
    ValueId address = e.Offset(e.ClosureArg(), record.offsets[index + 1]);
    fields.push_back(Place::At(*types[index], address, Hold::kStable));
  }
  return fields;
}

ValueId Bind(Emitter& e, const PreparedCall& call, const Type* signature, const FuncName& name, Pos pos) {
  if (call.callee.form == Callee::Form::kInterface) e.CheckNil(call.args[0][0]);
  TypeInfoList bound;
  for (const Operand& arg : call.args) bound.push_back(arg.type);
  Name function = e.context.DeclareFunction(name.symbol, [&]() -> Recipe {
    return [&context = e.context, callee = call.callee, bound, signature, name, pos] {
      return DefineBound(context, callee, bound, signature, name, pos);
    };
  });
  return MakeClosure(e, function, call.args);
}

Name Context::MethodSymbol(const Type* receiver, const types::Member& method) {
  if (method.func != nullptr && method.path.empty() &&
      method.func->has_pointer_receiver == (receiver->kind == Kind::kPointer)) {
    return FuncSymbol(*method.func, method.owner->type_args);
  }
  FuncName name = NameOfMethod(receiver, method.name, method.package);
  return DeclareFunction(name.symbol, [&]() -> Recipe {
    return [this, receiver, method, name] { return DefineWrapper(*this, receiver, method, name); };
  });
}

Name Context::InterfaceMethodSymbol(const Type* receiver, const types::Member& method) {
  return MethodSymbol(info(receiver).IsDirect() ? receiver : types::PointerTo(receiver), method);
}

}  // namespace goral::ssagen
