#include "middle/opt/clear_loops.h"

#include <algorithm>
#include <optional>

#include "middle/ssa/cleanup.h"
#include "middle/ssa/runtime.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

// for { clear `size` bytes at base + counter*size; counter++; if counter >= limit { break } }
struct ClearLoop {
  ValueId counter{};
  ValueId next{};
  ValueId limit{};
  ValueId memory{};
  ValueId element{};
  ValueId last_write{};
  int64_t size = 0;
};

bool IsConstant(const Value& value, int64_t bits) { return IsConst(value.op) && value.aux == bits; }

// The constant by which `offset` multiplies the counter, or 0.
int64_t ScaleOf(const Func& func, ValueId offset, ValueId counter) {
  const Value& value = func[offset];
  if (offset == counter) return 1;
  if (value.args.size() != 2 || value.args[0] != counter || !IsIntConst(func[value.args[1]].op)) return 0;
  int64_t factor = func[value.args[1]].aux;
  if (value.op == Sized(Family::Shl, value.ty)) return factor >= 0 && factor < 31 ? int64_t{1} << factor : 0;
  return value.op == Sized(Family::Mul, value.ty) ? factor : 0;
}

// The writes must cover an element from its start, in order.
bool AddWrite(const Func& func, ValueId id, ClearLoop& loop) {
  const Value& write = func[id];
  if (write.op != Op::Zero && (write.op != Op::Store || !IsConstant(func[write.args[1]], 0))) return false;
  const Value& address = func[write.args[0]];
  ValueId element = address.op == Op::OffPtr ? address.args[0] : write.args[0];
  if ((address.op == Op::OffPtr ? address.aux : 0) != loop.size) return false;
  if (loop.size != 0 && element != loop.element) return false;
  loop.size += write.op == Op::Zero ? LayoutOf(write.layout()).size
                                    : SizeOf(func[write.args[1]].ty, func.target->word_size);
  loop.element = element;
  loop.last_write = id;
  return true;
}

std::optional<ClearLoop> Match(const Func& func, BlockId id) {
  const Block& block = func[id];
  Ty word = func.target->word();
  if (block.kind != BlockKind::kIf || block.succs[0].block != id || block.preds.size() != 2) return {};
  const Value& test = func[block.controls[0]];
  if (test.op != Sized(Family::Less, word)) return {};
  ClearLoop loop{.next = test.args[0], .limit = test.args[1]};
  const Value& step = func[loop.next];
  if (step.op != Sized(Family::Add, word) || !IsConstant(func[step.args[1]], 1) ||
      func[loop.limit].block == id)
    return {};
  loop.counter = step.args[0];
  for (ValueId value : block.values) {
    Op op = func[value].op;
    if (op == Op::Phi && func[value].ty == Ty::kMem) {
      loop.memory = value;
    } else if (op == Op::Phi) {
      if (value != loop.counter || func[value].args[block.succs[0].index] != loop.next) return {};
    } else if (!IsPure(op) && !AddWrite(func, value, loop)) {
      return {};
    }
  }
  const Value& element = func[loop.element];
  if (func[loop.counter].op != Op::Phi || func[loop.counter].block != id || element.op != Op::AddPtr)
    return {};
  const Value& base = func[element.args[0]];
  bool is_fixed = base.block != id || base.op == Op::Addr || base.op == Op::SlotAddr ||
                  (base.op == Op::OffPtr && func[base.args[0]].block != id);
  if (!is_fixed || ScaleOf(func, element.args[1], loop.counter) != loop.size) return {};
  return loop;
}

// Only memory may be needed after the loop.
bool IsUsedAfter(const Func& func, BlockId id, const Store<ValueId, uint32_t>& uses) {
  int64_t outside = -1;  // For the block's control.
  for (ValueId value : func[id].values) {
    if (func[value].ty != Ty::kMem && !func[value].args.empty()) outside += uses[value];
    for (ValueId arg : func[value].args) {
      if (func[arg].block == id && func[arg].ty != Ty::kMem && !func[arg].args.empty()) --outside;
    }
  }
  return outside != 0;
}

// The block runs once, for the first element, and clears at least that one.
void Replace(Func& func, BlockId id, const ClearLoop& loop) {
  Ty word = func.target->word();
  LocId loc = func[loop.last_write].loc;
  auto emit = [&](Op op, Ty ty, Args args, int64_t aux = 0) {
    func[id].values.push_back(func.NewValue(id, op, ty, args, loc, aux));
    return func[id].values.back();
  };
  std::erase_if(func[id].values,
                [&](ValueId value) { return func[value].ty == Ty::kMem && value != loop.memory; });
  ValueId end = emit(Op::Select, word, {func[id].controls[0], loop.limit, loop.next});
  ValueId count = emit(Sized(Family::Sub, word), word, {end, loop.counter});
  ValueId bytes =
      emit(Sized(Family::Mul, word), word, {count, emit(Sized(Family::Const, word), word, {}, loop.size)});
  Value& call = func[loop.last_write];
  call.op = Op::Call;
  call.aux = Index(func.signatures.Add(HelperSignature(Helper::memclrNoHeapPointers, *func.target)));
  call.sym = SymbolOf(Helper::memclrNoHeapPointers).id();
  call.args = {loop.element, bytes, loop.memory};
  func[id].values.push_back(loop.last_write);
  func.KeepOnlySuccessor(id, 1);
}

}  // namespace

void ReplaceClearLoops(Func& func) {
  if (func.flags.in_runtime || func.target->int_arg_registers < 2) return;
  std::optional<Store<ValueId, uint32_t>> uses;
  std::vector<std::pair<BlockId, ClearLoop>> found;
  for (BlockId block : func.layout) {
    std::optional<ClearLoop> loop = Match(func, block);
    if (!loop) continue;
    if (!uses) uses = CountUses(func);
    if (!IsUsedAfter(func, block, *uses)) found.emplace_back(block, *loop);
  }
  for (const auto& [block, loop] : found) Replace(func, block, loop);
  if (!found.empty()) Cleanup(func);
}

}  // namespace goral::opt
