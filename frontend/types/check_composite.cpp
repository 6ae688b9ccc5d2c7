// Checks the expressions that build composite values or take them apart.
#include <algorithm>
#include <set>
#include <unordered_set>

#include "frontend/types/checker.h"

namespace goral::types {
namespace {

// Whether the type is [...]T.
bool IsCountedArray(const syntax::Tree& tree, NodeId type) {
  return tree.KindOf(type) == NodeKind::kArrayType && syntax::ArrayType(tree, type).length() == NodeId::kNone;
}

}  // namespace

int64_t Checker::IndexValue(Operand x, int64_t limit, std::string_view what) {
  if (!ConvertUntyped(x, Basic(Kind::kInt))) return -1;
  if (!ForAll(x.type, IsInteger)) {
    Error(x, "invalid argument: {} {} must be integer", what, x);
  } else if (!x.is_constant()) {
    return -1;
  } else if (x.value.Sign() < 0) {
    Error(x, "invalid argument: {} {} must not be negative", what, x);
  } else if (Represent(x.value, Basic(Kind::kInt), sizes_) != Fit::kFits) {
    Error(x, "invalid argument: {} {} overflows int", what, x);
  } else if (limit >= 0 && x.value.AsInt64() >= limit) {
    Error(x, "invalid argument: {} {} out of bounds [0:{}]", what, x.value.AsInt64(), limit);
  } else {
    return x.value.AsInt64();
  }
  return -1;
}

Operand Checker::IndexExpr(NodeId id) {
  syntax::IndexExpr expr(tree_, id);
  NodeList indexes = expr.indexes();
  Operand x = Expr(expr.operand());
  if (x.mode == Mode::kType) return InstantiateType(x, id);
  if (x.generic && x.type_args.empty()) return InstantiateFunc(x, id);
  x = RequireInstance(RequireSingleValue(x));
  if (IsString(x.type)) ConvertUntyped(x, DefaultType(x.type));

  // Every type of a type parameter's set must give the same element, and if one is a map, the same key.
  Operand result{Mode::kVariable, nullptr};
  const Type* key = nullptr;
  int64_t length = x.is_constant() && IsString(x.type) ? static_cast<int64_t>(x.value.StringLength()) : -1;
  bool can_index = ForAll(x.type, [&](const Type* underlying) {
    const Type* container = DerefArray(underlying);
    Kind kind = container->kind;
    if (kind != Kind::kString && kind != Kind::kArray && kind != Kind::kSlice && kind != Kind::kMap)
      return false;
    const Type* element = kind == Kind::kString ? Basic(Kind::kUint8) : container->elem;
    if (result.type && (result.type != element || key != container->key)) return false;
    result.type = element;
    key = container->key;
    if (kind == Kind::kArray && (length < 0 || container->length < length)) length = container->length;
    if (kind == Kind::kString || (underlying->kind == Kind::kArray && x.mode != Mode::kVariable)) {
      result.mode = Mode::kValue;
    }
    return true;
  });
  if (!can_index) {
    if (IsValid(x.type)) Error(tree_.PosOf(id), "invalid operation: cannot index {}", x);
    Use(indexes);
    return {};
  }
  if (indexes.size() > 1) Error(indexes[1], "invalid operation: more than one index");
  Operand index = Value(indexes[0]);
  if (!key) {
    IndexValue(index, length);
    return result;
  }
  Assign(index, key, "map index");
  return {.mode = Mode::kMapIndex, .type = result.type, .comma_ok = true};
}

Operand Checker::SliceExpr(NodeId id) {
  syntax::SliceExpr slice(tree_, id);
  Operand x = Value(slice.operand());
  if (IsString(x.type)) ConvertUntyped(x, DefaultType(x.type));
  const Type* core = CommonUnderlyingOrString(x.type);
  const Type* container = core ? DerefArray(core) : InvalidType();
  Operand result{Mode::kValue, x.type};
  int64_t length = -1;
  if (container->kind == Kind::kString) {
    if (x.is_constant()) length = static_cast<int64_t>(x.value.StringLength());
    if (slice.has_two_colons())
      result = Error(slice.max() == kNone ? id : slice.max(), "invalid operation: 3-index slice of string");
  } else if (container->kind == Kind::kArray) {
    length = container->length;
    result.type = SliceOf(container->elem);
    if (core == container && x.mode != Mode::kVariable)
      result = Error(x, "cannot slice unaddressable value {}", x);
  } else if (container->kind != Kind::kSlice) {
    result = IsValid(x.type) ? Error(x, "cannot slice {}", x) : Operand();
  }
  int64_t highest = -1;
  for (NodeId bound : slice.bounds()) {
    if (bound == kNone) continue;
    int64_t value = IndexValue(Value(bound), length < 0 || length == INT64_MAX ? -1 : length + 1);
    if (value >= 0 && value < highest) {
      Error(bound, "invalid slice indices: {} < {}", value, highest);
      highest = -1;
    } else {
      highest = std::max(highest, value);
    }
  }
  return result;
}

const Type* Checker::TypeOfLiteral() {
  bool is_pointer = tree_[tree_.root()].op == Op::kAddress;
  NodeId id = is_pointer ? syntax::Unary(tree_, tree_.root()).operand() : tree_.root();
  if (tree_.KindOf(id) != NodeKind::kCompositeLit) return nullptr;
  syntax::CompositeLit literal(tree_, id);
  NodeList elements = literal.elements();
  auto has_key = [&](NodeId element) { return tree_.KindOf(element) == NodeKind::kKeyValue; };
  if (std::ranges::any_of(elements, has_key)) return nullptr;
  // A node's parts come before it.
  NodeId written = literal.type();
  body_.nodes.resize(Index(written) + 1);
  const Type* type =
      IsCountedArray(tree_, written)
          ? ArrayOf(ValueType(syntax::ArrayType(tree_, written).element()), std::ssize(elements))
          : TypeExpr(written);
  return is_pointer ? PointerTo(type) : type;
}

Operand Checker::CompositeLit(NodeId id, const Type* hint) {
  syntax::CompositeLit literal(tree_, id);
  NodeId type_node = literal.type();
  NodeList elements = literal.elements();
  if (IsCountedArray(tree_, type_node)) {
    const Type* element = ValueType(syntax::ArrayType(tree_, type_node).element());
    const Type* array = Limited(id, ArrayOf(element, IndexedElements(elements, element, -1)));
    Record({.mode = Mode::kType, .type = array, .node = type_node});
    return {Mode::kValue, array};
  }
  const Type* type = type_node != kNone ? TypeExpr(type_node)
                     : hint             ? hint
                                        : Error(id, "missing type in composite literal").type;
  const Type* core = CommonUnderlying(type);
  const Type* base = type;
  if (type_node == kNone && core && core->kind == Kind::kPointer) {
    base = core->elem;
    core = CommonUnderlying(base);
  }
  switch (core ? core->kind : Kind::kTypeParam) {
    case Kind::kStruct: StructElements(id, base, core); break;
    case Kind::kArray: IndexedElements(elements, core->elem, core->length); break;
    case Kind::kSlice: IndexedElements(elements, core->elem, -1); break;
    case Kind::kMap: MapElements(elements, core); break;
    default:
      Use(elements);
      if (!IsValid(base)) return {};
      return Error(id, "invalid composite literal{} type {}{}", type_node == kNone ? " element" : "", type,
                   core ? "" : " (no common underlying type)");
  }
  return {Mode::kValue, type};
}

Operand Checker::Element(NodeId id, const Type* type, std::string_view context) {
  Operand x = Value(id, type);
  Assign(x, type, context);
  return x;
}

void Checker::StructElements(NodeId id, const Type* type, const Type* underlying) {
  NodeList elements = syntax::CompositeLit(tree_, id).elements();
  std::span<const Field> fields = underlying->fields;
  if (elements.empty()) return;
  bool is_keyed = tree_.KindOf(elements[0]) == NodeKind::kKeyValue;
  std::vector<bool> is_set(is_keyed && !trusted() ? fields.size() : 0);
  for (size_t i = 0; i < elements.size(); ++i) {
    NodeId element = elements[i];
    if ((tree_.KindOf(element) == NodeKind::kKeyValue) != is_keyed) {
      Error(element, "mixture of field:value and value elements in struct literal");
      Use(elements.subspan(i, 1));
      continue;
    }
    Operand x = Value(is_keyed ? syntax::KeyValue(tree_, element).value() : element);
    if (!is_keyed) {
      if (i == fields.size()) {
        Error(element, "too many values in struct literal of type {}", type);
        return Use(elements.subspan(i + 1));
      }
      if (fields[i].package && fields[i].package != &package_) {
        Error(element, "implicit assignment to unexported field {} in struct literal of type {}",
              fields[i].name, type);
      } else {
        Assign(x, fields[i].type, "struct literal");
      }
      continue;
    }
    NodeId key = syntax::KeyValue(tree_, element).key();
    if (tree_.KindOf(key) != NodeKind::kName) {
      Error(key, "invalid field name {} in struct literal", key);
      continue;
    }
    Name name = tree_.NameOf(key);
    auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end() || name == blank_) {
      Name similar = SimilarMember(underlying, name);
      auto other = std::ranges::find(fields, similar, &Field::name);
      std::string_view hidden =
          other != fields.end() && other->package && other->package != &package_ ? "unexported " : "";
      Error(key, "unknown field {} in struct literal of type {}{}", name, type,
            other == fields.end() ? "" : Text(", but does have {}{}", hidden, similar));
    } else if (field->package && field->package != &package_) {
      Error(key, "cannot refer to unexported field {} in struct literal of type {}", name, type);
    } else {
      auto index = static_cast<uint32_t>(field - fields.begin());
      Info(element).number = index;
      Assign(x, field->type, "struct literal");
      if (trusted()) continue;
      if (is_set[index]) Error(key, "duplicate field name {} in struct literal", name);
      is_set[index] = true;
    }
  }
  if (!is_keyed && elements.size() < fields.size()) {
    Error(tree_.End(id), "too few values in struct literal of type {}", type);
  }
}

