// This is the coalescing of a register allocator, after Chaitin: two slots clash if one is written while the
// other is live, unless the write copies that other.
#include "middle/opt/share_slots.h"

#include <algorithm>
#include <array>
#include <bit>

#include "middle/ssa/addresses.h"
#include "middle/ssa/cfg.h"

namespace goral::opt {

using namespace ssa;

namespace {

class SlotSharer {
 public:
  SlotSharer(Func& func, const SlotAccesses& accesses)
      : func_(func), accesses_(accesses), bits_(func.slots.size()) {}

  bool Run() {
    FindCopies();
    if (copies_.empty()) return false;
    ListEvents();
    Solve();
    ForEachEvent([&](const Event& event, Set live) { NoteClashes(event.written, live & ~event.copied); });
    NoteClashes(WithRole(Slot::Role::kParam), live_in_[BlockId::kEntry] | WithRole(Slot::Role::kParam));
    bool changed = false;
    for (const Copy& copy : copies_) changed |= Merge(copy);
    if (changed) Rewrite();
    return changed;
  }

 private:
  using Set = uint64_t;
  static constexpr size_t kMostSlots = 64;

  struct Copy {
    ValueId move;
    SlotId to;
    SlotId from;
  };
  struct Event {
    ValueId value;
    Set read = 0;
    Set written = 0;
    Set killed = 0;
    Set copied = 0;  // The source of a whole copy.
  };

  template <typename Visit>
  static void ForEachMember(Set set, Visit visit) {
    for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
  }
  int NumberOf(SlotId slot) const { return std::countr_zero(bits_[slot]); }

  Set WithRole(Slot::Role role) const {
    Set set = 0;
    for (SlotId slot : slots_) set |= func_.slots[slot].role == role ? bits_[slot] : 0;
    return set;
  }

  bool IsWholeCopy(const Value& value, std::span<const SlotAccess> both) const {
    return value.op == Op::Move && both.size() == 2 && accesses_.IsWhole(both[0]) &&
           accesses_.IsWhole(both[1]) && func_.slots[both[0].slot].layout == func_.slots[both[1].slot].layout;
  }

  void FindCopies() {
    for (BlockId block : func_.layout) {
      for (ValueId id : func_[block].values) {
        if (func_[id].op != Op::Move || slots_.size() + 2 > kMostSlots) continue;
        SmallVector<SlotAccess, 2> both = accesses_.Of(func_[id]);
        if (!IsWholeCopy(func_[id], both)) continue;
        copies_.push_back({id, both[0].slot, both[1].slot});
        for (const SlotAccess& access : both) {
          if (bits_[access.slot] != 0) continue;
          classes_[slots_.size()] = bits_[access.slot] = Set{1} << slots_.size();
          slots_.push_back(access.slot);
        }
      }
    }
  }

  void ListEvents() {
    events_.resize(func_.blocks.size());
    for (BlockId block : func_.layout) {
      for (ValueId id : func_[block].values) {
        const Value& value = func_[id];
        Event event{.value = id, .killed = value.op == Op::VarDef ? bits_[value.slot()] : 0};
        SmallVector<SlotAccess, 2> all = accesses_.Of(value);
        for (const SlotAccess& access : all) {
          (access.writes ? event.written : event.read) |= bits_[access.slot];
          if (access.writes && accesses_.IsWhole(access)) event.killed |= bits_[access.slot];
        }
        if (IsWholeCopy(value, all)) event.copied = event.read;
        if ((event.read | event.written | event.killed) != 0) events_[block].push_back(event);
      }
    }
  }

  // Goes backwards, and shows each event what is live after it. Returns what is live at the block's start.
  template <typename Visit>
  Set Walk(BlockId block, Visit visit) const {
    Set live = func_[block].kind == BlockKind::kReturn ? results_ : 0;
    for (Edge succ : func_[block].succs) live |= live_in_[succ.block];
    for (auto event = events_[block].rbegin(); event != events_[block].rend(); ++event) {
      visit(*event, live);
      live = (live & ~event->killed) | event->read;
    }
    return live;
  }

