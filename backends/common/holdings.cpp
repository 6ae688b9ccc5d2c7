#include "backends/common/holdings.h"

#include <algorithm>
#include <optional>

namespace goral::backend {

using namespace ssa;

bool Holdings::Has(Home place, ValueId value) const {
  return std::ranges::binary_search(facts_, Fact(place, value));
}

bool Holdings::HasAny(FunctionRef<bool(Home, ValueId)> matches) const {
  return std::ranges::any_of(facts_, [&](Fact fact) { return matches(fact.first, fact.second); });
}

void Holdings::Put(Home place, ValueId value) {
  auto old = std::ranges::equal_range(facts_, place, {}, &Fact::first);
  facts_.insert(facts_.erase(old.begin(), old.end()), {place, value});
}

void Holdings::Copy(Home to, Home from) {
  std::vector<Fact> copies;
  for (Fact fact : std::ranges::equal_range(facts_, from, {}, &Fact::first))
    copies.push_back({to, fact.second});
  auto old = std::ranges::equal_range(facts_, to, {}, &Fact::first);
  facts_.insert(facts_.erase(old.begin(), old.end()), copies.begin(), copies.end());
}

void Holdings::Lose(Home place) {
  auto old = std::ranges::equal_range(facts_, place, {}, &Fact::first);
  facts_.erase(old.begin(), old.end());
}

void Holdings::LoseIf(FunctionRef<bool(Home, ValueId)> is_lost) {
  std::erase_if(facts_, [&](Fact fact) { return is_lost(fact.first, fact.second); });
}

void Holdings::PassToPhis(const Func& func, Edge edge, FunctionRef<ValueId(ValueId)> name) {
  std::vector<std::pair<ValueId, ValueId>> heirs;
  for (ValueId phi : func[edge.block].values) {
    if (func[phi].op != Op::Phi) break;
    if (IsScalar(func[phi].ty)) heirs.emplace_back(name(func[phi].args[edge.index]), phi);
  }
  if (heirs.empty()) return;
  std::ranges::sort(heirs);
  std::vector<Fact> facts;
  for (auto [place, value] : facts_) {
    if (func[value].op != Op::Phi || func[value].block != edge.block) facts.emplace_back(place, value);
    for (auto heir : std::ranges::equal_range(heirs, value, {}, &std::pair<ValueId, ValueId>::first))
      facts.emplace_back(place, heir.second);
  }
  std::ranges::sort(facts);
  facts_ = std::move(facts);
}

bool Holdings::Meet(const Holdings& other) {
  return std::erase_if(facts_, [&](Fact fact) { return !other.Has(fact.first, fact.second); }) > 0;
}

void FollowHoldings(const Func& func, const BlockOrder& order, Holdings entry,
                    FunctionRef<void(BlockId, Holdings&)> through_block,
                    FunctionRef<void(BlockId, size_t succ, Holdings&)> along_edge) {
  Store<BlockId, std::optional<Holdings>> at_start(func.blocks.size());
  IdSet<BlockId> changed(func.blocks.size());
  at_start[BlockId::kEntry] = std::move(entry);
  changed.Insert(BlockId::kEntry);
  for (bool again = true; std::exchange(again, false);) {
    for (BlockId block : order.blocks()) {
      if (!changed.Contains(block)) continue;
      changed.Erase(block);
      Holdings at_end = at_start[block].value_or(Holdings());
      through_block(block, at_end);
      for (size_t succ = 0; succ < func[block].succs.size(); ++succ) {
        BlockId next = func[block].succs[succ].block;
        Holdings arriving = at_end;
        along_edge(block, succ, arriving);
        std::optional<Holdings>& known = at_start[next];
        if (known && !known->Meet(arriving)) continue;
        if (!known) known = std::move(arriving);
        changed.Insert(next);
        again |= order.IsBackEdge(block, next);
      }
    }
  }
}

bool IsHiddenAddress(const Unit& unit, ValueId id) {
  const Func& func = unit.func;
  const Value& value = func[id];
  return id >= unit.first_of_rules && value.ty == func.target->word() && value.op >= Op::kFirstTarget &&
         !func.target->Info(value.op).reads_memory && std::ranges::any_of(value.args, [&](ValueId arg) {
           return func[arg].ty == Ty::kPtr && func[arg].op != Op::Register;
         });
}

}  // namespace goral::backend
