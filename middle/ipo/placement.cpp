#include "middle/ipo/placement.h"

#include <algorithm>

#include "middle/ipo/buffers.h"
#include "middle/ssa/runtime.h"
#include "middle/ssa/target.h"

namespace goral::ipo {
namespace {

using namespace ssa;  // NOLINT(google-build-using-namespace)

class Placer {
 public:
  Placer(Func& func, std::span<const ValueId> on_heap, std::span<const ValueId> held)
      : func_(func), on_heap_(on_heap), held_(held) {}

  void Run(BlockId block) {
    block_ = block;
    placed_.clear();
    std::span<const ValueId> values = func_[block].values;
    for (size_t next = 0; next < values.size(); ++next) {
      ValueId id = values[next];
      Value& value = func_[id];
      if (value.op == Op::Escape) continue;
      if (value.op == Op::IntToPtr && func_[value.args[0]].op == Op::PtrToInt) {
        func_.ReplaceWith(id, func_[value.args[0]].args[0]);
      } else if (value.op == Op::Alloc || value.op == Op::AllocArray) {
        Place(id, values.subspan(next + 1));
      } else if (IsFirstGrowth(func_, value) && !IsOnHeap(id)) {
        growths_.push_back(id);
      }
      placed_.push_back(id);
    }
    func_[block].values.swap(placed_);
  }

  void AddBuffers() {
    constexpr size_t kMostGrowths = 4;  // Each takes code, and time on entry.
    for (auto [call, element] : arrays_) BufferArray(func_, call, element);
    growths_.resize(std::min(growths_.size(), kMostGrowths));
    for (ValueId call : growths_) BufferGrowth(func_, call);
  }

 private:
  bool IsOnHeap(ValueId id) const { return std::ranges::binary_search(on_heap_, id); }

  ValueId Insert(Op op, Ty ty, const Args& args, uint32_t sym) {
    return placed_.emplace_back(func_.NewValue(block_, op, ty, args, loc_, 0, sym));
  }

  void Place(ValueId id, std::span<const ValueId> following) {
    const Value allocation = func_[id];
    loc_ = allocation.loc;
    ValueId memory = allocation.args.back();
    if (following.empty() || func_[following[0]].op != Op::Result) return func_.ReplaceWith(id, memory);
    ValueId result = following[0];
    if (!IsOnHeap(id)) {
      if (allocation.op == Op::Alloc || IsIntConst(func_[allocation.args[0]].op))
        return PlaceInFrame(id, allocation, result);
      arrays_.emplace_back(id, allocation.layout());
    }
    if ((allocation.aux & kOptional) != 0) {
      func_.ReplaceWith(result, Insert(Op::ConstNil, Ty::kPtr, {}, 0));
      return func_.ReplaceWith(id, memory);
    }
    bool is_held = std::ranges::binary_search(held_, id) &&
                   (allocation.op == Op::Alloc || IsIntConst(func_[allocation.args[0]].op));
    if ((allocation.aux & kBox) != 0 && !is_held && following.size() > 1 &&
        BoxInteger(id, result, following[1]))
      return;
    ValueId descriptor = Insert(Op::Addr, Ty::kPtr, {}, LayoutSymbol(allocation.layout()).id());
    if (allocation.op == Op::Alloc) {
      MakeCall(id, Helper::newobject, {descriptor});
    } else {
      MakeCall(id, Helper::newarray, {descriptor, allocation.args[0]});
    }
    if (is_held) Hold(id, result);
  }

  // The call's id passes to the store, so that its readers need no change.
  void Hold(ValueId id, ValueId result) {
    int word = func_.target->word_size;
    SlotId slot = func_.slots.Add({InternLayout({word, word, {true}}), Slot::Role::kLocal, true});
    ValueId call = placed_.emplace_back(func_.values.Add(Value(func_[id])));
    ValueId object = Insert(Op::Result, Ty::kPtr, {call}, 0);
    ValueId store =
        Insert(Op::Store, Ty::kMem, {Insert(Op::SlotAddr, Ty::kPtr, {}, Index(slot)), object, call}, 0);
    func_.ReplaceWith(result, object);
    func_.ReplaceWith(id, store);
  }

  void PlaceInFrame(ValueId id, const Value& allocation, ValueId result) {
    LayoutId layout = allocation.layout();
    if (allocation.op == Op::AllocArray) {
      layout =
          ArrayLayout(layout, std::max<int64_t>(func_[allocation.args[0]].aux, 1), func_.target->word_size);
    }
    uint32_t slot = Index(func_.slots.Add({layout}));
    ValueId memory = Insert(Op::VarDef, Ty::kMem, {allocation.args.back()}, slot);
    ValueId address = Insert(Op::SlotAddr, Ty::kPtr, {}, slot);
    if ((allocation.aux & kOptional) == 0)
      memory = Insert(Op::Zero, Ty::kMem, {address, memory}, Index(layout));
    func_.ReplaceWith(result, address);
    func_.ReplaceWith(id, memory);
  }

  // The runtime has ready-made boxes for small integers.
  bool BoxInteger(ValueId id, ValueId result, ValueId store) {
    if (func_[store].op != Op::Store || func_[store].args[0] != result) return false;
    ValueId integer = func_[store].args[1];
    Ty ty = func_[integer].ty;
    if (!IsInteger(ty) || ty == Ty::kI8 || SizeOf(ty, 0) != LayoutOf(func_[id].layout()).size) return false;
    func_.ReplaceWith(store, id);
    MakeCall(id,
             ty == Ty::kI16   ? Helper::convT16
             : ty == Ty::kI32 ? Helper::convT32
                              : Helper::convT64,
             {integer});
    return true;
  }

  void MakeCall(ValueId id, Helper helper, Args args) {
    Value& call = func_[id];
    args.push_back(call.args.back());
    call.op = Op::Call;
    call.sym = SymbolOf(helper).id();
    call.aux = Index(func_.signatures.Add(HelperSignature(helper, *func_.target)));
    call.args = std::move(args);
  }

  Func& func_;
  std::span<const ValueId> on_heap_;
  std::span<const ValueId> held_;
  BlockId block_ = BlockId::kEntry;
  LocId loc_{};
  std::vector<ValueId> placed_;
  std::vector<std::pair<ValueId, LayoutId>> arrays_;  // Of unknown size, that do not escape.
  std::vector<ValueId> growths_;
};

}  // namespace

void PlaceAllocations(Func& func, std::span<const ValueId> on_heap, std::span<const ValueId> held) {
  Placer placer(func, on_heap, held);
  for (BlockId block : func.layout) placer.Run(block);
  placer.AddBuffers();
}

}  // namespace goral::ipo
