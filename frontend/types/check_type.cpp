// Checks type expressions.
//
// Naming a type never resolves it, so types may refer to each other in any order. A check that has to look
// inside a named type is put off with Later, unless the type being built depends on the answer.
#include <algorithm>
#include <unordered_map>

#include "frontend/syntax/literal.h"
#include "frontend/types/checker.h"
#include "support/small_vector.h"

namespace goral::types {
namespace {

bool IsConstraintOnly(const Type* underlying) { return underlying->restricted || underlying->comparable; }

// The name of the field that embeds this type.
NodeId EmbeddedName(const syntax::Tree& tree, NodeId id) {
  if (tree[id].op == Op::kDeref) id = syntax::Unary(tree, id).operand();
  if (tree.KindOf(id) == NodeKind::kIndex) id = syntax::IndexExpr(tree, id).operand();
  return tree.KindOf(id) == NodeKind::kSelector ? syntax::Selector(tree, id).name() : id;
}

void ListTerms(const syntax::Tree& tree, NodeId id, std::vector<NodeId>& terms) {
  for (; tree[id].op == Op::kOr; id = syntax::Binary(tree, id).left())
    terms.push_back(syntax::Binary(tree, id).right());
  terms.push_back(id);
  std::ranges::reverse(terms);
}

}  // namespace

const Type* Checker::TypeExpr(NodeId id) {
  if (IsBlank(id)) return Error(id, "cannot use _ as value or type").type;
  NodeKind kind = tree_.KindOf(id);
  Operand x;
  if (kind == NodeKind::kParen || tree_[id].op == Op::kDeref) {
    NodeId operand = syntax::OperandOf(tree_, id);
    const Type* inner = kind == NodeKind::kParen ? TypeExpr(operand) : ValueType(operand);
    if (inner == InvalidType()) return inner;
    x = {.mode = Mode::kType, .type = kind == NodeKind::kParen ? inner : PointerTo(inner), .node = id};
    Record(x);
    return x.type;
  }
  // Resolving a constant or variable that is named here by mistake could show a cycle instead.
  Object* named = kind == NodeKind::kName ? Lookup(tree_.NameOf(id)) : nullptr;
  if (named && named->kind != ObjectKind::kTypeName && named->kind != ObjectKind::kImport) {
    if (named->AsVar() && named->is_local) static_cast<Var*>(named)->used = true;
    return Error(id, "{} is not a type", id).type;
  }
  x = Expr(id);
  if (x.valid() && x.mode != Mode::kType) return Error(id, "{} is not a type", id).type;
  return RequireInstance(x).type;
}

const Type* Checker::ValueType(NodeId id) {
  const Type* type = TypeExpr(id);
  if (!trusted()) RequireValueType(Where(id), type);
  return type;
}

void Checker::RequireValueType(Pos pos, const Type* type) {
  const Type* known = type->underlying.load();
  if (IsTypeParam(type) || (known && !IsConstraintOnly(known))) return;
  Later([=](Checker& checker) {
    if (!IsConstraintOnly(Underlying(type))) return;
    checker.Error(pos, "cannot use type {} outside a type constraint: interface {}", type,
                  Underlying(type)->restricted ? "contains type constraints" : "is (or embeds) comparable");
  });
}

const Type* Checker::TypeLiteral(NodeId id) {
  switch (tree_.KindOf(id)) {
    case NodeKind::kArrayType: return ArrayType(id);
    case NodeKind::kSliceType: return SliceOf(ValueType(syntax::SliceType(tree_, id).element()));
    case NodeKind::kStructType: return StructType(id);
    case NodeKind::kInterfaceType: return InterfaceType(id);
    case NodeKind::kMapType: return MapType(id);
    case NodeKind::kChanType: return ChanType(id);
    case NodeKind::kFuncType:
      CheckUniqueParams({syntax::FuncType(tree_, id).params(), syntax::FuncType(tree_, id).results()});
      return FuncType(id);
    default: return Error(id, "invalid use of ...").type;
  }
}

const Type* Checker::ArrayType(NodeId id) {
  syntax::ArrayType array(tree_, id);
  NodeId length_node = array.length();
  Operand length;
  if (length_node == kNone) {
    Error(id, "invalid use of [...] array (outside a composite literal)");
  } else if (tree_.KindOf(length_node) != NodeKind::kName) {
    length = Value(length_node);
  } else if (const Object* named = Lookup(tree_.NameOf(length_node)); named && named->AsConst()) {
    length = Value(length_node);
  } else {
    Error(length_node,
          named ? "invalid array length {}" : "undefined array length {} or missing type constraint",
          length_node);
    if (named && named->AsVar() && named->is_local) Expr(length_node);
  }
  const Type* element = ValueType(array.element());
  if (!length.valid()) return InvalidType();
  if (!length.is_constant()) return Error(length, "array length {} must be constant", length).type;
  Constant value = length.value;
  bool is_integer = IsInteger(length.type) || (IsUntyped(length.type) && value.ToInt().is_known());
  if (!is_integer) return Error(length, "array length {} must be integer", length).type;
  if (Represent(value, Basic(Kind::kInt), sizes_) != Fit::kFits || value.Sign() < 0) {
    return Error(length, "invalid array length {}", length).type;
  }
  return Limited(id, ArrayOf(element, value.AsInt64()));
}

// Notes a type that no address space can hold.
const Type* Checker::Limited(NodeId id, const Type* type) {
  if (trusted() || type->has_type_params) return type;
  Later([type, pos = Where(id)](Checker& checker) {
    int64_t limit = checker.sizes_.AddressSpace();
    auto is_too_large = [&](const Type* part) { return checker.sizes_.Sizeof(part) >= limit; };
    if (is_too_large(type) && std::ranges::none_of(type->fields, is_too_large, &Field::type) &&
        !(type->elem && is_too_large(type->elem))) {
      std::lock_guard lock(checker.session_.state().mutex);
      checker.session_.state().huge_types.emplace_back(pos, type);
    }
  });
  return type;
}

const Type* Checker::MapType(NodeId id) {
  syntax::MapType map(tree_, id);
  const Type* key = ValueType(map.key());
  Later([key, pos = Where(map.key())](Checker& checker) {
    if (Comparable(key)) return;
    checker.Error(pos, "invalid map key type {}{}", key,
                  IsTypeParam(key) ? " (missing comparable constraint)" : "");
  });
  return MapOf(key, ValueType(map.element()));
}

const Type* Checker::ChanType(NodeId id) {
  const Type* element = ValueType(syntax::ChanType(tree_, id).element());
  Later([element, pos = Where(id)](Checker& checker) {
    if (!HasVariableSize(element) && checker.sizes_.Sizeof(element) >= kMaxChannelElement) {
      checker.Error(pos, "channel element type too large (>64kB)");
    }
  });
  Op op = tree_[id].op;
  return ChanOf(element, op == Op::kSend      ? ChanDir::kSend
                         : op == Op::kReceive ? ChanDir::kReceive
                                              : ChanDir::kBoth);
}

const Type* Checker::FuncType(NodeId id) {
  syntax::FuncType written(tree_, id);
  bool variadic = false;
  SmallVector<const Type*, 8> lists[2];
  for (int side = 0; side < 2; ++side) {
    NodeList fields = side == 0 ? written.params() : written.results();
    for (const NodeId& field : fields) {
      size_t names = std::max<size_t>(syntax::Field(tree_, field).names().size(), 1);
      NodeId type_node = syntax::Field(tree_, field).type();
      bool has_dots = tree_.KindOf(type_node) == NodeKind::kDotsType;
      const Type* type = ValueType(has_dots ? syntax::DotsType(tree_, type_node).element() : type_node);
      if (has_dots && side == 0 && &field == &fields.back() && names == 1) {
        variadic = true;
        type = SliceOf(type);
      } else if (has_dots) {
        Error(type_node, side == 0 ? "can only use ... with final parameter" : "invalid use of ...");
      }
      lists[side].resize(lists[side].size() + names, type);
    }
  }
  return Signature(lists[0], lists[1], variadic);
}

// For signatures without a body; a body declares the names, which checks them.
void Checker::CheckUniqueParams(std::initializer_list<NodeList> lists) {
  if (trusted()) return;
  std::vector<NodeId> seen;
  for (NodeList fields : lists) {
    for (NodeId field : fields) {
      for (NodeId name : syntax::Field(tree_, field).names()) {
        auto other = std::ranges::find(seen, tree_.NameOf(name), [&](NodeId id) { return tree_.NameOf(id); });
        if (other != seen.end()) {
          Error(name, "{} redeclared in this block\n\t{}: other declaration of {}", name,
                Describe(Where(*other)), name);
        }
        if (!IsBlank(name)) seen.push_back(name);
      }
    }
  }
}

const Type* Checker::StructType(NodeId id) {
  std::vector<Field> fields;
  std::unordered_map<Name, NodeId> seen;
  for (NodeId field : syntax::StructType(tree_, id).fields()) {
    syntax::Field written(tree_, field);
    NodeList names = written.names();
    NodeId type_node = written.type();
    NodeId tag_node = written.tag();
    const Type* type = ValueType(type_node);
    Name tag = tag_node == kNone ? Name() : Name(syntax::StringValue(tree_.LiteralText(tag_node)));
    const NodeId embedded[] = {EmbeddedName(tree_, type_node)};
    if (names.empty()) CheckEmbeddedField(type_node, type);
    for (NodeId name_node : names.empty() ? embedded : names) {
      Name name = tree_.NameOf(name_node);
      if (!trusted() && name != blank_ && !seen.emplace(name, name_node).second) {
        Error(name_node, "{} redeclared\n\t{}: other declaration of {}", name, Describe(Where(seen[name])),
              name);
      } else {
        fields.push_back({name, Qualifier(name), type, tag, names.empty()});
      }
    }
  }
  return Limited(id, StructOf(fields));
}

void Checker::CheckEmbeddedField(NodeId id, const Type* type) {
  Later([type, pos = Where(id)](Checker& checker) {
    bool is_pointer = type->kind == Kind::kPointer;
    Kind kind = UnderlyingKind(is_pointer ? type->elem : type);
    std::string_view problem = kind == Kind::kPointer                   ? "a pointer"
                               : kind == Kind::kUnsafePointer           ? "unsafe.Pointer"
                               : kind == Kind::kTypeParam               ? "a (pointer to a) type parameter"
                               : kind == Kind::kInterface && is_pointer ? "a pointer to an interface"
                                                                        : "";
    if (!problem.empty()) checker.Error(pos, "embedded field type cannot be {}", problem);
  });
}

const Type* Checker::InterfaceType(NodeId id) {
  struct Origin {
    NodeId node;
    bool is_embedded;
  };
  std::vector<InterfaceMethod> methods;
  std::vector<Origin> origins;
  auto add = [&](const InterfaceMethod& method, Origin origin) {
    for (size_t i = 0; i < methods.size(); ++i) {
      if (methods[i].name != method.name || methods[i].package != method.package) continue;
      bool may_repeat = (origin.is_embedded || origins[i].is_embedded) && file_.language_version >= 14;
      if (!may_repeat || methods[i].type != method.type) {
        Error(origin.node, "duplicate method {}\n\t{}: other declaration of method {}", method.name,
              Describe(Where(origins[i].node)), method.name);
      }
      return;
    }
    methods.push_back(method);
    origins.push_back(origin);
  };
  NodeList fields = syntax::InterfaceType(tree_, id).fields();
  for (NodeId field : fields) {
    syntax::Field method(tree_, field);
    if (method.names().empty()) continue;
    NodeId name = method.names()[0];
    const Type* signature = TypeLiteral(method.type());
    if (IsBlank(name)) {
      Error(name, "methods must have a unique non-blank name");
    } else {
      add({tree_.NameOf(name), Qualifier(tree_.NameOf(name)), signature}, {name, false});
    }
  }
  bool comparable = false;
  bool restricted = false;
  std::vector<Term> terms;
  for (NodeId field : fields) {
    syntax::Field embedded(tree_, field);
    if (!embedded.names().empty()) continue;
    const Type* element = InterfaceElement(embedded.type());
    for (const InterfaceMethod& method : element->methods) add(method, {field, true});
    comparable |= element->comparable;
    if (!element->restricted) continue;
    terms = IntersectTerms(element->terms, restricted ? terms : element->terms);
    restricted = true;
  }
  if (comparable) {
    std::erase_if(terms,
                  [](Term term) { return !term.type->has_type_params && !StrictlyComparable(term.type); });
  }
  return InterfaceOf(std::move(methods), comparable, restricted, terms);
}

Term Checker::UnionTerm(NodeId id) {
  bool tilde = tree_[id].op == Op::kTilde;
  const Type* type = TypeExpr(tilde ? syntax::Unary(tree_, id).operand() : id);
  if (IsTypeParam(type)) {
    Error(id, tilde ? "type in term {} cannot be a type parameter" : "term cannot be a type parameter{}",
          tilde ? Text("{}", id) : "");
  } else if (tilde && IsInterface(type)) {
    Error(id, "invalid use of ~ ({} is an interface)", type);
  } else if (tilde && Underlying(type) != type) {
    Error(id, "invalid use of ~ (underlying type of {} is {})", type, Underlying(type));
  } else {
    return {type, tilde};
  }
  return {InvalidType(), false};
}

const Type* Checker::InterfaceElement(NodeId id) {
  constexpr size_t kMaxTerms = 100;
  std::vector<NodeId> nodes;
  ListTerms(tree_, id, nodes);
  if (nodes.size() > kMaxTerms) {
    Error(nodes[kMaxTerms], "cannot handle more than {} union terms (implementation limitation)", kMaxTerms);
    return AnyType();
  }
  std::vector<Term> terms;
  std::vector<Term> written;
  bool includes_all = false;
  for (NodeId node : nodes) {
    Term term = UnionTerm(node);
    const Type* underlying = Underlying(term.type);
    if (underlying->kind == Kind::kInterface && nodes.size() == 1) return underlying;
    if (!IsValid(term.type)) {
      includes_all = true;
    } else if (underlying->kind != Kind::kInterface) {
      auto overlap = std::ranges::find_if(
          written, [&](Term other) { return TermIncludes(other, term) || TermIncludes(term, other); });
      if (overlap != written.end()) {
        Error(node, "overlapping terms {} and {}{}", node, overlap->tilde ? "~" : "", overlap->type);
      }
      written.push_back(term);
      AddTerm(terms, term);
    } else if (!underlying->methods.empty()) {
      Error(node, "cannot use {} in union ({} contains methods)", node, node);
    } else if (term.type == universe_.comparable->type) {
      Error(node, "cannot use comparable in union");
    } else if (underlying->comparable && !underlying->restricted) {
      Error(node, "cannot use {} in union ({} embeds comparable)", node, node);
    } else {
      includes_all |= !underlying->restricted;
      for (Term inner : underlying->terms) AddTerm(terms, inner);
    }
  }
  if (includes_all) return AnyType();
  if (file_.language_version < 18) {
    bool is_plain = nodes.size() == 1 && tree_[id].op != Op::kTilde;
    RequireVersion(id, 18,
                   Text(is_plain ? "embedding non-interface type {}" : "embedding interface element {}", id));
    return AnyType();
  }
  return InterfaceOf({}, false, true, terms);
}

const Type* Checker::Constraint(NodeId id) {
  if (tree_[id].op == Op::kOr || tree_[id].op == Op::kTilde) return InterfaceElement(id);
  const Type* type = TypeExpr(id);
  return IsTypeParam(type) ? Error(id, "cannot use a type parameter as constraint").type : type;
}

}  // namespace goral::types
