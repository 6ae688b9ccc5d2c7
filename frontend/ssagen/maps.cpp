// Assumes the layout of internal/runtime/maps, that a map operation keeps no pointer to its key, and that a
// pointer used as a key is in no map unless it has escaped, so that a lookup may take it as a number.
#include "frontend/ssagen/maps.h"

#include "frontend/ssagen/slices.h"

namespace goral::ssagen {
namespace {

constexpr int64_t kGroupSlots = 8;

// Calls the form of a map function that suits the key: some take it by value.
Args CallWithKey(Emitter& e, std::string helper, const Operand& map, const Operand& key,
                 std::initializer_list<Ty> results) {
  const TypeInfo& type = *key.type;
  Args args = {e.TypeAddr(*map.type), map[0]};
  bool small_elem = ElemOf(e, *map.type).size <= kMaxInlineMapItem;
  if (small_elem && type.kind == Kind::kString) {
    helper += "_faststr";
    args.append(key.parts);
  } else if (small_elem && type.plain_memory && !type.in_memory && type.leaves.size() == 1 &&
             type.size >= 4) {
    bool keeps_pointer = type.has_pointers && helper == "mapassign";
    helper += "_fast" + std::to_string(8 * type.size) + (keeps_pointer ? "ptr" : "");
    args.push_back(type.has_pointers && !keeps_pointer ? e.PtrToInt(key[0]) : key[0]);
  } else {
    if (helper == "maplookup") helper = "mapaccess2";
    args.push_back(e.AddressOf(key));
  }
  return e.CallScalars(e.context.RuntimeSymbol(helper), args, results, Pointers::kBorrowed);
}

Name ZerosSymbol(Context& context, int64_t size) {
  return context.DeclareData("zeros:" + std::to_string(size), [&]() -> Recipe {
    return [&context, size] {
      auto data = context.NewData(size, context.target.word_size);
      data->section = ssa::Section::kData;
      return Definition{nullptr, std::move(data)};
    };
  });
}

}  // namespace

MapStorage MapStorageOf(Context& context, const Type* map) {
  auto stored = [&](const Type* type) {
    return context.info(type).size <= kMaxInlineMapItem ? type : types::PointerTo(type);
  };
  const types::Field slot_fields[] = {{Name("Key"), nullptr, stored(map->key)},
                                      {Name("Elem"), nullptr, stored(map->elem)}};
  const TypeInfo& slot = context.info(types::StructOf(slot_fields));
  const types::Field group_fields[] = {{Name("Ctrl"), nullptr, types::Basic(Kind::kUint64)},
                                       {Name("Slots"), nullptr, types::ArrayOf(slot.type, kGroupSlots)}};
  return {slot, context.info(types::StructOf(group_fields))};
}

// A small map that does not escape lies in the frame, with its first group.
Operand MakeMap(Emitter& e, const TypeInfo& type, ValueId hint) {
  constexpr int64_t kLargestFrameGroup = 1024;
  if (e.KnownInteger(hint).value_or(INT64_MAX) > kGroupSlots) {
    return {&type, e.Runtime("makemap", {e.TypeAddr(type), hint, e.Nil()}, {Ty::kPtr})};
  }
  ValueId map = e.New(e.context.KnownType("internal/runtime/maps", "Map"));
  if (const TypeInfo& group = MapStorageOf(e.context, type.underlying).group;
      group.size <= kLargestFrameGroup) {
    // The directory follows a 64-bit count and a seed.
    e.Store(map, 8 + e.word_size(), e.New(e.LayoutOf(group), ssa::kOptional));
  }
  e.Runtime("initsmallmap", {e.TypeAddr(type), map});
  return {&type, {map}};
}

ValueId MapLength(Emitter& e, const Operand& map) {
  return e.Choose(
      e.NotNil(map[0]), 1, [&] { return Args{e.Resize(e.Load(Ty::kI64, map[0]), e.word(), false)}; },
      [&] { return Args{e.Word(0)}; })[0];
}

Place MapLookup(Emitter& e, const Operand& map, const Operand& key, ValueId* found) {
  // A miss gives the address of this many zero bytes.
  constexpr int64_t kZeroValSize = 1024;
  const TypeInfo& elem = ElemOf(e, *map.type);
  bool large = elem.size > kZeroValSize;
  Args results = CallWithKey(e, "maplookup", map, key, {Ty::kPtr, Ty::kI8});
  if (found != nullptr) *found = results[1];
  return Place::At(
      elem, large ? e.Select(results[1], results[0], e.Addr(ZerosSymbol(e.context, elem.size))) : results[0]);
}

Place MapInsert(Emitter& e, const Operand& map, const Operand& key) {
  e.Escape(key);
  return Place::At(ElemOf(e, *map.type), CallWithKey(e, "mapassign", map, key, {Ty::kPtr})[0]);
}

void MapDelete(Emitter& e, const Operand& map, const Operand& key) {
  CallWithKey(e, "mapdelete", map, key, {});
}

}  // namespace goral::ssagen
