#include "frontend/ssagen/instance.h"

#include "frontend/ssagen/translator.h"
#include "support/permanent.h"

namespace goral::ssagen {
namespace {

// Range bodies do not count as parents. The outermost literals are numbered from `earlier` + 1.
std::string ClosureSuffix(const Instance& at, NodeId node, int earlier) {
  const Captures& captures = at.captures();
  int ordinal = captures.FunctionAt(node).ordinal;
  NodeId parent = captures.FunctionAt(node).parent;
  while (at.tree.KindOf(parent) == Syntax::kRange) parent = captures.FunctionAt(parent).parent;
  std::string outer = parent == NodeId::kNone ? "" : ClosureSuffix(at, parent, earlier);
  if (at.tree.KindOf(node) == Syntax::kRange) return outer + "-range" + std::to_string(ordinal);
  return outer.empty() ? ".func" + std::to_string(earlier + ordinal) : outer + "." + std::to_string(ordinal);
}

}  // namespace

Instance::Instance(Context& context, const types::Body& body, TypeList type_args, const FuncName& name)
    : context(context),
      body(body),
      tree(*body.tree),
      type_args_(type_args),
      name_(*NewPermanent<FuncName>(name)) {}

Instance::Instance(Context& context, std::shared_ptr<const types::Body> loan, const FuncName& name)
    : Instance(context, *loan, {}, name) {
  own_captures_ = std::make_shared<Captures>(body);
  loan_ = std::move(loan);
}

const TypeInfo& Instance::InfoOf(NodeId expression) const {
  const Type* type = body.TypeOf(expression);
  return InfoOf(type->kind == Kind::kTuple ? type->results[0] : type);
}

const types::Func* Instance::FuncOf(NodeId expression) const {
  const types::Object* object = body.ObjectOf(expression);
  const types::Func* func = object != nullptr ? object->AsFunc() : nullptr;
  return func != nullptr && func->receiver == nullptr ? func : nullptr;
}

Name Instance::FuncSymbolOf(NodeId expression) const {
  SmallVector<const Type*, 4> args;
  for (const Type* arg : body.TypeArgsOf(expression)) args.push_back(Concrete(arg));
  return context.FuncSymbol(*FuncOf(expression), args);
}

NodeId Instance::ConversionOperand(NodeId expression) const {
  if (tree.KindOf(expression) != Syntax::kCall) return NodeId::kNone;
  syntax::Call call(tree, expression);
  return body.IsType(call.callee()) ? call.args()[0] : NodeId::kNone;
}

types::Member Instance::MemberOf(NodeId selector) const {
  const types::Member& member = body.SelectionOf(selector)->member;
  const Type* operand = body.TypeOf(syntax::Selector(tree, selector).operand());
  if (!operand->has_type_params || member.kind == types::Member::Kind::kField) return member;
  return types::LookupFieldOrMethod(Concrete(operand), member.package, member.name);
}

bool Instance::Selects(NodeId expression, types::Selection::Kind kind) const {
  const types::Selection* selection = body.SelectionOf(expression);
  return tree.KindOf(expression) == Syntax::kSelector && selection != nullptr && selection->kind == kind;
}

Name Instance::PlainFunctionOf(NodeId expression) const {
  if (FuncOf(expression) != nullptr) return FuncSymbolOf(expression);
  if (!Selects(expression, types::Selection::Kind::kMethodExpr)) return {};
  return context.MethodSymbol(InfoOf(syntax::Selector(tree, expression).operand()).type,
                              MemberOf(expression));
}

FuncName Instance::NameOfClosure(NodeId node) const {
  if (node == NodeId::kNone) return name_;
  int earlier = body.initializer != nullptr ? context.LiteralsBefore(*body.initializer) : 0;
  return {name_.symbol + ClosureSuffix(*this, node, 0), name_.display + ClosureSuffix(*this, node, earlier)};
}

Name Instance::ClosureSymbol(NodeId node) const {
  return context.DeclareFunction(name_.symbol + ClosureSuffix(*this, node, 0), [&]() -> Recipe {
    if (loan_ == nullptr || body.func == nullptr)
      return [instance = *this, node] { return Translator(instance, node).Translate(); };
    // Few are wanted again after their release. Then all of the body's closures share one that is kept.
    auto held = std::make_shared<std::atomic<std::shared_ptr<Instance>>>(std::make_shared<Instance>(*this));
    return [held, &context = context, func = body.func, &name = name_, node] {
      std::shared_ptr<Instance> lent = *held;
      Definition definition =
          Translator(lent ? *lent : Instance(context, *context.program.CheckedBody(*func), {}, name), node)
              .Translate();
      definition.release = [held] { held->store(nullptr); };
      return definition;
    };
  });
}

int64_t Instance::ForEachElement(NodeId literal, FunctionRef<void(int64_t, NodeId)> visit) const {
  bool is_struct = LiteralType(literal).kind == Kind::kStruct;
  int64_t index = 0;
  int64_t length = 0;
  for (NodeId element : syntax::CompositeLit(tree, literal).elements()) {
    if (tree.KindOf(element) == Syntax::kKeyValue) {
      syntax::KeyValue pair(tree, element);
      index = is_struct ? body.FieldIndex(element) : body.ValueOf(pair.key())->ToInt().AsInt64();
      element = pair.value();
    }
    visit(index++, element);
    length = std::max(length, index);
  }
  return length;
}

const TypeInfo& Instance::LiteralType(NodeId literal) const {
  const TypeInfo& type = InfoOf(literal);
  return type.kind == Kind::kPointer ? context.info(type.underlying->elem) : type;
}

const TypeInfo& Instance::BackingArray(NodeId literal) const {
  int64_t length = ForEachElement(literal, [](int64_t, NodeId) {});
  return context.info(types::ArrayOf(LiteralType(literal).underlying->elem, length));
}

bool Instance::IsLogical(NodeId id) const {
  return tree.KindOf(id) == Syntax::kBinary && (tree[id].op == Token::kAndAnd || tree[id].op == Token::kOrOr);
}

bool Instance::HasCalls(NodeId id, bool new_counts) const {
  const syntax::Node& node = tree[id];
  if (node.kind < Syntax::kCompositeLit || node.kind == Syntax::kFuncLit || body.IsType(id) ||
      body.ValueOf(id) != nullptr)
    return false;
  bool found = (node.kind == Syntax::kUnary && node.op == Token::kReceive) ||
               (node.kind == Syntax::kCall && !body.IsType(syntax::Call(tree, id).callee()) &&
                (new_counts || !CallsBuiltin(id, types::Builtin::kNew)));
  tree.ForEachChild(id, [&](NodeId child) { found = found || HasCalls(child, new_counts); });
  return found;
}

bool Instance::IsMapElement(NodeId id) const {
  return tree.KindOf(id) == Syntax::kIndex && body.ModeOf(id) == types::Mode::kMapIndex;
}

const TypeInfo& Instance::ElementType(const TypeInfo& type, int64_t index) const {
  return context.info(type.kind == Kind::kStruct ? type.underlying->fields[index].type
                                                 : type.underlying->elem);
}

bool Instance::CallsBuiltin(NodeId id, types::Builtin builtin) const {
  if (tree.KindOf(id) != Syntax::kCall) return false;
  NodeId callee = syntax::Call(tree, id).callee();
  return body.ModeOf(callee) == types::Mode::kBuiltin && body.BuiltinOf(callee) == builtin;
}

NodeId Instance::ConvertedOperand(NodeId id, Kind from, Kind to) const {
  NodeId operand = ConversionOperand(tree.Unparen(id));
  if (operand == NodeId::kNone || InfoOf(id).kind != to) return NodeId::kNone;
  return !body.IsNil(operand) && InfoOf(operand).kind == from ? operand : NodeId::kNone;
}

bool Instance::IsSameVariable(NodeId a, NodeId b) const {
  a = tree.Unparen(a);
  b = tree.Unparen(b);
  if (tree.KindOf(a) != tree.KindOf(b)) return false;
  if (const types::Object* object = body.ObjectOf(a);
      object != nullptr && !Selects(a, types::Selection::Kind::kField))
    return object->AsVar() != nullptr && object == body.ObjectOf(b);
  if (Selects(a, types::Selection::Kind::kField) && Selects(b, types::Selection::Kind::kField)) {
    return std::ranges::equal(body.SelectionOf(a)->member.path, body.SelectionOf(b)->member.path) &&
           IsSameVariable(syntax::Selector(tree, a).operand(), syntax::Selector(tree, b).operand());
  }
  if (tree.KindOf(a) == Syntax::kUnary) {
    return tree[a].op == Token::kDeref && tree[b].op == Token::kDeref &&
           IsSameVariable(syntax::Unary(tree, a).operand(), syntax::Unary(tree, b).operand());
  }
  if (tree.KindOf(a) != Syntax::kIndex || IsMapElement(a)) return false;
  syntax::IndexExpr first(tree, a);
  syntax::IndexExpr second(tree, b);
  return IsSameVariable(first.operand(), second.operand()) && IsSameVariable(first.index(), second.index());
}

int Instance::ExpectationOf(NodeId condition) const {
  const syntax::Node& node = tree[condition];
  if (node.kind != Syntax::kBinary || (node.op != Token::kEq && node.op != Token::kNe)) return 0;
  syntax::Binary binary(tree, condition);
  if (!body.IsNil(binary.right())) return 0;
  const Type* type = InfoOf(binary.left()).underlying;
  bool is_error =
      type->kind == Kind::kInterface && type->methods.size() == 1 && type->methods[0].name.text() == "Error";
  return !is_error ? 0 : node.op == Token::kEq ? 1 : -1;
}

bool Instance::AppendsZeros(NodeId call) const {
  Nodes nodes = syntax::Call(tree, call).args();
  return CallsBuiltin(call, types::Builtin::kAppend) && syntax::Call(tree, call).has_dots() &&
         CallsBuiltin(nodes[1], types::Builtin::kMake) && syntax::Call(tree, nodes[1]).args().size() == 2;
}

}  // namespace goral::ssagen
