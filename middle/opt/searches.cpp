#include "middle/opt/searches.h"

#include <algorithm>

#include "middle/opt/fast_loop.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr int64_t kLeastPage = 4096;
constexpr int kMostWidth = 4;
constexpr size_t kMostTests = 6;
constexpr size_t kMostArrays = 2;
// A test of a byte's range may stop at no more than the control characters and space, or DEL and what is no
// ASCII.
constexpr int64_t kFirstPrintable = '!';
constexpr int64_t kLastPrintable = '~';

class Searcher {
 public:
  Searcher(Func& func, const CountedLoop& loop, const Aliases& aliases)
      : func_(func), loop_(loop), aliases_(aliases) {}

  bool Run() {
    if (loop_.step != 1 || loop_.phis.size() != 1 || func_.target->Info(Op::VectorEq8).is_missing)
      return false;
    auto is_idle = [&](ValueId id) {
      const Value& value = func_[id];
      return IsPure(value.op) || value.op == Op::Load || loop_.IsForeseeable(value);
    };
    if (!std::ranges::all_of(loop_.body, is_idle)) return false;
    for (size_t index = 0; index + 1 < loop_.row.size(); ++index) {
      const Block& block = func_[loop_.row[index]];
      if (!Accept(block.controls[0], block.succs[1].block == loop_.row[index + 1])) return false;
    }
    if (tests_.size() > kMostTests || loads_.size() > kMostArrays) return false;
    Emit();
    return true;
  }

 private:
  // A reason to leave the loop.
  struct Test {
    enum class Kind : uint8_t { kEqual, kDifferent, kBelow, kAtLeast };
    Kind kind;
    ValueId load;
    ValueId other{};  // For the first two: a load, or a value that stays.
    int64_t bound = 0;
  };

  // Only what the header reads is read in every iteration.
  bool AcceptLoad(ValueId id) {
    const Value& load = func_[id];
    if (load.op != Op::Load || load.block != loop_.block || !IsInteger(load.ty) || load.Has(kMayBeAddress))
      return false;
    if (width_ == 0) width_ = SizeOf(load.ty, func_.target->word_size);
    if (width_ > kMostWidth || width_ != SizeOf(load.ty, func_.target->word_size) ||
        loop_.SlopeOf(load.args[0]) != width_)
      return false;
    if (std::ranges::count(loads_, id) == 0) loads_.push_back(id);
    return true;
  }

  bool AcceptEquality(ValueId x, ValueId y, bool leaves_if_equal) {
    if (loop_.SlopeOf(x) == 0) std::swap(x, y);
    tests_.push_back({leaves_if_equal ? Test::Kind::kEqual : Test::Kind::kDifferent, x, y});
    return AcceptLoad(x) && (leaves_if_equal ? loop_.SlopeOf(y) == 0 : AcceptLoad(y));
  }

  bool AcceptRange(const Value& test, bool leaves_if) {
    bool is_flipped = IsIntConst(func_[test.args[0]].op);
    ValueId load = test.args[is_flipped ? 1 : 0];
    const Value& constant = func_[test.args[is_flipped ? 0 : 1]];
    if (!IsIntConst(constant.op) || !AcceptLoad(load) || width_ != 1) return false;
    int64_t bound = static_cast<uint8_t>(constant.aux) + (Is(test.op, Family::LeqU) != is_flipped ? 1 : 0);
    bool is_below = leaves_if != is_flipped;
    tests_.push_back({is_below ? Test::Kind::kBelow : Test::Kind::kAtLeast, load, {}, bound});
    return is_below ? bound <= kFirstPrintable : bound > kLastPrintable && bound <= UINT8_MAX;
  }

  // The loop is left if the condition has this value.
  bool Accept(ValueId condition, bool leaves_if) {
    const Value& test = func_[condition];
    if (tests_.size() > kMostTests) return false;
    if (test.op == Op::Not) return Accept(test.args[0], !leaves_if);
    if (Is(test.op, leaves_if ? Family::Or : Family::And))
      return Accept(test.args[0], leaves_if) && Accept(test.args[1], leaves_if);
    if (Is(test.op, Family::Eq, Family::Neq))
      return AcceptEquality(test.args[0], test.args[1], Is(test.op, Family::Eq) == leaves_if);
    return Is(test.op, Family::LessU, Family::LeqU) && AcceptRange(test, leaves_if);
  }

