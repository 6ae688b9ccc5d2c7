#include "frontend/ssagen/static_data.h"

#include <fmt/core.h>

#include "frontend/ssagen/interfaces.h"
#include "support/limit.h"

namespace goral::ssagen {

// Package sync/atomic promises that the first 64 bits of a variable or a slice are aligned.
static int64_t AlignOfWritable(int64_t size, int64_t align) {
  return size >= 8 ? std::max<int64_t>(align, 8) : align;
}

std::unique_ptr<ssa::Symbol> NewStatic(Context& context, const TypeInfo& type, ssa::Section section) {
  if (type.size >= int64_t{2} << 30) {
    PastLimit(fmt::format("a package variable or literal of type {} takes 2 GiB or more; use make",
                          types::TypeString(type.type)));
  }
  auto data = context.NewData(type.size, AlignOfWritable(type.size, type.align));
  data->section = section;
  if (section == ssa::Section::kData && type.has_pointers)
    data->layout = &ssa::LayoutOf(context.info.LayoutOf(type));
  return data;
}

void WriteString(Context& context, std::string_view text, ssa::Symbol& data, int64_t offset) {
  if (text.empty()) return;
  data.PutAddress(context.target, offset, context.BytesSymbol(text));
  data.PutInteger(context.target, offset + context.target.word_size, context.target.word_size, text.size());
}

void WriteSlice(Context& context, Name array, int64_t length, ssa::Symbol& data, int64_t offset) {
  int word = context.target.word_size;
  data.PutAddress(context.target, offset, array);
  for (int64_t field : {1, 2}) data.PutInteger(context.target, offset + field * word, word, length);
}

// Looks through parentheses, and conversions that keep the bytes as they are.
NodeId StaticData::SkipRetyping(NodeId expression) const {
  expression = at_.tree.Unparen(expression);
  NodeId operand = at_.ConversionOperand(expression);
  if (operand == NodeId::kNone || at_.body.ValueOf(expression)) return expression;
  if (at_.body.IsNil(operand)) return operand;
  auto shape = [&](NodeId id) {
    return at_.InfoOf(id).kind == Kind::kUnsafePointer ? Kind::kPointer : at_.InfoOf(id).kind;
  };
  bool same = shape(operand) == shape(expression) && shape(operand) != Kind::kInterface;
  return same ? SkipRetyping(operand) : expression;
}

// The package variable that the expression is, or is a field of.
const types::Var* StaticData::GlobalAt(NodeId expression, int64_t& offset) const {
  expression = at_.tree.Unparen(expression);
  if (at_.Selects(expression, types::Selection::Kind::kField)) {
    types::Member field = at_.MemberOf(expression);
    if (field.indirect) return nullptr;
    const TypeInfo* type = &at_.InfoOf(syntax::Selector(at_.tree, expression).operand());
    for (uint32_t index : field.path) {
      offset += at_.context.info.OffsetOf(*type, index);
      type = &at_.context.info(type->underlying->fields[index].type);
    }
    return GlobalAt(syntax::Selector(at_.tree, expression).operand(), offset);
  }
  const types::Object* object = at_.body.ObjectOf(expression);
  return object != nullptr && !object->is_local ? object->AsVar() : nullptr;
}

bool StaticData::Accepts(NodeId expression, const TypeInfo& type) const {
  if (at_.body.IsNil(expression)) return true;
  if (type.kind == Kind::kInterface) {
    const TypeInfo& held = at_.InfoOf(expression);
    return held.kind != Kind::kInterface && Accepts(expression, held);
  }
  expression = SkipRetyping(expression);
  if (at_.body.IsNil(expression) || at_.body.ValueOf(expression) != nullptr) return true;
  const syntax::Node& node = at_.tree[expression];
  if (node.kind == Syntax::kCompositeLit) return AcceptsLiteral(expression, type);
  if (node.kind == Syntax::kFuncLit) return runs_once_;
  if (node.kind == Syntax::kUnary && node.op == syntax::Op::kAddress) {
    NodeId operand = at_.tree.Unparen(syntax::Unary(at_.tree, expression).operand());
    if (at_.tree.KindOf(operand) == Syntax::kCompositeLit)
      return runs_once_ && Accepts(operand, at_.InfoOf(operand));
    int64_t offset = 0;
    return GlobalAt(operand, offset) != nullptr;
  }
  return at_.FuncOf(expression) != nullptr || at_.Selects(expression, types::Selection::Kind::kMethodExpr);
}

bool StaticData::AcceptsLiteral(NodeId literal, const TypeInfo& type) const {
  const TypeInfo& made = at_.LiteralType(literal);
  if (made.kind == Kind::kMap || (!runs_once_ && (type.kind == Kind::kPointer || type.kind == Kind::kSlice)))
    return false;
  bool all = true;
  at_.ForEachElement(literal, [&](int64_t index, NodeId value) {
    const Type* shape = made.underlying;
    all = all && Accepts(value, at_.context.info(made.kind == Kind::kStruct ? shape->fields[index].type
                                                                            : shape->elem));
  });
  return all;
}

void StaticData::Write(NodeId expression, const TypeInfo& type, ssa::Symbol& data, int64_t offset) const {
  Context& context = at_.context;
  if (at_.body.IsNil(expression) || type.size == 0) return;
  if (type.kind == Kind::kInterface) {
    const TypeInfo& held = at_.InfoOf(expression);
    data.PutAddress(context.target, offset, TypeWordSymbol(context, held, type));
    if (held.IsDirect()) return Write(expression, held, data, offset + type.word_size);
    return data.PutAddress(
        context.target, offset + type.word_size,
        SymbolFor(expression, held, runs_once_ ? ssa::Section::kData : ssa::Section::kReadOnly));
  }
  expression = SkipRetyping(expression);
  if (at_.body.IsNil(expression)) return;
  if (const types::Constant* value = at_.body.ValueOf(expression)) {
    if (type.kind == Kind::kString) return WriteString(context, value->AsString(), data, offset);
    for (size_t index = 0; index < type.leaves.size(); ++index) {
      Leaf leaf = type.leaves[index];
      int64_t bits = ConstantBits(type, index, *value);
      if (bits != 0)
        data.PutInteger(context.target, offset + leaf.offset, ssa::SizeOf(leaf.ty, type.word_size), bits);
    }
    return;
  }
  Syntax kind = at_.tree.KindOf(expression);
  if (kind == Syntax::kCompositeLit) return WriteLiteral(expression, type, data, offset);
  if (kind == Syntax::kUnary)
    return WriteAddress(at_.tree.Unparen(syntax::Unary(at_.tree, expression).operand()), data, offset);
  Name function = kind == Syntax::kFuncLit ? at_.ClosureSymbol(expression) : at_.PlainFunctionOf(expression);
  data.PutAddress(context.target, offset, context.FuncValueSymbol(function));
}

void StaticData::WriteAddress(NodeId operand, ssa::Symbol& data, int64_t offset) const {
  int64_t addend = 0;
  Name symbol = at_.tree.KindOf(operand) == Syntax::kCompositeLit
                    ? SymbolFor(operand, at_.LiteralType(operand), ssa::Section::kData)
                    : at_.context.VarSymbol(*GlobalAt(operand, addend));
  data.PutAddress(at_.context.target, offset, symbol, addend);
}

void StaticData::WriteLiteral(NodeId literal, const TypeInfo& type, ssa::Symbol& data, int64_t offset) const {
  if (type.kind == Kind::kPointer) return WriteAddress(literal, data, offset);
  if (type.kind == Kind::kSlice) {
    const TypeInfo& array = at_.BackingArray(literal);
    return WriteSlice(at_.context, SymbolFor(literal, array, ssa::Section::kData), array.type->length, data,
                      offset);
  }
  at_.ForEachElement(literal, [&](int64_t index, NodeId value) {
    if (type.kind == Kind::kArray) {
      const TypeInfo& elem = at_.context.info(type.underlying->elem);
      return Write(value, elem, data, offset + index * elem.size);
    }
    const types::Field& field = type.underlying->fields[index];
    if (IsBlank(field.name)) return;
    Write(value, at_.context.info(field.type), data, offset + at_.context.info.OffsetOf(type, index));
  });
}

std::string StaticData::NameFor(NodeId expression, std::string_view kind) const {
  return fmt::format("static:{}.{}{}", at_.name().symbol, kind, Index(expression));
}

Name StaticData::SymbolFor(NodeId expression, const TypeInfo& type, ssa::Section section) const {
  if (type.size == 0) return at_.context.RuntimeSymbol(Helper::zerobase);
  std::string_view kind = section == ssa::Section::kReadOnly ? "value"
                          : type.kind == Kind::kArray        ? "array"
                                                             : "var";
  return at_.context.DeclareDataOnce(NameFor(expression, kind), [&]() -> Recipe {
    return [self = *this, expression, &type, section] {
      auto data = NewStatic(self.at_.context, type, section);
      self.Write(expression, type, *data, 0);
      return Definition{nullptr, std::move(data)};
    };
  });
}

Name StaticData::TableFor(std::vector<NodeId> expressions, const TypeInfo& elem) const {
  return at_.context.DeclareDataOnce(NameFor(expressions[0], "table"), [&]() -> Recipe {
    return [self = *this, all = std::move(expressions), &elem] {
      auto data =
          self.at_.context.NewData(std::ssize(all) * elem.size, AlignOfWritable(elem.size, elem.align));
      for (int64_t index = 0; index < std::ssize(all); ++index)
        self.Write(all[index], elem, *data, index * elem.size);
      return Definition{nullptr, std::move(data)};
    };
  });
}

}  // namespace goral::ssagen
