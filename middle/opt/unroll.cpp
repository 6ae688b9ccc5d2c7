#include "middle/opt/unroll.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "middle/opt/cse.h"
#include "middle/opt/range.h"
#include "middle/opt/rewrite.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr size_t kMaxUnrolledFourTimes = 14;
constexpr size_t kMaxUnrolledTwice = 40;
constexpr int64_t kMaxSlope = 1 << 12;

// for { ...; counter += step; if counter >= limit { break } }
class Unroller {
 public:
  Unroller(Func& func, BlockId loop) : func_(func), loop_(loop), word_(func.target->word()) {}

  bool Run() {
    if (!FindCounter()) return false;
    size_t size = 0;
    for (ValueId id : func_[loop_].values) {
      const Value& value = func_[id];
      if (value.op == Op::Call || value.op == Op::CallIndirect || value.op == Op::Syscall) return false;
      if (value.op == Op::Phi) {
        phis_.push_back(id);
        continue;
      }
      body_.push_back(id);
      if (std::optional<int64_t> slope = FindSlope(value)) slopes_[id] = *slope;
      if (!slopes_.contains(id) && !IsMovingCheck(value)) ++size;
    }
    if (size > kMaxUnrolledTwice) return false;
    Unroll(size <= kMaxUnrolledFourTimes ? 4 : 2);
    return true;
  }

 private:
  using Renaming = std::unordered_map<ValueId, ValueId>;

  bool FindCounter() {
    const Block& block = func_[loop_];
    const Value& test = func_[block.controls[0]];
    if (test.op != Sized(Family::Less, word_) || test.block != loop_) return false;
    const Value& next = func_[test.args[0]];
    if (next.op != Sized(Family::Add, word_) || !IsIntConst(func_[next.args[1]].op)) return false;
    back_ = block.succs[0].index;
    counter_ = next.args[0];
    step_ = func_[next.args[1]].aux;
    limit_ = test.args[1];
    slopes_[counter_] = 1;
    const Value& counter = func_[counter_];
    return counter.op == Op::Phi && counter.block == loop_ && counter.args[back_] == test.args[0] &&
           step_ > 0 && step_ <= kMaxSlope && (func_[limit_].block != loop_ || IsIntConst(func_[limit_].op));
  }

