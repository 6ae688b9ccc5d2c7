// Operations on maps. Keys have the map's key type.
#pragma once

#include "frontend/ssagen/emitter.h"

namespace goral::ssagen {

// A key with its element, and the group of eight such slots.
struct MapStorage {
  const TypeInfo& slot;
  const TypeInfo& group;
};
MapStorage MapStorageOf(Context& context, const Type* map);

Operand MakeMap(Emitter& e, const TypeInfo& type, ValueId hint);
ValueId MapLength(Emitter& e, const Operand& map);
// The element or a zero, to be read before the map changes. If `found` is given, it says which.
Place MapLookup(Emitter& e, const Operand& map, const Operand& key, ValueId* found = nullptr);
// The element, added if it was missing.
Place MapInsert(Emitter& e, const Operand& map, const Operand& key);
void MapDelete(Emitter& e, const Operand& map, const Operand& key);

}  // namespace goral::ssagen
