// A function's entry and exit, and its deferred calls.
#include "frontend/ssagen/assembly.h"
#include "frontend/ssagen/conversions.h"
#include "frontend/ssagen/intrinsics.h"
#include "frontend/ssagen/shown_arguments.h"
#include "frontend/ssagen/translator.h"
#include "frontend/syntax/file.h"
#include "frontend/types/declaration.h"

namespace goral::ssagen {
namespace {

Pos StartOf(const Instance& instance, NodeId function) {
  if (function != NodeId::kNone) return instance.tree.PosOf(function);
  return instance.body.func != nullptr ? instance.body.func->pos
                                       : instance.body.initializer->variables[0]->pos;
}

void ApplyDirectives(const types::FuncDirectives& directives, ssa::FuncFlags& flags) {
  bool has_own_frame = directives.top_frame || directives.platform_abi;
  flags.topframe = has_own_frame;
  flags.wrapper = directives.wrapper;
  flags.nosplit = directives.nosplit || has_own_frame;
  flags.noinline =
      directives.noinline || has_own_frame || directives.uintptr_keepalive || directives.uintptr_escapes;
}

// What the compiler must know of package reflect's functions, which can have no directives of ours.
void NoteReflection(std::string_view symbol, ssa::Func& func) {
  // Every way to a method by name or number leads through one of these, so it is enough that they are live.
  if (symbol == "reflect.(*rtype).Method" || symbol == "reflect.Value.Method")
    func.marks.push_back(ReflectedMethodsKey());
  func.flags.wrapper |= symbol == "reflect.callReflect" || symbol == "reflect.callMethod";
}

// The body of an intrinsic that is used as a value.
Definition DefineIntrinsic(Context& context, const types::Func& func, const FuncName& name) {
  Emitter e(context, name, func.pos);
  e.func().flags.nosplit = true;
  Operands params = e.Begin(e.Infos(func.type->params), e.Infos(func.type->results));
  e.Return(Expand(e, FindIntrinsic(func), func, params, func.type->results));
  return e.Done();
}

}  // namespace

Definition TranslateFunction(Context& context, const types::Func& func, TypeList type_args,
                             const FuncName& name) {
  if (func.type_params.empty() && FindIntrinsic(func) != nullptr) return DefineIntrinsic(context, func, name);
  if (!func.has_body) return DefineAssemblyCaller(context, func, name);
  // A report reads the tree later.
  if (type_args.empty() && !context.options.outlines) {
    std::shared_ptr<const types::Body> loan = context.program.BodyOnLoan(func);
    return loan ? Translator(Instance(context, loan, name), NodeId::kNone).Translate() : Definition();
  }
  const types::Body* body = context.program.CheckedBody(func);
  return body != nullptr ? Translator(Instance(context, *body, type_args, name), NodeId::kNone).Translate()
                         : Definition();
}

Translator::Translator(const Instance& instance, NodeId function)
    : Instance(instance),
      function_(function),
      captures_(captures()),
      own_name_(NameOfClosure(function)),
      e_(context, own_name_, StartOf(instance, function)),
      outliner_(context.options.outlines ? std::make_unique<Outliner>(e_, body, function, Start()) : nullptr),
      locals_(instance, captures_, function, e_, outliner_.get(), arena_),
      order_(instance, captures_, e_, *this, arena_) {
  std::string_view path = body.package->path.text();
  e_.func().flags.in_runtime =
      body.package->in_goroot && (path == "runtime" || path.starts_with("internal/runtime/"));
  // The methods of atomic.Uintptr write on a program's behalf.
  e_.follows_addresses = !body.package->in_goroot || path == "sync/atomic";
  e_.checks_bounds = context.options.checks_bounds(*body.package);
  if (context.options.checks_races && !context.options.serves_runtime(*body.package)) {
    e_.logs_entry = body.func == nullptr || !body.func->directives.norace;
    // These tell the detector themselves what they do.
    e_.watches = e_.logs_entry && path != "sync" && path != "sync/atomic" && path != "internal/sync";
  }
}

Pos Translator::Start() const { return StartOf(*this, function_); }

Definition Translator::Translate() {
  if (tree.KindOf(function_) == Syntax::kRange) {
    TranslateRangeBody();
  } else if (function_ != NodeId::kNone) {
    TranslateBody(syntax::FuncLit(tree, function_).body());
  } else if (body.func != nullptr) {
    ApplyDirectives(body.func->directives, e_.func().flags);
    NoteReflection(name().symbol, e_.func());
    e_.func().flags.runs_once = (body.func->name.text() == "init" && body.func->receiver == nullptr);
    e_.func().flags.noinline |= name().symbol == "main.main";
    TranslateBody(tree.root());
    if (body.func->directives.platform_abi) e_.func().signature.convention = ssa::Convention::kPlatform;
  } else {
    TranslateInitializer();
  }
  ssa::FuncFlags& flags = e_.func().flags;
  flags.compact = flags.runs_once;
  if (flags.in_runtime && body.func != nullptr) {
    auto file_says = [&](std::string_view text) {
      const syntax::File& file = *body.func->declaration->file->file;
      return std::ranges::count(file.directives, text, &syntax::Directive::text) > 0;
    };
    flags.compact |= !flags.nosplit && file_says("goral:compact");
    flags.pure = file_says("goral:pure");
    flags.unbound = file_says("goral:unbound") || body.package->path.text() == "internal/runtime/maps";
  }
  Definition definition = e_.Done();
  definition.package = body.package;
  if (outliner_ != nullptr) definition.outline = outliner_->outline();
  return definition;
}

// Those of the function itself or, for a range body, of the function that its returns leave.
const types::FuncVars& Translator::EnclosingVars() const {
  NodeId function = function_;
  while (tree.KindOf(function) == Syntax::kRange) function = captures_.FunctionAt(function).parent;
  return function == NodeId::kNone ? body.vars : body.VarsOf(function);
}

void Translator::TranslateBody(NodeId block) {
  const types::FuncVars& vars = EnclosingVars();
  SmallVector<const types::Var*, 8> params;
  if (vars.receiver != nullptr) params.push_back(vars.receiver);
  params.append(vars.params);
  auto types_of = [&](std::span<const types::Var* const> list) {
    TypeInfoList types;
    for (const types::Var* var : list) types.push_back(&InfoOf(var->type));
    return types;
  };
  defers_ = captures_.FunctionAt(function_).defers;
  BlockId recovery = BlockId::kNone;
  TypeInfoList param_types = types_of(params);
  Operands args = e_.Begin(param_types, types_of(vars.results), defers_ ? &recovery : nullptr);
  if (outliner_ != nullptr) {
    for (const types::Var* var : params) outliner_->AddParam(*var, InfoOf(var->type));
    for (const types::Var* var : vars.results) outliner_->AddResult(*var, InfoOf(var->type));
  }
  locals_.ReceiveCaptures(nullptr);
  Args copies;
  if (function_ == NodeId::kNone && body.func->directives.args_in_a_row) {
    locals_.DeclareInRow(params, args, vars.results);
  } else {
    for (size_t index = 0; index < params.size(); ++index)
      copies.push_back(locals_.DeclareParam(*params[index], args[index]));
    for (const types::Var* result : vars.results) locals_.DeclareResult(*result);
  }
  if (!e_.func().flags.wrapper) ShowArguments(e_, param_types, copies);
  locals_.EndPrologue();
  for (NodeId statement : syntax::Block(tree, block).statements()) Statement(statement);
  e_.SetPos(tree.End(block));
  ReturnResults();
  if (defers_) Recovery(recovery);
}

void Translator::TranslateInitializer() {
  e_.func().flags.runs_once = true;
  e_.Begin({}, {});
  std::span<types::Var* const> variables = body.initializer->variables;
  order_.MakeStepwise(tree.root());
  Operands values = variables.size() > 1 ? Values(tree.root())
                                         : Operands{Evaluate(tree.root(), InfoOf(variables[0]->type))};
  for (size_t index = 0; index < variables.size(); ++index) {
    if (IsBlank(variables[index]->name)) continue;
    Place place = VariablePlace(*variables[index]);
    e_.Set(place, Convert(e_, values[index], *place.type));
  }
  e_.Return({});
}

void Translator::ReturnStatement(NodeId id) {
  Nodes nodes = syntax::Return(tree, id).values();
  std::span<const types::Var* const> results = EnclosingVars().results;
  Operands values;
  if (nodes.size() == results.size()) {
    for (size_t index = 0; index < nodes.size(); ++index)
      order_.HoistAs(nodes[index], InfoOf(results[index]->type));
    for (NodeId node : nodes) values.push_back(ValueAs(node, InfoOf(results[values.size()]->type)));
  } else if (!nodes.empty()) {
    values = Values(nodes[0]);
    for (size_t index = 0; index < values.size(); ++index)
      values[index] = Convert(e_, values[index], InfoOf(results[index]->type));
  }
  e_.SetPos(tree.PosOf(id));
  // A named result that outlives the call, in a closure or behind a pointer, must get its value too.
  bool observed = std::ranges::any_of(results, [&](const types::Var* var) { return locals_.IsBoxed(*var); });
  if (!nodes.empty() && !defers_ && !observed && range_frame_ == ValueId::kNone) return e_.Return(values);
  if (values.size() > 1) {
    for (Operand& value : values) value = e_.Stabilize(value);
  }
  for (size_t index = 0; index < values.size(); ++index) {
    // To return a result as itself is no write, and another goroutine may be reading it.
    NodeId node = nodes.size() == results.size() ? tree.Unparen(nodes[index]) : NodeId::kNone;
    if (tree.KindOf(node) == Syntax::kName && body.ObjectOf(node) == results[index]) continue;
    e_.Set(locals_[*results[index]], values[index]);
  }
  TakeExit({Syntax::kReturn, NodeId::kNone});
}

void Translator::ReturnResults() {
  if (defers_) e_.Runtime(Helper::deferreturn, {});
  Operands values;
  for (const types::Var* result : EnclosingVars().results) values.push_back(e_.Get(locals_[*result]));
  e_.Return(values);
}

void Translator::Recovery(BlockId block) {
  // The block that the last return left open is unreachable, and needs no ending.
  e_.Start(block);
  locals_.FindResultsAgain(EnclosingVars().results);
  ReturnResults();
}

void Translator::GoOrDefer(NodeId id) {
  bool is_go = tree.KindOf(id) == Syntax::kGo;
  NodeId expression = tree.Unparen(syntax::CallStmt(tree, id).call());
  order_.HoistParts(expression);
  auto first = static_cast<ValueId>(e_.func().values.size());
  PreparedCall call = Prepare(expression);
  e_.SetPos(tree.PosOf(id));
  // Pointers that travel as integers ride along as themselves, so that they stay alive until the call.
  for (ValueId pointer : PointersInIntegers(expression, call, first)) {
    e_.Escape(pointer, 0);
    call.args.push_back({&e_.Info(Kind::kUnsafePointer), {pointer}});
    ++call.callee.kept_args;
  }
  ValueId closure = ValueId::kNone;
  bool is_plain = call.callee.results.empty();
  if (is_plain && call.callee.form == Callee::Form::kClosure && call.args.size() == 1) {
    closure = call.args[0][0];
  } else if (is_plain && call.callee.form == Callee::Form::kStatic && call.args.empty()) {
    closure = MakeClosure(e_, call.callee.symbol, {});
  } else {
    FuncName name = own_name_ + ((is_go ? ".gowrap" : ".deferwrap") + std::to_string(++thunks_));
    closure = Bind(e_, call, types::Signature({}, {}), name, tree.PosOf(id));
  }
  if (!is_go && loop_depth_ == 0 && range_frame_ == ValueId::kNone) {
    e_.Runtime(Helper::deferprocStack, {e_.PinnedSlot(context.facts.defer_record), closure});
    return;
  }
  e_.Escape(closure, 0);
  if (is_go || range_frame_ == ValueId::kNone) {
    e_.Runtime(is_go ? Helper::newproc : Helper::deferproc, {closure});
  } else {
    e_.Runtime(Helper::deferprocat, {closure, DeferToken()});
  }
}

}  // namespace goral::ssagen