  // A bit for each byte of the vectors. The lowest that is set lies in the first element that passes the
  // test.
  ValueId MaskOf(FastLoop& fast, const Test& test, ValueId x, ValueId y) const {
    auto tops = [&](ValueId vector) { return fast.Emit(Op::VectorMask8, Ty::kI32, {vector}); };
    auto vector = [&](Op op, ValueId a, ValueId b) { return fast.Emit(op, Ty::kV128, {a, b}); };
    auto inverse = [&](ValueId mask) {
      return fast.Binary(Family::Xor, mask, fast.Constant(Ty::kI32, 0xffff));
    };
    if (test.kind == Test::Kind::kDifferent) return inverse(tops(vector(Op::VectorEq8, x, y)));
    if (test.kind == Test::Kind::kEqual) {
      ValueId mask = tops(vector(Op::VectorEq8, x, y));
      for (int shift = 1; shift < width_; shift *= 2)
        mask =
            fast.Binary(Family::And, mask, fast.Binary(Family::ShrU, mask, fast.Constant(Ty::kI64, shift)));
      return width_ == 1
                 ? mask
                 : fast.Binary(Family::And, mask, fast.Constant(Ty::kI32, width_ == 2 ? 0x5555 : 0x1111));
    }
    if (test.bound == 0x80) return tops(x);
    // Within one half of the bytes, the difference from the bound has its top bit set if the byte is below.
    ValueId high = tops(x);
    ValueId negative = tops(vector(Op::VectorSub8, x, y));
    if (test.kind == Test::Kind::kBelow) return fast.Binary(Family::And, negative, inverse(high));
    return fast.Binary(test.bound < 0x80 ? Family::Or : Family::And, high, inverse(negative));
  }

  // The values that move with the counter are made anew.
  FastLoop::Renaming NamesAt(FastLoop& fast, FastLoop::Renaming names, ValueId counter) const {
    names[loop_.counter] = counter;
    for (ValueId id : loop_.body) {
      if (loop_.SlopeOf(id).value_or(0) != 0) fast.Copy(id, names);
    }
    return names;
  }

  // Whether one of the vectors would lie in two pages.
  ValueId Straddles(FastLoop& fast, FunctionRef<ValueId(ValueId)> address_of) const {
    ValueId any = ValueId::kNone;
    for (ValueId load : loads_) {
      ValueId pointer = address_of(func_[load].args[0]);
      ValueId number = fast.Emit(Op::PtrToInt, func_.target->word(), {pointer, func_[load].args[1]});
      ValueId offset = fast.Binary(Family::And, number, fast.Word(kLeastPage - 1));
      ValueId straddles = fast.Compare(Family::LessU, fast.Word(kLeastPage - kVectorBytes), offset);
      any = any == ValueId::kNone ? straddles : fast.Binary(Family::Or, any, straddles);
    }
    return any;
  }

  void Emit() {
    int64_t span = kVectorBytes / width_;
    FastLoop fast(func_, loop_, aliases_);
    fast.Guard(span);
    fast.Require(
        fast.Emit(Op::Not, Ty::kI8, {Straddles(fast, [&](ValueId id) { return fast.AtStart(id); })}));
    Args splats;
    for (const Test& test : tests_) {
      splats.push_back(test.kind == Test::Kind::kDifferent ? ValueId::kNone
                       : test.kind == Test::Kind::kEqual   ? fast.Splat(fast.AtStart(test.other))
                                                           : fast.Splat(fast.Constant(Ty::kI8, test.bound)));
    }
    FastLoop::Renaming names = fast.Begin();
    ValueId counter = names.at(loop_.counter);
    names = NamesAt(fast, names, counter);
    // Near the end of a page, the vector ends with the one element that is next. The others have been seen.
    ValueId straddles = Straddles(fast, [&](ValueId id) { return names.at(id); });
    counter = fast.Choose(straddles, fast.Binary(Family::Add, counter, fast.Word(1 - span)), counter);
    names = NamesAt(fast, names, counter);
    for (ValueId load : loads_) {
      names[load] = fast.Emit(Op::Load, Ty::kV128, {names.at(func_[load].args[0]), func_[load].args[1]});
      func_[names[load]].loc = func_[load].loc;
    }
    ValueId found = fast.Constant(Ty::kI32, 0);
    for (size_t index = 0; index < tests_.size(); ++index) {
      const Test& test = tests_[index];
      ValueId other = test.kind == Test::Kind::kDifferent ? names.at(test.other) : splats[index];
      found = fast.Binary(Family::Or, found, MaskOf(fast, test, names.at(test.load), other));
    }
    fast.LeaveIf(fast.Emit(Op::Neq32, Ty::kI8, {found, fast.Constant(Ty::kI32, 0)}), [&] {
      ValueId byte = fast.Emit(Op::TrailingZeros32, Ty::kI32, {found});
      if (Ty word = func_.target->word(); word != Ty::kI32)
        byte = fast.Emit(Resizing(Ty::kI32, word, false), word, {byte});
      ValueId lane = fast.Binary(Family::ShrU, byte, fast.Constant(Ty::kI64, width_ / 2));
      return FastLoop::Renaming{{loop_.counter, fast.Binary(Family::Add, counter, lane)}};
    });
    names[loop_.counter] = fast.Binary(Family::Add, counter, fast.Word(span));
    fast.End(names);
    fast.Leave(names);
  }

  Func& func_;
  const CountedLoop& loop_;
  const Aliases& aliases_;
  int width_ = 0;  // Of an element, in bytes.
  std::vector<ValueId> loads_;
  std::vector<Test> tests_;
};

}  // namespace

bool VectorizeSearch(Func& func, const CountedLoop& loop, const Aliases& aliases) {
  return Searcher(func, loop, aliases).Run();
}

}  // namespace goral::opt