  template <typename Visit>
  void ForEachEvent(Visit visit) const {
    for (BlockId block : func_.layout) Walk(block, visit);
  }

  void Solve() {
    results_ = WithRole(Slot::Role::kResult);
    live_in_.resize(func_.blocks.size());
    std::vector<BlockId> order = ReversePostorder(func_);
    std::ranges::reverse(order);
    for (bool again = true; std::exchange(again, false);) {
      for (BlockId block : order) {
        Set live = Walk(block, [](const Event&, Set) {});
        again |= std::exchange(live_in_[block], live) != live;
      }
    }
  }

  void NoteClashes(Set written, Set live) {
    ForEachMember(written, [&](int number) { clashes_[number] |= live; });
  }

  bool Clash(Set first, Set second) const {
    bool clash = false;
    ForEachMember(first, [&](int number) { clash |= (clashes_[number] & second) != 0; });
    ForEachMember(second, [&](int number) { clash |= (clashes_[number] & first) != 0; });
    return clash;
  }

  bool Merge(const Copy& copy) {
    Set to = classes_[NumberOf(copy.to)];
    Set from = classes_[NumberOf(copy.from)];
    if (to == from) return false;
    bool is_rewritten = accesses_.Writes(copy.to) > 1 || !std::has_single_bit(to);
    Set parameters = WithRole(Slot::Role::kParam);
    // A traceback shows what a parameter's slot holds.
    if (Clash(to, from) || std::popcount((to | from) & (parameters | results_)) > 1 ||
        (to & parameters) != 0 || (is_rewritten && (from & parameters) != 0))
      return false;
    // A variable that is no longer needed would seem to follow the other's changes.
    if (!VariablesIn(from).empty())
      std::ranges::for_each(VariablesIn(to), [&](ValueId id) { Forget(func_, id); });
    if (is_rewritten) std::ranges::for_each(VariablesIn(from), [&](ValueId id) { Forget(func_, id); });
    ForEachMember(to | from, [&](int number) { classes_[number] = to | from; });
    return true;
  }

  // The addresses by which a debugger knows them.
  Args VariablesIn(Set set) const {
    Args addresses;
    for (const Tracking::Variable& variable : func_.tracking.variables) {
      if (variable.form != Tracking::Variable::Form::kMemory) continue;
      ValueId address = func_.tracking.pieces[variable.first_piece].value;
      const Value& root = func_[RootOf(func_, address)];
      if (root.op == Op::SlotAddr && (bits_[root.slot()] & set) != 0) addresses.push_back(address);
    }
    return addresses;
  }

  void Rewrite() {
    auto remove = [&](ValueId id) { func_.ReplaceWith(id, func_[id].args.back()); };
    ForEachEvent([&](const Event& event, Set live) {
      if (func_[event.value].op != Op::VarDef) return;
      if ((live & classes_[std::countr_zero(event.killed)] & ~event.killed) != 0) remove(event.value);
    });
    for (const Copy& copy : copies_) {
      if (classes_[NumberOf(copy.to)] == classes_[NumberOf(copy.from)]) remove(copy.move);
    }
    Set with_role = WithRole(Slot::Role::kParam) | results_;
    // Those in no block too, since a debugger may know a variable by one.
    for (Value& value : func_.values) {
      if ((value.op != Op::SlotAddr && value.op != Op::VarDef) || bits_[value.slot()] == 0) continue;
      Set members = classes_[NumberOf(value.slot())];
      value.sym = Index(slots_[std::countr_zero((members & with_role) != 0 ? members & with_role : members)]);
    }
  }

  Func& func_;
  const SlotAccesses& accesses_;
  Store<SlotId, Set> bits_;
  std::vector<SlotId> slots_;  // These three go by the number of a slot's bit.
  std::array<Set, kMostSlots> classes_{};
  std::array<Set, kMostSlots> clashes_{};
  Set results_ = 0;
  std::vector<Copy> copies_;
  Store<BlockId, std::vector<Event>> events_;
  Store<BlockId, Set> live_in_;
};

}  // namespace

bool ShareSlots(Func& func, const SlotAccesses& accesses) { return SlotSharer(func, accesses).Run(); }

}  // namespace goral::opt
