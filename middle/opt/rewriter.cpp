#include "middle/opt/rewriter.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "middle/opt/bit_vector.h"
#include "middle/opt/rule_trace.h"
#include "middle/ssa/cfg.h"
#include "support/check.h"

namespace goral::opt {

using namespace ssa;

namespace {

bool HasEffect(const Value& value) { return value.ty == Ty::kMem || value.ty == Ty::kVoid; }

constinit thread_local RuleTrace* trace = nullptr;

void Trace(const Func& func, ValueId value, BlockId block, const char* rule) {
  if (trace != nullptr && trace->function == func.name) trace->uses.push_back({value, block, rule});
}

}  // namespace

RuleTrace::RuleTrace(Name function) : function(function) { trace = this; }
RuleTrace::~RuleTrace() { trace = nullptr; }

Rewriter::Rewriter(Func& func, RuleSet rules) : func_(func), rules_(rules) {
  facts_.reserve(2 * func.values.size());
  facts_.resize(func.values.size());
  sequence_.reserve(64);
  for (BlockId block : func.layout) {
    for (ValueId id : func[block].values) {
      for (ValueId arg : func[id].args) ++facts_[arg].uses;
    }
    for (ValueId control : func[block].controls) ++facts_[control].uses;
  }
}

void Rewriter::Fire(const char* rule) {
  static const bool kTrace = std::getenv("GORAL_TRACE_RULES") != nullptr;
  if (kTrace) std::fprintf(stderr, "fired %s\n", rule);
  rule_ = rule;
  if (++steps_ > 10000)
    InternalError(std::string("rules keep rewriting each other's results, among them ") + rule);
}

void Rewriter::NumberEpochs(const Block& block) {
  ++epochs_;
  for (ValueId id : block.values) {
    facts_[id].epoch = epochs_;
    if (func_[id].ty == Ty::kMem) ++epochs_;
  }
}

void Rewriter::SkipCopies(Args& args) {
  for (ValueId& arg : args) {
    if (func_[arg].op != Op::Copy) continue;
    ValueId source = func_.SkipCopies(arg);
    ++facts_[source].uses;
    Release(std::exchange(arg, source));
  }
}

void Rewriter::SimplifyValue(ValueId id) {
  if (func_[id].op == Op::Phi) return;
  SkipCopies(func_[id].args);
  do {
    Value& value = func_[id];
    if (value.args.size() == 2 && IsConst(func_[value.args[0]].op) && !IsConst(func_[value.args[1]].op) &&
        func_.target->Info(value.op).commutative) {
      std::swap(value.args[0], value.args[1]);
    }
  } while (rules_.match_value(*this, id));
}

bool Rewriter::Simplify() {
  for (BlockId block : ReversePostorder(func_)) {
    block_ = block;
    NumberEpochs(func_[block]);
    sequence_.clear();
    for (ValueId id : func_[block].values) {
      loc_ = func_[id].loc;
      epoch_ = facts_[id].epoch;
      steps_ = 0;
      SimplifyValue(id);
      sequence_.push_back(id);
    }
    loc_ = func_[block].loc;
    epoch_ = epochs_;
    SkipCopies(func_[block].controls);
    while (rules_.match_block(*this, func_[block])) continue;
    if (sequence_.size() != func_[block].values.size()) func_[block].values = sequence_;
  }
  return *rule_ != '\0';
}

void Rewriter::Lower(bool (*only)(const Func&, const Value&)) {
  lowering_ = true;
  std::vector<BlockId> order = ReversePostorder(func_);
  for (size_t rank = order.size(); rank-- > 0;) {
    block_ = order[rank];
    Block& block = func_[block_];
    NumberEpochs(block);
    sequence_ = block.values;
    block.values.clear();
    loc_ = block.loc;
    epoch_ = epochs_;
    steps_ = 0;
    while (only == nullptr && rules_.match_block(*this, block)) continue;
    for (size_t untouched = sequence_.size(); !sequence_.empty();) {
      ValueId id = sequence_.back();
      sequence_.pop_back();
      if (sequence_.size() < untouched) {
        untouched = sequence_.size();
        steps_ = 0;
      }
      if (facts_[id].uses == 0 && !HasEffect(func_[id])) continue;
      loc_ = func_[id].loc;
      epoch_ = facts_[id].epoch;
      while ((only == nullptr || only(func_, func_[id])) && rules_.match_value(*this, id)) continue;
      if (func_[id].op != Op::Invalid) block.values.push_back(id);
    }
    std::ranges::reverse(block.values);
  }
}

ValueId Rewriter::Make(Op op, Ty ty, int64_t aux, uint32_t sym, ArgList args) {
  ValueId id = func_.NewValue(block_, op, ty, {args.begin(), args.size()}, loc_, aux, sym);
  facts_.Add({0, epoch_});
  for (ValueId arg : args) ++facts_[arg].uses;
  const char* rule = rule_;
  Trace(func_, id, block_, rule);
  if (!lowering_) SimplifyValue(id);
  rule_ = rule;
  sequence_.push_back(id);
  return func_.SkipCopies(id);
}

// Such a value is in no block's list.
ValueId Rewriter::Register(int number) {
  for (ValueId id : registers_) {
    if (func_[id].aux == number) return id;
  }
  registers_.push_back(func_.NewValue(BlockId::kEntry, Op::Register, Ty::kPtr, {}, LocId::kFunc, number));
  facts_.Add({});
  return registers_.back();
}

// While simplifying, a later rule may pick up a value again that has lost its last use. Its arguments would
// then be undercounted, so only lowering, which never looks back, passes the loss on.
void Rewriter::Release(ValueId id) {
  if (--facts_[id].uses != 0 || !lowering_) return;
  released_.push_back(id);
  while (!released_.empty()) {
    const Value& dead = func_[released_.back()];
    released_.pop_back();
    if (HasEffect(dead) || dead.op == Op::Phi) continue;
    for (ValueId arg : dead.args) {
      if (--facts_[arg].uses == 0) released_.push_back(arg);
    }
  }
}

void Rewriter::SetArgs(Args& args, Args fresh) {
  for (ValueId arg : fresh) ++facts_[arg].uses;
  for (ValueId arg : args) Release(arg);
  args = std::move(fresh);
}

void Rewriter::Become(ValueId id, Op op, int64_t aux, uint32_t sym, ArgList args) {
  Trace(func_, id, block_, rule_);
  Value& value = func_[id];
  value.op = op;
  value.aux = aux;
  value.sym = sym;
  SetArgs(value.args, args);
}

void Rewriter::ReplaceGroup(ValueId id, int64_t aux, uint32_t sym, ArgList args) {
  Trace(func_, id, block_, rule_);
  Value& value = func_[id];
  value.aux = aux;
  value.sym = sym;
  Args fresh = value.args;
  std::ranges::copy(args, fresh.begin());
  SetArgs(value.args, std::move(fresh));
}

void Rewriter::EndBlock(BlockKind kind, int64_t aux, ArgList controls, bool swapped) {
  Trace(func_, ValueId::kNone, block_, rule_);
  Block& block = func_[block_];
  block.kind = kind;
  block.aux = aux;
  SetArgs(block.controls, controls);
  if (swapped) func_.SwapSuccessors(block_);
}

void Rewriter::KeepSuccessor(size_t succ) {
  Trace(func_, ValueId::kNone, block_, rule_);
  SetArgs(func_[block_].controls, {});
  func_.KeepOnlySuccessor(block_, succ);
}

int64_t Rewriter::Field(int64_t value, int bits, bool is_signed) const {
  if (value != (is_signed ? bv::SignExtend(value, bits) : bv::ZeroExtend(value, bits))) {
    InternalError(std::string("the rule at ") + rule_ + " puts " + std::to_string(value) +
                  " in a field that is too narrow");
  }
  return bv::ZeroExtend(value, bits);
}

int64_t Rewriter::UpperBound(ValueId id, int depth) const {
  const Value& value = func_[id];
  int bits = 8 * SizeOf(value.ty, func_.target->word_size);
  uint64_t all = bv::ZeroExtend(-1, bits);
  if (IsIntConst(value.op)) return bv::ZeroExtend(value.aux, bits);
  if (depth == 0) return bv::Signed(all);
  auto arg = [&](size_t index) { return bv::Unsigned(UpperBound(value.args[index], depth - 1)); };
  uint64_t bound = all;
  if (Is(value.op, Family::And)) {
    bound = std::min(arg(0), arg(1));
  } else if (Is(value.op, Family::Or, Family::Xor)) {
    bound = bv::ShrU(-1, std::countl_zero(arg(0) | arg(1)));
  } else if (Is(value.op, Family::Add)) {
    if (__builtin_add_overflow(arg(0), arg(1), &bound)) bound = all;
  } else if (Is(value.op, Family::Mul)) {
    if (__builtin_mul_overflow(arg(0), arg(1), &bound)) bound = all;
  } else if (Is(value.op, Family::ZeroExt, Family::Trunc, Family::DivU)) {
    bound = arg(0);
  } else if (Is(value.op, Family::ModU)) {
    bound = arg(1) - 1;
  } else if (IsShift(value.op) && func_[value.args[1]].op == Op::Const64) {
    int count = static_cast<int>(func_[value.args[1]].aux & (bits == 64 ? 63 : 31));
    uint64_t input = arg(0);
    if (Is(value.op, Family::Shl)) {
      if (std::countl_zero(input) >= count) bound = input << count;
    } else if (Is(value.op, Family::ShrU) || input <= all / 2) {
      bound = input >> count;
    }
  } else if (IsBitCount(value.op)) {
    bound = bits;
  } else if (IsComparison(value.op) || value.op == Op::Not) {
    bound = 1;
  } else if (value.op == Op::Select) {
    bound = std::max(arg(1), arg(2));
  }
  return bv::Signed(std::min(bound, all));
}

}  // namespace goral::opt
