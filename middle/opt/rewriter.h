// Drives generated matchers over a function, and gives them what rules can ask and do.
#pragma once

#include <initializer_list>

#include "middle/ssa/func.h"
#include "middle/ssa/target.h"

namespace goral::opt {

class Rewriter;

// Each applies the first rule that matches, and says whether there was one.
struct RuleSet {
  bool (*match_value)(Rewriter&, ssa::ValueId);
  bool (*match_block)(Rewriter&, const ssa::Block&);
};

constexpr ssa::BlockKind TargetBlockKind(int number) {
  return static_cast<ssa::BlockKind>(static_cast<int>(ssa::BlockKind::kFirstTarget) + number);
}

class Rewriter {
 public:
  using ArgList = std::initializer_list<ssa::ValueId>;

  Rewriter(ssa::Func& func, RuleSet rules);

  // Rewrites arguments before their users, so a pattern sees them in their final form. The constant of a
  // commutative op goes second. Returns whether a rule applied, which leaves copies and dead values.
  bool Simplify();
  // Rewrites users before their arguments, so a pattern sees them still generic, and a value that all its
  // users have absorbed is dropped. Only the order of values counts, not their memory arguments.
  // With `only`, the rules are applied just to the values that it picks, and to no block.
  // Requires: no copies. Leaves copies.
  void Lower(bool (*only)(const ssa::Func&, const ssa::Value&) = nullptr);

  // The rest is for matchers. A new value stands just before the one being rewritten.
  const ssa::Value& operator[](ssa::ValueId id) const { return func_[id]; }
  ssa::ValueId Make(ssa::Op op, ssa::Ty ty, int64_t aux, uint32_t sym, ArgList args);
  ssa::ValueId Register(int number);
  // Says which rule is about to be applied. With GORAL_TRACE_RULES set, that is printed.
  void Fire(const char* rule);
  void Become(ssa::ValueId id, ssa::Op op, int64_t aux, uint32_t sym, ArgList args);
  // Keeps the op and its later arguments.
  void ReplaceGroup(ssa::ValueId id, int64_t aux, uint32_t sym, ArgList args);
  void Delete(ssa::ValueId id) { Become(id, ssa::Op::Invalid, 0, 0, {}); }
  void EndBlock(ssa::BlockKind kind, int64_t aux, ArgList controls, bool swapped);
  void KeepSuccessor(size_t succ);
  // The low bits of a constant that must fit them.
  int64_t Field(int64_t value, int bits, bool is_signed) const;

  int64_t WordBits() const { return int64_t{8} * func_.target->word_size; }
  bool IsPositionIndependent() const { return func_.target->position_independent; }
  bool IsBigEndian() const { return func_.target->big_endian; }
  bool HasLevel(int64_t index) const { return (func_.target->level_mask >> index & 1) != 0; }
  bool HasSingleUse(ssa::ValueId id) const { return facts_[id].uses == 1; }
  // Whether the only user of a load may do the loading itself, at the value being rewritten.
  bool CanMergeLoad(ssa::ValueId id) const { return HasSingleUse(id) && facts_[id].epoch == epoch_; }
  // A number that the integer, read as unsigned, never exceeds.
  int64_t UpperBound(ssa::ValueId id, int depth = 4) const;

 private:
  struct Facts {
    uint32_t uses = 0;
    uint32_t epoch = 0;  // Equal for two values of one block with no write to memory between them.
  };

  void SimplifyValue(ssa::ValueId id);
  void SkipCopies(ssa::Args& args);
  void NumberEpochs(const ssa::Block& block);
  void SetArgs(ssa::Args& args, ssa::Args fresh);
  void Release(ssa::ValueId id);

  ssa::Func& func_;
  RuleSet rules_;
  Store<ssa::ValueId, Facts> facts_;
  bool lowering_ = false;
  const char* rule_ = "";
  ssa::BlockId block_{};
  ssa::LocId loc_{};
  uint32_t epoch_ = 0;
  uint32_t epochs_ = 0;
  uint32_t steps_ = 0;                  // Rules applied for the current value of the input.
  std::vector<ssa::ValueId> sequence_;  // Where Make appends.
  std::vector<ssa::ValueId> released_;
  SmallVector<ssa::ValueId, 4> registers_;
};

}  // namespace goral::opt
