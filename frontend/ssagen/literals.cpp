// Composite literals.
//
// Assumes that no element can see the storage that is being filled: it is a temporary, a new object, or a
// variable that is not yet in scope.
#include <algorithm>

#include "frontend/ssagen/maps.h"
#include "frontend/ssagen/slices.h"
#include "frontend/ssagen/static_data.h"
#include "frontend/ssagen/translator.h"

namespace goral::ssagen {
namespace {

// From this many elements on, those that are static are copied from data.
constexpr size_t kFewestCopiedElements = 5;

}  // namespace

// Whether the expression is a constant, or a struct or array of them.
bool Translator::IsConstantData(NodeId id) const {
  id = tree.Unparen(id);
  const syntax::Node& node = tree[id];
  if (body.ValueOf(id) != nullptr || body.IsNil(id)) return true;
  if (node.kind == Syntax::kKeyValue) return IsConstantData(syntax::KeyValue(tree, id).value());
  if (NodeId operand = ConversionOperand(id); operand != NodeId::kNone && InfoOf(id).kind == Kind::kInterface)
    return IsConstantData(operand);
  return node.kind == Syntax::kCompositeLit &&
         (InfoOf(id).kind == Kind::kStruct || InfoOf(id).kind == Kind::kArray) &&
         std::ranges::all_of(syntax::CompositeLit(tree, id).elements(),
                             [&](NodeId element) { return IsConstantData(element); });
}

Operand Translator::Literal(NodeId id, const TypeInfo& type) {
  e_.SetPos(tree.PosOf(id));
  if (type.kind == Kind::kMap) return MapLiteral(id, type);
  if (type.kind == Kind::kSlice) {
    const TypeInfo& array = BackingArray(id);
    ValueId length = e_.Word(array.type->length);
    // The layout of an array spells out every pointer in it.
    constexpr int64_t kLargestWithLayout = 1 << 16;
    ValueId base = array.size > kLargestWithLayout ? MakeSlice(e_, type, length, length)[0] : e_.New(array);
    Fill(id, Place::At(array, base));
    return {&type, {base, length, length}};
  }
  Place place = e_.NewStorage(type);
  e_.Clear(place);
  Fill(id, place);
  place.hold = Hold::kOwned;
  return e_.Get(place);
}

Operand Translator::NewLiteral(NodeId id, const TypeInfo& pointer) {
  const TypeInfo& type = LiteralType(id);
  e_.SetPos(tree.PosOf(id));
  Place place = Place::At(type, e_.New(type));
  type.kind == Kind::kStruct || type.kind == Kind::kArray ? Fill(id, place)
                                                          : e_.Set(place, Literal(id, type));
  return {&pointer, {place.address()}};
}

// The place is a struct or an array.
void Translator::Fill(NodeId id, const Place& zeroed) {
  const TypeInfo& type = *zeroed.type;
  order_.DropEarly();
  StaticData data(*this, false);
  if (type.kind == Kind::kArray && type.in_memory &&
      syntax::CompositeLit(tree, id).elements().size() >= kFewestCopiedElements && data.Accepts(id, type)) {
    return e_.Set(zeroed, e_.Get(type, e_.Addr(data.SymbolFor(id, type, ssa::Section::kReadOnly))));
  }
  bool is_stepwise = order_.IsStepwise(id);
  ForEachElement(id, [&](int64_t index, NodeId value) {
    bool is_struct = type.kind == Kind::kStruct;
    const TypeInfo& elem = ElementType(type, index);
    auto place = [&] {
      return is_struct ? e_.Field(zeroed, index) : e_.ArrayElement(zeroed, e_.Word(index));
    };
    bool is_blank = is_struct && IsBlank(type.underlying->fields[index].name);
    if (tree.KindOf(value) == Syntax::kCompositeLit &&
        (elem.kind == Kind::kStruct || elem.kind == Kind::kArray) && !is_blank && !order_.Hoisted(value)) {
      if (is_stepwise) order_.HoistParts(value);
      return Fill(value, place());
    }
    Operand operand = is_stepwise ? Evaluate(value, elem) : ValueAs(value, elem);
    if (!is_blank) e_.Set(place(), operand);
  });
}

Operand Translator::MapLiteral(NodeId id, const TypeInfo& type) {
  // Of two entries with one key the later wins, and gc inserts the constant ones first.
  Nodes written = syntax::CompositeLit(tree, id).elements();
  std::vector<NodeId> sorted(written.begin(), written.end());
  std::ranges::stable_partition(sorted, [&](NodeId element) {
    syntax::KeyValue entry(tree, element);
    return IsConstantData(entry.key()) && IsConstantData(entry.value());
  });
  Nodes entries = sorted;
  const TypeInfo& key_type = e_.Info(type.underlying->key);
  const TypeInfo& elem_type = ElemOf(e_, type);
  Operand map = MakeMap(e_, type, e_.Word(std::ssize(entries)));
  // In a package variable's own initializer, the literal is evaluated once.
  StaticData data(*this, body.initializer != nullptr && function_ == NodeId::kNone);
  std::vector<NodeId> keys;
  std::vector<NodeId> elems;
  size_t done = 0;
  while (done < entries.size()) {
    for (NodeId element : entries.subspan(done)) {
      syntax::KeyValue entry(tree, element);
      if (!data.Accepts(entry.key(), key_type) || !data.Accepts(entry.value(), elem_type)) break;
      keys.push_back(entry.key());
      elems.push_back(entry.value());
    }
    if (keys.size() >= kFewestCopiedElements) {
      done += keys.size();
      ValueId key_table = e_.Addr(data.TableFor(keys, key_type));
      ValueId elem_table = e_.Addr(data.TableFor(elems, elem_type));
      e_.Repeat(e_.Word(std::ssize(keys)), [&](ValueId index) {
        Place element = MapInsert(e_, map, e_.Get(key_type, e_.Element(key_table, index, key_type.size)));
        e_.Set(element, e_.Get(elem_type, e_.Element(elem_table, index, elem_type.size)));
      });
    } else {
      syntax::KeyValue entry(tree, entries[done++]);
      order_.HoistKey(entry.key(), type);
      Operand elem = Evaluate(entry.value(), elem_type);
      Operand key = ValueAs(entry.key(), key_type);
      e_.SetPos(entry.pos());
      e_.Set(MapInsert(e_, map, key), elem);
    }
    keys.clear();
    elems.clear();
  }
  return map;
}

}  // namespace goral::ssagen
