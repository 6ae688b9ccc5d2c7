#include "frontend/ssagen/initializers.h"

#include <algorithm>

#include "frontend/ssagen/assembly.h"
#include "frontend/ssagen/static_data.h"
#include "frontend/ssagen/translator.h"
#include "frontend/types/plain_table.h"

namespace goral::ssagen {
namespace {

FuncName NameOfInitializer(const types::Initializer& initializer) {
  const types::Var& first = *initializer.variables[0];
  std::string prefix = SymbolPrefix(*first.package) + ".init";
  std::string name(first.name.text());
  if (IsBlank(first.name)) {
    const std::vector<types::Object*>& objects = first.package->objects;
    name = std::to_string(std::ranges::find(objects, &first) - objects.begin());
  }
  return {prefix + "~" + name, prefix};
}

Instance InstanceOf(Context& context, const std::shared_ptr<const types::Body>& body, const FuncName& name) {
  // A report reads the tree later.
  if (body->memory != nullptr && !context.options.outlines) return {context, body, name};
  return {context, *context.program.CheckedBody(*body->initializer), {}, name};
}

// Finds expressions that neither panic nor change anything that was there before.
class Purity {
 public:
  Purity(Context& context, const types::Body& body, int depth)
      : context_(context), body_(body), tree_(*body.tree), depth_(depth) {}

  bool IsPure(NodeId id) const {
    if (body_.ValueOf(id) != nullptr || body_.IsType(id)) return true;
    const syntax::Node& node = tree_[id];
    switch (node.kind) {
      case Syntax::kName:
      case Syntax::kFuncLit: return true;
      case Syntax::kParen: return IsPure(syntax::Paren(tree_, id).operand());
      case Syntax::kSelector: return IsPureSelector(id);
      case Syntax::kKeyValue: {
        syntax::KeyValue pair(tree_, id);
        return IsPure(pair.key()) && IsPure(pair.value());
      }
      case Syntax::kCompositeLit:
        return !MayHashInterface(id) && AllPure(syntax::CompositeLit(tree_, id).elements());
      case Syntax::kUnary:
        return node.op != syntax::Op::kDeref && node.op != syntax::Op::kReceive &&
               IsPure(syntax::Unary(tree_, id).operand());
      case Syntax::kBinary: {
        syntax::Binary binary(tree_, id);
        return IsPureOperator(binary) && IsPure(binary.left()) && IsPure(binary.right());
      }
      case Syntax::kSlice: {
        syntax::SliceExpr slice(tree_, id);
        return slice.low() == NodeId::kNone && slice.high() == NodeId::kNone &&
               KindOf(slice.operand()) == Kind::kArray && IsPure(slice.operand());
      }
      case Syntax::kIndex: return body_.ObjectOf(id) != nullptr;
      case Syntax::kCall: return IsPureCall(id) && AllPure(syntax::Call(tree_, id).args());
      default: return false;
    }
  }

 private:
  Kind KindOf(NodeId id) const { return types::UnderlyingKind(body_.TypeOf(id)); }

  bool AllPure(Nodes list) const {
    return std::ranges::all_of(list, [&](NodeId item) { return IsPure(item); });
  }

  bool IsPureSelector(NodeId id) const {
    const types::Selection* selection = body_.SelectionOf(id);
    if (selection == nullptr || selection->kind == types::Selection::Kind::kMethodExpr) return true;
    return selection->kind == types::Selection::Kind::kField && !selection->member.indirect &&
           IsPure(syntax::Selector(tree_, id).operand());
  }

  // Whether values of the kind can be compared and hashed without a panic.
  static bool IsPlain(Kind kind) {
    return kind != Kind::kInterface && kind != Kind::kStruct && kind != Kind::kArray &&
           kind != Kind::kTypeParam;
  }

  bool MayHashInterface(NodeId literal) const {
    const Type* type = types::Underlying(body_.TypeOf(literal));
    if (type->kind == Kind::kPointer) type = types::Underlying(type->elem);
    if (type->kind == Kind::kInterface) return true;
    return type->kind == Kind::kMap && !IsPlain(types::UnderlyingKind(type->key)) &&
           !syntax::CompositeLit(tree_, literal).elements().empty();
  }

