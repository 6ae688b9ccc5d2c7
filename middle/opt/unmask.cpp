#include "middle/opt/unmask.h"

#include <unordered_map>

#include "middle/ssa/target.h"

namespace goral::opt {

using namespace ssa;

namespace {

constexpr int kMostOffsets = 4;

ValueId ArgOf(const Func& func, ValueId id, size_t index) { return func.SkipCopies(func[id].args[index]); }

// Which argument of an AddPtr's offset is the sign of some number, spread over the word.
std::optional<size_t> FindMask(const Func& func, ValueId address) {
  if (func[address].op != Op::AddPtr) return std::nullopt;
  ValueId offset = ArgOf(func, address, 1);
  if (FamilyOf(func[offset].op) != Family::And) return std::nullopt;
  for (size_t index : {1, 0}) {
    ValueId mask = ArgOf(func, offset, index);
    if (FamilyOf(func[mask].op) != Family::Shr) continue;
    const Value& count = func[ArgOf(func, mask, 1)];
    if (IsIntConst(count.op) && count.aux == 8 * func.target->word_size - 1) return index;
  }
  return std::nullopt;
}

// The nearest masked address from which the access's is derived.
ValueId FindMasked(const Func& func, ValueId access) {
  ValueId address = ArgOf(func, access, 0);
  for (int step = 0; step < kMostOffsets; ++step, address = ArgOf(func, address, 0)) {
    if (func[address].op != Op::OffPtr && func[address].op != Op::AddPtr) break;
    if (FindMask(func, address)) return address;
  }
  return ValueId::kNone;
}

using Twins = std::unordered_map<ValueId, ValueId>;

// Appends to a block's values what it makes.
ValueId TwinOf(Func& func, ValueId address, BlockId block, Twins& twins) {
  if (auto found = twins.find(address); found != twins.end()) return found->second;
  Value twin = func[address];
  twin.block = block;
  if (std::optional<size_t> mask = FindMask(func, address)) {
    twin.args[1] = ArgOf(func, ArgOf(func, address, 1), 1 - *mask);
  } else {
    twin.args[0] = TwinOf(func, ArgOf(func, address, 0), block, twins);
  }
  return twins[address] = func[block].values.emplace_back(func.values.Add(std::move(twin)));
}

}  // namespace

bool HasNeedlessMask(const Func& func, const Facts& facts, ValueId access) {
  ValueId masked = FindMasked(func, access);
  if (masked == ValueId::kNone) return false;
  ValueId signed_number = ArgOf(func, ArgOf(func, ArgOf(func, masked, 1), *FindMask(func, masked)), 0);
  if (facts.RangeOf(signed_number, 2).max < 0) return true;
  if (FamilyOf(func[signed_number].op) != Family::Sub) return false;
  ValueId start = ArgOf(func, signed_number, 0);
  return facts.RangeOf(start, 0).min >= 0 && facts.ProvesOrder(start, ArgOf(func, signed_number, 1), 1);
}

void Unmask(Func& func, std::span<const ValueId> accesses) {
  while (!accesses.empty()) {
    BlockId block = func[accesses[0]].block;
    Twins twins;
    for (ValueId id : std::exchange(func[block].values, {})) {
      if (!accesses.empty() && id == accesses[0]) {
        ValueId twin = TwinOf(func, ArgOf(func, id, 0), block, twins);
        func[id].args[0] = twin;
        accesses = accesses.subspan(1);
      }
      func[block].values.push_back(id);
    }
  }
}

}  // namespace goral::opt
