// What may overlap in memory, and which earlier memory state a load could read just as well.
//
// Assumes: two accesses are apart only by their addresses, never by their types, since package unsafe lets
//          any bytes be seen as any type. Arithmetic stays within its object unless it is noted
//          kMayLeaveObject. No other goroutine writes the bytes between two calls or atomic ops, as in a
//          program without races.
#pragma once

#include "middle/ssa/addresses.h"

namespace goral::opt {

// Some bytes of memory.
struct Access {
  ssa::ValueId base = ssa::ValueId::kNone;  // The address less its constant part.
  ssa::ValueId root = ssa::ValueId::kNone;  // As RootOf gives it.
  int64_t offset = 0;
  int64_t size = 0;
  ssa::Ty ty = ssa::Ty::kVoid;  // Void for a block.
  bool may_be_address = false;  // A uintptr, which changes if it views a pointer and the stack moves.
};

// Its answers hold while no pass gives a slot's address a new kind of use.
class Aliases {
 public:
  explicit Aliases(const ssa::Func& func);

  Access At(ssa::ValueId pointer, int64_t size) const;
  // What a Load reads, or a Store, Move or Zero writes.
  Access Of(const ssa::Value& value) const;
  bool SameBase(const Access& a, const Access& b) const;
  bool Contains(const Access& outer, const Access& inner) const;
  bool Disjoint(const Access& written, const Access& read) const;
  // Whether it lies in a slot that only this function's own loads and stores can see.
  bool IsPrivate(const Access& access) const;

  // Returns a memory state, `memory` or one that dominates it, since which nothing has changed the bytes. The
  // search is bounded. It may pass the definition of the address, and then says nothing of the time before.
  ssa::ValueId LastChange(const Access& read, ssa::ValueId memory);

 private:
  void Expose(ssa::ValueId pointer);
  bool MayChange(const ssa::Value& value, const Access& read) const;
  bool DifferentObjects(const Access& a, const Access& b) const;
  bool DifferentFields(const Access& a, const Access& b) const;
  int64_t StrideOf(ssa::ValueId base) const;
  ssa::ValueId AcrossPhi(const Access& read, ssa::ValueId phi, int& budget);

  const ssa::Func& func_;
  IdSet<ssa::SlotId> exposed_;
  std::vector<ssa::ValueId> phis_;  // Those that AcrossPhi has reached.
};

}  // namespace goral::opt