  bool IsPureOperator(syntax::Binary binary) const {
    syntax::Op op = binary.op();
    if (syntax::IsComparison(op)) return IsPlain(KindOf(binary.left())) && IsPlain(KindOf(binary.right()));
    bool may_panic = op == syntax::Op::kDiv || op == syntax::Op::kRem || syntax::IsShift(op);
    return !may_panic || body_.ValueOf(binary.right()) != nullptr;
  }

  bool IsPureCall(NodeId id) const {
    NodeId callee = syntax::Call(tree_, id).callee();
    std::span<const NodeId> args = syntax::Call(tree_, id).args();
    if (body_.IsType(callee)) {
      bool maybe_slice = KindOf(args[0]) == Kind::kSlice || KindOf(args[0]) == Kind::kTypeParam;
      return !maybe_slice || KindOf(id) == Kind::kSlice || KindOf(id) == Kind::kString;
    }
    if (body_.ModeOf(callee) == types::Mode::kBuiltin) {
      types::Builtin builtin = body_.BuiltinOf(callee);
      if (builtin != types::Builtin::kMake)
        return builtin == types::Builtin::kNew || builtin == types::Builtin::kLen;
      return std::ranges::all_of(args.subspan(1),
                                 [&](NodeId size) { return body_.ValueOf(size) != nullptr; });
    }
    const types::Object* object = body_.ObjectOf(callee);
    const types::Func* func = object != nullptr ? object->AsFunc() : nullptr;
    return func != nullptr && func->receiver == nullptr && ReturnsPurely(*func);
  }

  bool ReturnsPurely(const types::Func& func) const {
    constexpr int kMaxDepth = 3;
    const types::Body* body = depth_ < kMaxDepth ? context_.program.CheckedBody(func) : nullptr;
    if (body == nullptr) return false;
    const syntax::Tree& tree = *body->tree;
    std::span<const NodeId> statements = syntax::Block(tree, tree.root()).statements();
    return statements.size() == 1 && tree.KindOf(statements[0]) == Syntax::kReturn &&
           Purity(context_, *body, depth_ + 1).AllPure(syntax::Return(tree, statements[0]).values());
  }

  Context& context_;
  const types::Body& body_;
  const syntax::Tree& tree_;
  int depth_;
};

}  // namespace

Name InitializerSymbol(Context& context, const types::Initializer& initializer) {
  FuncName name = NameOfInitializer(initializer);
  return context.DeclareFunction(name.symbol, [&]() -> Recipe {
    return [&context, &initializer, name] {
      std::shared_ptr<const types::Body> body = context.program.BodyOnLoan(initializer);
      return body != nullptr ? Translator(InstanceOf(context, body, name), NodeId::kNone).Translate()
                             : Definition();
    };
  });
}

Name InitializerName(const types::Initializer& initializer) {
  return Name(NameOfInitializer(initializer).symbol);
}

bool HasEffects(Context& context, const types::Initializer& initializer) {
  if (types::IsPlainTable(initializer, context.program.diagnostics())) return false;
  std::shared_ptr<const types::Body> body = context.program.BodyOnLoan(initializer);
  return body != nullptr && !Purity(context, *body, 0).IsPure(body->tree->root());
}

Definition DefineVariable(Context& context, const types::Var& var) {
  const TypeInfo& type = context.info(var.type);
  // reflect hands out slices of this table, and counts on a write through one to fault.
  bool is_constant = var.name.text() == "staticuint64s" && var.package->path.text() == "runtime";
  auto data = NewStatic(context, type, is_constant ? ssa::Section::kReadOnly : ssa::Section::kData);
  std::shared_ptr<const types::Body> body =
      var.initializer != nullptr ? context.program.BodyOnLoan(*var.initializer) : nullptr;
  auto given = context.options.strings.find(QualifiedName(var));
  if (var.embed != nullptr) {
    WriteEmbedded(context, var, *data);
  } else if (given != context.options.strings.end() && type.kind == Kind::kString &&
             (body == nullptr || body->ValueOf(body->tree->root()) != nullptr)) {
    WriteString(context, given->second, *data, 0);
  } else if (body != nullptr) {
    StaticData writer(InstanceOf(context, body, NameOfInitializer(*var.initializer)), true);
    if (var.initializer->variables.size() == 1 && writer.Accepts(body->tree->root(), type)) {
      writer.Write(body->tree->root(), type, *data, 0);
    } else {
      data->keeps.push_back(InitializerSymbol(context, *var.initializer));
    }
  }
  FitToAssembly(context, var, *data);
  return {nullptr, std::move(data)};
}

}  // namespace goral::ssagen
