#include "middle/opt/forward_copies.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "middle/opt/alias.h"
#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

class CopyForwarder {
 public:
  CopyForwarder(Func& func, const SlotAccesses& accesses)
      : func_(func), accesses_(accesses), aliases_(func), word_(func.target->word_size) {}

  bool Run() {
    for (BlockId block : func_.layout) {
      block_ = block;
      values_.clear();
      recent_moves_.clear();
      for (ValueId id : func_[block].values) {
        for (const SlotAccess& access : accesses_.Of(func_[id])) {
          if (!access.writes)
            changed_ |= Forward(id, access) || (func_[id].op == Op::Move && Replay(id, access));
        }
        values_.push_back(id);
        if (func_[id].op == Op::Move) recent_moves_.insert(id);
        if (func_[id].op == Op::KeepAlive) recent_moves_.clear();
      }
      func_[block].values.swap(values_);
    }
    return changed_;
  }

 private:
  struct Field {
    int64_t offset;
    int64_t size;
    ValueId store;
  };

  ValueId Insert(Value value) {
    value.block = block_;
    return values_.emplace_back(func_.values.Add(std::move(value)));
  }
  ValueId Offset(ValueId base, int64_t offset, LocId loc) {
    return offset == 0
               ? base
               : values_.emplace_back(func_.NewValue(block_, Op::OffPtr, Ty::kPtr, Args{base}, loc, offset));
  }
  std::optional<SlotAccess> WriteBy(ValueId id, SlotId slot) const {
    for (const SlotAccess& access : accesses_.Of(func_[id])) {
      if (access.writes && access.slot == slot) return access;
    }
    return std::nullopt;
  }
  static bool Covers(const SlotAccess& outer, const SlotAccess& inner) {
    return outer.has_fixed_place && outer.offset <= inner.offset &&
           inner.offset + inner.size <= outer.offset + outer.size;
  }

  bool Forward(ValueId id, const SlotAccess& read) {
    ValueId address = func_[id].args[read.arg];
    ValueId memory = func_[id].args.back();
    Access bytes = aliases_.At(read.has_fixed_place ? address : RootOf(func_, address), read.size);
    bytes.offset = read.offset;
    ValueId move = aliases_.LastChange(bytes, memory);
    if (func_[move].op != Op::Move || func_[move].block != block_) return false;
    std::optional<SlotAccess> filled = WriteBy(move, read.slot);
    if (!filled || !Covers(*filled, read) || (!func_.target->unaligned && read.align > filled->align))
      return false;
    ValueId source = func_[move].args[1];
    if (!accesses_.ClosedSlotOf(source) &&
        (!accesses_.ReadsApart(read.slot) || !recent_moves_.contains(move)))
      return false;
    Access original = aliases_.At(source, read.size);
    original.offset += read.offset - filled->offset;
    if (aliases_.LastChange(original, memory) != aliases_.LastChange(original, func_[move].args[2]))
      return false;
    ValueId forwarded = read.has_fixed_place ? Offset(source, read.offset - filled->offset, func_[id].loc)
                                             : Rebase(address, source, func_[id].loc);
    func_[id].args[read.arg] = forwarded;
    return true;
  }

  // The same arithmetic as leads from the start of a slot to the address.
  ValueId Rebase(ValueId address, ValueId start, LocId loc) {
    if (func_[address].op == Op::SlotAddr) return Offset(start, func_[address].aux, loc);
    Value step = func_[address];
    step.args[0] = Rebase(step.args[0], start, loc);
    step.loc = loc;
    return Insert(std::move(step));
  }

