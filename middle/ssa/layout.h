// What the optimizer and the collector know of an object in memory: its size and where its pointers are.
#pragma once

#include <cstdint>
#include <vector>

#include "support/name.h"

namespace goral::ssa {

enum class LayoutId : uint32_t {};

// Layouts are interned for the whole process; any thread may make and read them.
struct Layout {
  int64_t size = 0;
  int32_t align = 1;
  // One entry for each word, up to the last that holds a pointer.
  std::vector<bool> pointers;

  bool HasPointers() const { return !pointers.empty(); }
  // Whether any of these bytes is part of a pointer.
  bool HasPointerIn(int64_t offset, int64_t bytes, int word_size) const;
  bool operator==(const Layout&) const = default;
};

LayoutId InternLayout(const Layout& layout);
const Layout& LayoutOf(LayoutId id);

// The layout of count elements in a row.
LayoutId ArrayLayout(LayoutId element, int64_t count, int word_size);

// Names a read-only abi.Type in which only Size_, PtrBytes, Align_ and GCData are set: all that the allocator
// needs, without the names and methods that a full descriptor would keep alive. The name spells the layout.
Name LayoutSymbol(LayoutId id);
// The inverse; false if the name is not that of a layout.
bool ParseLayoutSymbol(Name symbol, Layout& layout);

}  // namespace goral::ssa
