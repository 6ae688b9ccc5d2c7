#include "frontend/ssagen/addresses.h"

#include <algorithm>
#include <unordered_map>

namespace goral::ssagen {
namespace {

class AddressExpression {
 public:
  AddressExpression(Emitter& e, ValueId first) : e_(e), first_(first) {}

  // Whether the integer is computed from a pointer.
  bool HasAddress(ValueId id) {
    const ssa::Value& value = e_.func()[id];
    if (id < first_) return false;
    if (!ssa::IsPure(value.op)) return value.op == Op::PtrToInt;
    if (auto known = has_address_.find(id); known != has_address_.end()) return known->second;
    bool has = ssa::IsInteger(value.ty) &&
               std::ranges::any_of(value.args, [&](ValueId arg) { return HasAddress(arg); });
    return has_address_[id] = has;
  }

  // A copy of the computation, whose conversions of pointers have these notes.
  ValueId Recompute(ValueId id, int notes) {
    if (!HasAddress(id)) return id;
    if (auto known = copies_.find(id); known != copies_.end()) return known->second;
    ssa::Value value = e_.func()[id];
    if (value.op == Op::PtrToInt) return copies_[id] = e_.Noting(notes, e_.PtrToInt(value.args[0]));
    for (ValueId& arg : value.args) arg = Recompute(arg, notes);
    return copies_[id] = e_.Emit(value.op, value.ty, value.args);
  }

  struct Sum {
    ValueId pointer;
    ValueId offset;  // kNone for 0.
  };

  // Succeeds for one address plus or minus other numbers.
  std::optional<Sum> AsSum(ValueId id) {
    const ssa::Value value = e_.func()[id];
    if (value.op == Op::PtrToInt) return Sum{value.args[0], ValueId::kNone};
    bool adds = value.op == ssa::Sized(Family::Add, e_.word());
    if (!adds && value.op != ssa::Sized(Family::Sub, e_.word())) return std::nullopt;
    size_t side = adds && HasAddress(value.args[1]) ? 1 : 0;
    ValueId term = value.args[1 - side];
    std::optional<Sum> sum = HasAddress(term) ? std::nullopt : AsSum(value.args[side]);
    if (!sum) return sum;
    if (!adds) term = e_.Unary(Family::Neg, term);
    return Sum{sum->pointer,
               sum->offset == ValueId::kNone ? term : e_.Binary(Family::Add, sum->offset, term)};
  }

 private:
  Emitter& e_;
  ValueId first_;
  std::unordered_map<ValueId, bool> has_address_;
  std::unordered_map<ValueId, ValueId> copies_;
};

}  // namespace

// Programs reach other objects in this way, by the difference of two addresses or from nil.
ValueId UnsafeAdd(Emitter& e, ValueId pointer, ValueId offset) {
  if (std::optional<int64_t> known = e.KnownInteger(offset)) return e.Offset(pointer, *known);
  return e.Noting(ssa::kMayLeaveObject, e.Emit(Op::AddPtr, Ty::kPtr, {pointer, offset}));
}

ValueId IntegerToPointer(Emitter& e, ValueId integer, ValueId first) {
  AddressExpression expression(e, first);
  if (!expression.HasAddress(integer)) {
    // Once the rules have dropped it, only the lack of the note tells that `x ^ 0` asked to hide the pointer.
    const ssa::Value& number = e.func()[integer];
    bool hides = number.op == ssa::Sized(Family::Xor, e.word()) && e.KnownInteger(number.args[1]) == 0;
    return e.Noting(e.follows_addresses && !hides ? ssa::kMayBeAddress : 0, e.IntToPtr(integer));
  }
  if (auto sum = expression.AsSum(integer))
    return sum->offset == ValueId::kNone ? sum->pointer : UnsafeAdd(e, sum->pointer, sum->offset);
  return e.Noting(ssa::kMayBeAddress, e.IntToPtr(expression.Recompute(integer, ssa::kMayBeAddress)));
}

ValueId CurrentAddress(Emitter& e, ValueId integer, ValueId first) {
  return AddressExpression(e, first).Recompute(integer, 0);
}

}  // namespace goral::ssagen
