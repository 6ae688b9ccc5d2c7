#include "middle/opt/alias.h"

#include <algorithm>

#include "middle/ssa/runtime.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr int kSearchBudget = 48;

// How many leading arguments are addresses that the op only reads or writes through, or derives from.
size_t AddressArgs(const Value& value) {
  switch (value.op) {
    case Op::Move: return 2;
    case Op::Load:
    case Op::Store:
    case Op::Zero:
    case Op::OffPtr:
    case Op::CheckNil: return 1;
    case Op::AddPtr: return value.Has(kMayLeaveObject) ? 0 : 1;
    default: return 0;
  }
}

bool Apart(int64_t a, int64_t a_size, int64_t b, int64_t b_size) {
  return a + a_size <= b || b + b_size <= a;
}

}  // namespace

Aliases::Aliases(const Func& func) : func_(func), exposed_(func.slots.size()) {
  if (func.slots.size() == 0) return;
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      const Args& args = func[id].args;
      for (size_t index = AddressArgs(func[id]); index < args.size(); ++index) Expose(args[index]);
    }
    for (ValueId control : func[block].controls) Expose(control);
  }
}

void Aliases::Expose(ValueId pointer) {
  if (func_[pointer].ty != Ty::kPtr) return;
  const Value& root = func_[RootOf(func_, pointer)];
  if (root.op == Op::SlotAddr) exposed_.Insert(root.slot());
}

Access Aliases::At(ValueId pointer, int64_t size) const {
  Access access{.size = size};
  for (pointer = func_.SkipCopies(pointer); func_[pointer].op == Op::OffPtr;) {
    access.offset += func_[pointer].aux;
    pointer = func_.SkipCopies(func_[pointer].args[0]);
  }
  if (IsNamedAddress(func_[pointer].op)) access.offset += func_[pointer].aux;
  access.base = pointer;
  access.root = RootOf(func_, pointer);
  return access;
}

Access Aliases::Of(const Value& value) const {
  if (value.op == Op::Move || value.op == Op::Zero) return At(value.args[0], LayoutOf(value.layout()).size);
  Ty ty = value.op == Op::Load ? value.ty : func_[value.args[1]].ty;
  Access access = At(value.args[0], SizeOf(ty, func_.target->word_size));
  access.ty = ty;
  access.may_be_address = value.Has(kMayBeAddress);
  return access;
}

bool Aliases::SameBase(const Access& a, const Access& b) const {
  const Value& first = func_[a.base];
  return a.base == b.base ||
         (IsNamedAddress(first.op) && first.op == func_[b.base].op && first.sym == func_[b.base].sym);
}

bool Aliases::Contains(const Access& outer, const Access& inner) const {
  return SameBase(outer, inner) && outer.offset <= inner.offset &&
         inner.offset + inner.size <= outer.offset + outer.size;
}

bool Aliases::IsPrivate(const Access& access) const {
  const Value& root = func_[access.root];
  return root.op == Op::SlotAddr && !exposed_.Contains(root.slot()) && !func_.slots[root.slot()].pinned;
}

bool Aliases::DifferentObjects(const Access& a, const Access& b) const {
  const Value& first = func_[a.root];
  const Value& second = func_[b.root];
  if (a.root == b.root) return false;
  if (IsNamedAddress(first.op) && IsNamedAddress(second.op))
    return first.op != second.op || first.sym != second.sym;
  if (IsPrivate(a) || IsPrivate(b)) return true;
  auto is_new = [&](const Value& value) { return value.op == Op::SlotAddr || IsNewObject(func_, value); };
  auto is_old = [](const Value& value) { return value.op == Op::Arg || value.op == Op::Addr; };
  return is_new(first) ? is_old(second) || is_new(second) : is_old(first) && is_new(second);
}

// The constant by which an AddPtr's index is scaled, or 0.
int64_t Aliases::StrideOf(ValueId base) const {
  if (func_[base].op != Op::AddPtr) return 0;
  const Value& offset = func_[func_.SkipCopies(func_[base].args[1])];
  Ty word = func_.target->word();
  if (offset.op != Sized(Family::Mul, word) && offset.op != Sized(Family::Shl, word)) return 0;
  const Value& factor = func_[func_.SkipCopies(offset.args[1])];
  if (!IsIntConst(factor.op) || factor.aux <= 0) return 0;
  if (offset.op == Sized(Family::Mul, word)) return factor.aux;
  return factor.aux < 31 ? int64_t{1} << factor.aux : 0;
}

// Two elements of one array are the same or apart, so different fields of them never overlap.
bool Aliases::DifferentFields(const Access& a, const Access& b) const {
  int64_t stride = StrideOf(a.base);
  auto inside = [&](const Access& access) {
    return access.offset >= 0 && access.offset + access.size <= stride;
  };
  return stride != 0 && stride == StrideOf(b.base) && func_[a.base].args[0] == func_[b.base].args[0] &&
         inside(a) && inside(b) && Apart(a.offset, a.size, b.offset, b.size);
}

bool Aliases::Disjoint(const Access& written, const Access& read) const {
  if (SameBase(written, read)) return Apart(written.offset, written.size, read.offset, read.size);
  return DifferentObjects(written, read) || DifferentFields(written, read);
}

bool Aliases::MayChange(const Value& value, const Access& read) const {
  switch (value.op) {
    case Op::Store:
    case Op::Move:
    case Op::Zero: return !Disjoint(Of(value), read);
    case Op::VarDef: {
      const Value& root = func_[read.root];
      if (root.op == Op::SlotAddr) return root.sym == value.sym;
      return root.op != Op::Arg && root.op != Op::Addr && exposed_.Contains(value.slot());
    }
    case Op::KeepAlive: return false;
    // No register survives a call, so it pays to look past only one that is seldom made.
    case Op::Call:
      return (!Calls(value, Helper::growslice) && !Calls(value, Helper::growsliceSpread)) ||
             func_.flags.in_runtime || read.may_be_address;
    default: return true;
  }
}

// Returns the one change that every path back from the phi meets first, or kNone.
ValueId Aliases::AcrossPhi(const Access& read, ValueId phi, int& budget) {
  ValueId only = ValueId::kNone;
  phis_.assign(1, phi);
  for (size_t next = 0; next < phis_.size(); ++next) {
    for (ValueId memory : func_[phis_[next]].args) {
      for (memory = func_.SkipCopies(memory);
           func_[memory].op != Op::Phi && !MayChange(func_[memory], read);) {
        if (--budget < 0) return ValueId::kNone;
        memory = func_.SkipCopies(func_[memory].args.back());
      }
      if (--budget < 0) return ValueId::kNone;
      if (func_[memory].op == Op::Phi) {
        if (std::ranges::find(phis_, memory) == phis_.end()) phis_.push_back(memory);
      } else if (only == ValueId::kNone) {
        only = memory;
      } else if (only != memory) {
        return ValueId::kNone;
      }
    }
  }
  return only;
}

ValueId Aliases::LastChange(const Access& read, ValueId memory) {
  for (int budget = kSearchBudget; budget > 0; --budget) {
    memory = func_.SkipCopies(memory);
    if (func_[memory].op == Op::Phi) {
      ValueId before = AcrossPhi(read, memory, budget);
      return before == ValueId::kNone ? memory : before;
    }
    if (MayChange(func_[memory], read)) break;
    memory = func_[memory].args.back();
  }
  return memory;
}

}  // namespace goral::opt