// Returns the length that the elements need. `length` is negative if it is open.
int64_t Checker::IndexedElements(NodeList elements, const Type* element_type, int64_t length) {
  auto has_key = [&](NodeId element) { return tree_.KindOf(element) == NodeKind::kKeyValue; };
  bool may_repeat = !trusted() && std::ranges::any_of(elements, has_key);
  std::unordered_set<int64_t> seen;
  int64_t index = 0;
  int64_t end = 0;
  for (NodeId element : elements) {
    bool is_valid = true;
    if (has_key(element)) {
      int errors = session_.error_count();
      Operand key = Value(syntax::KeyValue(tree_, element).key());
      int64_t value = IndexValue(key, length);
      is_valid = value >= 0;
      if (is_valid) index = value;
      if (!is_valid && key.valid() && errors == session_.error_count()) {
        Error(key, "index {} must be integer constant", key.node);
      }
    } else if (length >= 0 && index >= length) {
      is_valid = Error(element, "index {} is out of bounds (>= {})", index, length).valid();
    }
    if (is_valid && may_repeat && !seen.insert(index).second) {
      Error(element, "duplicate index {} in array or slice literal", index);
    }
    if (index < INT64_MAX) end = std::max(end, ++index);
    Element(has_key(element) ? syntax::KeyValue(tree_, element).value() : element, element_type,
            "array or slice literal");
  }
  return end;
}

void Checker::MapElements(NodeList elements, const Type* map) {
  std::set<std::pair<const Type*, std::string>> seen;
  for (NodeId element : elements) {
    if (tree_.KindOf(element) != NodeKind::kKeyValue) {
      Error(element, "missing key in map literal");
      Use({&element, 1});
      continue;
    }
    Operand key = Element(syntax::KeyValue(tree_, element).key(), map->key, "map literal");
    if (key.is_constant() && !trusted() && !seen.emplace(key.type, key.value.ExactKey()).second) {
      Error(key, "duplicate key {} in map literal", key.value.ToString());
    }
    Element(syntax::KeyValue(tree_, element).value(), map->elem, "map literal");
  }
}

}  // namespace goral::types