  // The stores that make up what is read, by ascending offset from its start. The other bytes are zero or
  // padding.
  std::optional<std::vector<Field>> FieldsOf(const SlotAccess& read, ValueId memory) const {
    constexpr int kMostSteps = 48;
    std::vector<Field> fields;
    for (int steps = 0; steps < kMostSteps; ++steps, memory = func_[memory].args.back()) {
      const Value& value = func_[memory = func_.SkipCopies(memory)];
      if (value.block != block_ || value.op == Op::Phi || value.op == Op::InitMem) break;
      std::optional<SlotAccess> write = WriteBy(memory, read.slot);
      if ((value.op == Op::VarDef && value.slot() == read.slot) ||
          (value.op == Op::Zero && write && Covers(*write, read))) {
        std::ranges::sort(fields, {}, &Field::offset);
        auto overlap = [](const Field& first, const Field& next) {
          return first.offset + first.size > next.offset;
        };
        return std::ranges::adjacent_find(fields, overlap) == fields.end() ? std::optional(fields)
                                                                           : std::nullopt;
      }
      // A call may fill several parts of one slot.
      if (!write || (value.op != Op::Call && value.op != Op::CallIndirect && !write->Overlaps(read)))
        continue;
      if (value.op != Op::Store || !write->has_fixed_place || !Covers(read, *write)) break;
      fields.push_back({write->offset - read.offset, write->size, memory});
    }
    return std::nullopt;
  }

  // Whether the stores would write as a pointer exactly what the copy does, and no less aligned.
  bool Suits(const Layout& layout, const Field& field) const {
    bool is_pointer = func_[func_[field.store].args[1]].ty == Ty::kPtr;
    return layout.HasPointerIn(field.offset, field.size, word_) == is_pointer &&
           (func_.target->unaligned || std::min<int64_t>(field.size, word_) <= layout.align);
  }

  bool Replay(ValueId id, const SlotAccess& read) {
    const Value move = func_[id];
    const Layout& layout = LayoutOf(move.layout());
    std::optional<std::vector<Field>> fields =
        read.has_fixed_place ? FieldsOf(read, move.args[2]) : std::nullopt;
    // If the slot stays, its stores would only be doubled.
    if (!fields || (!fields->empty() && accesses_.Reads(read.slot) > 1) ||
        !std::ranges::all_of(*fields, [&](const Field& field) { return Suits(layout, field); }))
      return false;
    ValueId memory = move.args[2];
    int64_t done = 0;
    for (const Field& field : *fields) {
      memory = Clear(move, std::exchange(done, field.offset + field.size), field.offset, memory);
      Value store = func_[field.store];
      store.args = {Offset(move.args[0], field.offset, move.loc), store.args[1], memory};
      store.loc = move.loc;
      memory = Insert(std::move(store));
    }
    func_.ReplaceWith(id, Clear(move, done, layout.size, memory));
    return true;
  }

  // Some bytes of the move's destination. Those outside whole words go in aligned pieces, since a clear of
  // any other size may write a field in two steps.
  ValueId Clear(const Value& move, int64_t begin, int64_t end, ValueId memory) {
    if (begin == end) return memory;
    auto piece = static_cast<int64_t>(std::bit_floor<uint64_t>(end - begin));
    if (begin % word_ != 0) {
      piece = std::min(piece, begin & -begin);
    } else if (piece >= word_) {
      piece = (end - begin) / word_ * word_;
    }
    if (begin + piece < end)
      return Clear(move, begin + piece, end, Clear(move, begin, begin + piece, memory));
    const Layout& whole = LayoutOf(move.layout());
    Layout part{end - begin, static_cast<int32_t>(std::gcd<int64_t, int64_t>(whole.align, begin))};
    for (int64_t at = begin; at < std::min(end, std::ssize(whole.pointers) * word_); at += word_) {
      if (!whole.HasPointerIn(at, 1, word_)) continue;
      part.pointers.resize((at - begin) / word_);
      part.pointers.push_back(true);
    }
    Args args{Offset(move.args[0], begin, move.loc), memory};
    return values_.emplace_back(
        func_.NewValue(block_, Op::Zero, Ty::kMem, args, move.loc, 0, Index(InternLayout(part))));
  }

  Func& func_;
  const SlotAccesses& accesses_;
  Aliases aliases_;
  int word_;
  BlockId block_{};
  std::vector<ValueId> values_;  // Of the block, so far.
  // Those since the last KeepAlive, after which a finalizer may release what an earlier one read.
  std::set<ValueId> recent_moves_;
  bool changed_ = false;
};

}  // namespace

bool ForwardCopies(Func& func, const SlotAccesses& accesses) { return CopyForwarder(func, accesses).Run(); }

}  // namespace goral::opt
