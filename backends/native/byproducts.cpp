// Drops the values that an earlier instruction has left in a register or in the flags.
#include <algorithm>

#include "backends/native/schedule.h"

namespace goral::backend {
namespace {

using namespace ssa;

// How far apart an op and its byproduct in a register may be, which keeps the pass linear.
constexpr size_t kReach = 16;

class Collector {
 public:
  explicit Collector(Unit& unit) : func_(unit.func), machine_(unit.machine) {}

  void Run() {
    for (BlockId block : func_.layout) {
      PairRegisters(func_[block].values);
      FindStandingFlags(func_[block].values);
    }
    if (!standing_.empty()) DropStandingFlags();
  }

 private:
  const Constraints* ConstraintsOf(ValueId id) const {
    return func_[id].op >= Op::kFirstTarget ? &machine_.Of(func_[id].op) : nullptr;
  }

  ValueId FlagsOf(ValueId user) const {
    const Args& args = func_[user].args;
    const auto* flags = std::ranges::find_if(args, [&](ValueId arg) { return func_[arg].ty == Ty::kFlags; });
    return flags != args.end() ? *flags : ValueId::kNone;
  }

  // Each user has flags of its own, so those are compared by how they are made.
  bool IsSame(ValueId a, ValueId b) const {
    return a == b || (func_[a].ty == Ty::kFlags && Gives(a, func_[a].op, b));
  }

  // Whether `wanted` is `op`, applied to the inputs of `source`.
  bool Gives(ValueId source, Op op, ValueId wanted) const {
    const Value& a = func_[source];
    const Value& b = func_[wanted];
    if (b.op != op || a.aux != b.aux || a.sym != b.sym || func_.target->Info(op).reads_memory) return false;
    size_t first = machine_.Of(op).commutative && a.args[0] == b.args[1] && a.args[1] == b.args[0] ? 2 : 0;
    return std::equal(a.args.begin() + first, a.args.end(), b.args.begin() + first,
                      [&](ValueId x, ValueId y) { return IsSame(x, y); });
  }

  void MakeResult(ValueId id) {
    func_[id].op = Op::Result;
    func_[id].aux = 0;
    func_[id].args.clear();
  }

  // The two meet where the earlier one stood, since their arguments are ready there.
  void PairRegisters(std::vector<ValueId>& values) {
    for (size_t at = 0; at < values.size(); ++at) {
      const Constraints* constraints = ConstraintsOf(values[at]);
      if (constraints == nullptr || constraints->leaves_in == kNoReg) continue;
      auto maker = values.begin() + static_cast<ptrdiff_t>(at);
      auto end = maker + static_cast<ptrdiff_t>(std::min(values.size() - at, kReach));
      auto twin = std::find_if(maker - static_cast<ptrdiff_t>(std::min(at, kReach)), end,
                               [&](ValueId id) { return Gives(*maker, constraints->leaves, id); });
      if (twin == end || (twin + 1 != values.end() && func_[twin[1]].op == Op::Result)) continue;
      if (maker + 1 != values.end() && func_[maker[1]].op == Op::Result) continue;
      MakeResult(*twin);
      if (twin < maker) {
        std::rotate(twin, maker, maker + 1);
      } else {
        std::rotate(maker + 1, twin, twin + 1);
      }
    }
  }

  // Whether the flags that `source` has set will do for the user of `wanted`.
  bool Serves(ValueId source, ValueId wanted) const {
    if (source == ValueId::kNone) return false;
    const Value& value = func_[wanted];
    if (Op saver = machine_.Of(value.op).undoes; saver != Op::Invalid && func_[value.args[0]].op == saver)
      wanted = FlagsOf(value.args[0]);
    Op op = func_[source].op;
    return Gives(source, func_[source].ty == Ty::kFlags ? op : machine_.Of(op).leaves, wanted);
  }

  // Flags that are made from other flags come right after those, and the longest such run is worth most.
  size_t CountServed(ValueId source, std::span<const ValueId> rest) const {
    size_t count = 0;
    while (count < rest.size() && func_[rest[count]].ty == Ty::kFlags) ++count;
    while (count > 0 && !Serves(source, rest[count - 1])) --count;
    return count;
  }

  void FindStandingFlags(std::span<const ValueId> values) {
    ValueId source = ValueId::kNone;
    size_t unmarked = 0;
    for (size_t at = 0; at < values.size();) {
      if (size_t served = CountServed(source, values.subspan(at)); served != 0) {
        for (; unmarked < at; ++unmarked) func_[values[unmarked]].flags |= kFlagsStay;
        for (; served != 0; --served) standing_.push_back(values[at++]);
        continue;
      }
      const Constraints* constraints = ConstraintsOf(values[at]);
      if (constraints == nullptr) {
        source = ValueId::kNone;
      } else if (func_[values[at]].ty == Ty::kFlags ||
                 (constraints->leaves != Op::Invalid && constraints->leaves_in == kNoReg)) {
        source = values[unmarked = at];
      } else if (!constraints->keeps_flags && !constraints->cheap) {
        source = ValueId::kNone;
      }
      ++at;
    }
  }

  // With them go the ops that saved the flags only for them.
  void DropStandingFlags() {
    Store<ValueId, Use> uses(func_.values.size());
    for (ValueId id : standing_) {
      if (machine_.Of(func_[id].op).undoes != Op::Invalid) uses[func_[id].args[0]] = Use::kLost;
    }
    for (ValueId id : standing_) MakeResult(id);
    for (BlockId block : func_.layout) {
      for (ValueId id : func_[block].values) {
        for (ValueId arg : func_[id].args) uses[arg] = Use::kRemains;
      }
      for (ValueId control : func_[block].controls) uses[control] = Use::kRemains;
    }
    for (BlockId block : func_.layout) {
      std::erase_if(func_[block].values, [&](ValueId id) {
        return uses[id] == Use::kLost && FlagsOf(id) != ValueId::kNone &&
               machine_.Of(func_[id].op).keeps_flags;
      });
    }
  }

  enum class Use : uint8_t { kUnknown, kLost, kRemains };

  Func& func_;
  const Machine& machine_;
  std::vector<ValueId> standing_;
};

}  // namespace

void UseByproducts(Unit& unit) { Collector(unit).Run(); }

}  // namespace goral::backend
