#include "backends/wasm/prepare.h"

#include "middle/ssa/runtime.h"

namespace goral::backend::wasm {
namespace {

using namespace ssa;

// These call nothing and check no stack. Elsewhere they may fault, which takes a stack map.
bool OnlyTouchesBytes(const Value& call) {
  return Calls(call, Helper::memmove) || Calls(call, Helper::memclrNoHeapPointers) ||
         Calls(call, Helper::memequal);
}

class Speller {
 public:
  explicit Speller(Func& func) : func_(func) {}

  void Run(BlockId block) {
    block_ = block;
    ValueId atomic_result = ValueId::kNone;
    std::vector<ValueId> input = std::exchange(func_[block].values, {});
    func_[block].values.reserve(input.size());
    for (size_t next = 0; next < input.size(); ++next) {
      ValueId id = input[next];
      Op op = func_[id].op;
      loc_ = func_[id].loc;
      if (op == Op::CheckNil) {
        CheckNil(id);
      } else if (op == Op::Call) {
        if (OnlyTouchesBytes(func_[id])) func_[id].flags |= kNeverStops;
      } else if (IsAtomic(op)) {
        bool has_result = next + 1 < input.size() && func_[input[next + 1]].op == Op::Result;
        atomic_result = Atomic(id, has_result ? func_[input[next + 1]].ty : Ty::kI8);
      } else if (op == Op::Result && func_[func_[id].args[0]].op != Op::Call &&
                 func_[func_[id].args[0]].op != Op::CallIndirect) {
        func_.ReplaceWith(id, atomic_result);
      }
      func_[block].values.push_back(id);
    }
  }

 private:
  ValueId Add(Op op, Ty ty, const Args& args) {
    return func_[block_].values.emplace_back(func_.NewValue(block_, op, ty, args, loc_));
  }

  void CheckNil(ValueId id) {
    ValueId nil = Add(Op::ConstNil, Ty::kPtr, {});
    ValueId ok = Add(Op::NeqPtr, Ty::kI8, {func_[id].args[0], nil});
    func_[id].op = Op::Check;
    func_[id].sym = SymbolOf(Helper::sigpanic).id();
    func_[id].args[0] = ok;
  }

  // Gives the result, which for a load has this type.
  ValueId Atomic(ValueId id, Ty loaded) {
    const Value value = func_[id];
    ValueId address = value.args[0];
    ValueId memory = value.args.back();
    if (Is(value.op, Family::AtomicLoad)) {
      func_.ReplaceWith(id, memory);
      return Add(Op::Load, loaded, {address, memory});
    }
    ValueId stored = value.args[1];
    Ty ty = func_[stored].ty;
    ValueId result = Add(Op::Load, ty, {address, memory});
    if (Is(value.op, Family::AtomicCompareSwap)) {
      ValueId old = result;
      result = Add(ty == Ty::kPtr ? Op::EqPtr : Sized(Family::Eq, ty), Ty::kI8, {old, stored});
      stored = Add(Op::Select, ty, {result, value.args[2], old});
    } else if (Is(value.op, Family::AtomicAdd, Family::AtomicAnd, Family::AtomicOr)) {
      Family family = Is(value.op, Family::AtomicOr)    ? Family::Or
                      : Is(value.op, Family::AtomicAnd) ? Family::And
                                                        : Family::Add;
      stored = Add(Sized(family, ty), ty, {result, stored});
    }
    func_[id].op = Op::Store;
    func_[id].args = {address, stored, memory};
    return result;
  }

  Func& func_;
  BlockId block_{};
  LocId loc_{};
};

}  // namespace

void SpellOutChecksAndAtomics(Func& func) {
  Speller speller(func);
  for (BlockId block : func.layout) speller.Run(block);
}

}  // namespace goral::backend::wasm
