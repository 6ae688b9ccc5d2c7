#include "middle/ipo/buffers.h"

#include <algorithm>

#include "middle/ssa/bypass.h"
#include "middle/ssa/runtime.h"
#include "middle/ssa/target.h"

namespace goral::ipo {
namespace {

using namespace ssa;  // NOLINT(google-build-using-namespace)

// As in gc, so that programs see the same capacities and counts of allocations.
constexpr int64_t kBufferSize = 32;

// The arguments of runtime.growslice.
enum : uint8_t { kOldCapacity = 2, kAdded, kElement };

LayoutId ElementOf(const Func& func, const Value& growslice) {
  Layout layout;
  ParseLayoutSymbol(func[growslice.args[kElement]].symbol(), layout);
  return InternLayout(layout);
}

bool MayBeZero(const Func& func, ValueId id, int depth) {
  const Value& value = func[id];
  if (value.op != Op::Phi) return IsIntConst(value.op) && value.aux == 0;
  return depth > 0 && value.args.size() <= 4 &&
         std::ranges::any_of(value.args, [&](ValueId arg) { return MayBeZero(func, arg, depth - 1); });
}

// Returns its address.
ValueId AddBuffer(Func& func, Bypass& bypass, LayoutId element, ValueId& memory) {
  LayoutId layout = ArrayLayout(element, BufferLength(func, element), func.target->word_size);
  uint32_t slot = Index(func.slots.Add({layout}));
  memory = bypass.Add(Op::VarDef, Ty::kMem, {memory}, 0, slot);
  ValueId address = bypass.Add(Op::SlotAddr, Ty::kPtr, {}, 0, slot);
  memory = bypass.Add(Op::Zero, Ty::kMem, {address, memory}, 0, Index(layout));
  return address;
}

}  // namespace

int64_t BufferLength(const Func& func, LayoutId element) {
  int64_t size = LayoutOf(element).size;
  return size == 0 || func.flags.in_runtime || func.flags.nosplit || func.flags.runs_once
             ? 0
             : kBufferSize / size;
}

bool IsFirstGrowth(const Func& func, const Value& value) {
  constexpr int kDeepestPhi = 3;
  if (!Calls(value, Helper::growslice) || func.flags.in_runtime) return false;
  const Value& added = func[value.args[kAdded]];
  return IsIntConst(added.op) && added.aux > 0 && MayBeZero(func, value.args[kOldCapacity], kDeepestPhi) &&
         func[value.args[kElement]].op == Op::Addr && added.aux <= BufferLength(func, ElementOf(func, value));
}

void BufferArray(Func& func, ValueId newarray, LayoutId element) {
  Ty word = func.target->word();
  Bypass bypass(func, newarray);
  ValueId length = bypass.Add(Sized(Family::Const, word), word, {}, BufferLength(func, element));
  bypass.Branch(bypass.Add(Sized(Family::LeqU, word), Ty::kI8, {bypass.call().args[1], length}));
  ValueId memory = bypass.call().args.back();
  ValueId address = AddBuffer(func, bypass, element, memory);
  bypass.Join({address}, memory);
}

void BufferGrowth(Func& func, ValueId growslice) {
  Ty word = func.target->word();
  int size = func.target->word_size;
  Bypass bypass(func, growslice);
  const Value& call = bypass.call();
  LayoutId element = ElementOf(func, call);
  ValueId memory = call.args.back();
  // A pinned slot starts as zero.
  SlotId is_used = func.slots.Add({InternLayout({size, size}), Slot::Role::kLocal, true});
  ValueId flag = bypass.Add(Op::SlotAddr, Ty::kPtr, {}, 0, Index(is_used));
  ValueId either = bypass.Add(Sized(Family::Or, word), word,
                              {call.args[kOldCapacity], bypass.Add(Op::Load, word, {flag, memory})});
  bypass.Branch(
      bypass.Add(Sized(Family::Eq, word), Ty::kI8, {either, bypass.Add(Sized(Family::Const, word), word)}));
  ValueId capacity = bypass.Add(Sized(Family::Const, word), word, {}, BufferLength(func, element));
  memory = bypass.Add(Op::Store, Ty::kMem, {flag, capacity, memory});
  ValueId address = AddBuffer(func, bypass, element, memory);
  bypass.Join({address, call.args[kAdded], capacity}, memory);
}

}  // namespace goral::ipo