  // How much the value grows when the counter grows by one, if that is a constant.
  std::optional<int64_t> SlopeOf(ValueId id) const {
    if (func_[id].block != loop_) return 0;
    auto found = slopes_.find(id);
    return found == slopes_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<int64_t> FindSlope(const Value& value) const {
    if (IsConst(value.op) || IsNamedAddress(value.op)) return 0;
    if (value.op == Op::OffPtr) return SlopeOf(value.args[0]);
    if ((value.ty != word_ && value.op != Op::AddPtr) || value.args.size() != 2) return {};
    std::optional<int64_t> x = SlopeOf(value.args[0]);
    std::optional<int64_t> y = SlopeOf(value.args[1]);
    if (!x || !y || std::abs(*x) > kMaxSlope || std::abs(*y) > kMaxSlope) return {};
    const Value& right = func_[value.args[1]];
    bool is_small = IsIntConst(right.op) && right.aux >= 0 && right.aux <= kMaxSlope;
    switch (FamilyOf(value.op)) {
      case Family::AddPtr:
      case Family::Add: return *x + *y;
      case Family::Sub: return *x - *y;
      case Family::Mul: return is_small ? std::optional(*x * right.aux) : std::nullopt;
      case Family::Shl:
        return is_small && right.aux < 12 ? std::optional(*x * (1 << right.aux)) : std::nullopt;
      default: return {};
    }
  }

  // Whether it checks an index that goes up or down with the counter against a limit that stays.
  bool IsMovingCheck(const Value& value) const {
    return value.op == Op::CheckBounds && value.excludes_limit() &&
           std::abs(SlopeOf(value.args[0]).value_or(0)) == 1 && SlopeOf(value.args[1]) == 0;
  }

  ValueId Emit(Op op, Ty ty, const Args& args, int64_t aux = 0) {
    ValueId id = func_.NewValue(at_, op, ty, args, func_[loop_].loc, aux);
    func_[at_].values.push_back(id);
    return id;
  }
  ValueId Word(int64_t value) { return Emit(Sized(Family::Const, word_), word_, {}, value); }
  ValueId Binary(Family family, ValueId x, ValueId y) { return Emit(Sized(family, word_), word_, {x, y}); }
  ValueId Compare(Family family, ValueId x, ValueId y) { return Emit(Sized(family, word_), Ty::kI8, {x, y}); }

  static ValueId Renamed(ValueId id, const Renaming& names) {
    auto found = names.find(id);
    return found == names.end() ? id : found->second;
  }

  ValueId Copy(ValueId id, Renaming& names) {
    Value value = func_[id];
    value.block = at_;
    for (ValueId& arg : value.args) arg = Renamed(arg, names);
    func_[at_].values.push_back(func_.values.Add(std::move(value)));
    return names[id] = func_[at_].values.back();
  }

  // A value that has a slope, as it is in the first iteration.
  ValueId AtStart(ValueId id) {
    if (func_[id].block != loop_ || start_.contains(id)) return Renamed(id, start_);
    for (ValueId arg : Args(func_[id].args)) AtStart(arg);
    return Copy(id, start_);
  }

  // Ends the current block. If the condition fails, the original loop goes on from this state of its phis.
  void Branch(ValueId condition, BlockId if_true, const Renaming& state) {
    func_[at_].kind = BlockKind::kIf;
    func_[at_].loc = func_[loop_].loc;
    func_[at_].controls = {condition};
    func_.AddEdge(at_, if_true);
    func_.AddEdge(at_, loop_);
    for (ValueId phi : phis_) func_[phi].args.push_back(state.at(phi));
    at_ = if_true;
  }
  void Require(ValueId condition) { Branch(condition, func_.NewBlock(), start_); }

  // Emits the tests before the unrolled loop. It may run while the counter is below the result.
  ValueId EmitGuards(int64_t span) {
    ValueId first = start_[counter_];
    ValueId second = Binary(Family::Add, first, Word(span));
    Require(Compare(Family::Less, second, AtStart(limit_)));
    Require(Compare(Family::Less, first, second));
    ValueId room = Binary(Family::Sub, AtStart(limit_), first);
    for (ValueId id : body_) {
      if (!IsMovingCheck(func_[id])) continue;
      ValueId index = AtStart(func_[id].args[0]);
      ValueId length = AtStart(func_[id].args[1]);
      Require(Compare(Family::LessU, index, length));
      ValueId valid = SlopeOf(func_[id].args[0]) == 1 ? Binary(Family::Sub, length, index)
                                                      : Binary(Family::Add, index, Word(1));
      Require(Compare(Family::LessU, Word(span), valid));
      room = Emit(Op::Select, word_, {Compare(Family::LessU, valid, room), valid, room});
    }
    return Binary(Family::Add, first, Binary(Family::Add, room, Word(-span)));
  }

  // Each copy after the first reaches its elements by constant offsets from the first's.
  void EmitIteration(int copy, const Renaming& first, Renaming& names) {
    for (ValueId id : body_) {
      if (IsMovingCheck(func_[id])) continue;
      if (copy > 0 && func_[id].op == Op::AddPtr && slopes_.contains(id)) {
        names[id] = Emit(Op::OffPtr, Ty::kPtr, {first.at(id)}, slopes_[id] * step_ * copy);
      } else {
        Copy(id, names);
      }
    }
    Args next;
    for (ValueId phi : phis_) next.push_back(Renamed(func_[phi].args[back_], names));
    for (size_t index = 0; index < next.size(); ++index) names[phis_[index]] = next[index];
  }

  void Unroll(int factor) {
    for (ValueId phi : phis_) start_[phi] = func_[phi].args[1 - back_];
    Edge entry = func_[loop_].preds[1 - back_];
    at_ = func_.SplitEdge(entry.block, entry.index);
    func_.RemoveEdge(at_, 0);
    back_ = 0;
    ValueId stop = EmitGuards(step_ * factor);

    BlockId unrolled = func_.NewBlock();
    func_.AddEdge(at_, unrolled);
    at_ = unrolled;
    Renaming names;
    for (ValueId phi : phis_) names[phi] = Emit(Op::Phi, func_[phi].ty, {start_[phi]});
    EmitIteration(0, {}, names);
    const Renaming first = names;
    for (int copy = 1; copy < factor; ++copy) EmitIteration(copy, first, names);
    for (size_t index = 0; index < phis_.size(); ++index)
      func_[func_[unrolled].values[index]].args.push_back(names[phis_[index]]);
    Branch(Compare(Family::Less, names[counter_], stop), unrolled, names);
  }

  Func& func_;
  BlockId loop_;
  Ty word_;
  size_t back_ = 0;  // Which of the loop's predecessors is the loop itself.
  ValueId counter_{};
  ValueId limit_{};
  int64_t step_ = 0;
  Args phis_;
  std::vector<ValueId> body_;
  std::unordered_map<ValueId, int64_t> slopes_;

  BlockId at_{};
  Renaming start_;
};

}  // namespace

void UnrollLoops(Func& func) {
  if (func.flags.runs_once || func.flags.in_runtime) return;
  bool changed = false;
  for (size_t index = 0, count = func.layout.size(); index < count; ++index) {
    BlockId id = func.layout[index];
    const Block& block = func[id];
    if (block.kind == BlockKind::kIf && block.succs[0].block == id && block.preds.size() == 2)
      changed |= Unroller(func, id).Run();
  }
  if (!changed) return;
  Simplify(func);
  MergeEqualValues(func);
}

}  // namespace goral::opt
