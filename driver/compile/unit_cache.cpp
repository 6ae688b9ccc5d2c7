#include "driver/compile/unit_cache.h"

#include "frontend/ssagen/context.h"

namespace goral::driver {
namespace {

// The name of an exported function's shim does not tell its package, and assembly may define that of any.
bool IsKept(const Unit& unit) {
  std::string_view name = unit.name.text();
  return !unit.is_given && !name.starts_with(ssa::kExportPrefix) && !name.ends_with(ssa::kAssemblySuffix);
}

bool MayBeInGroup(const RecordCache& cache, Name first, Name function) {
  std::optional<Decoder> members = cache.Find(RecordKind::kGroup, first);
  if (!members) return true;
  while (!members->done()) {
    if (members->ReadName() == function) return true;
  }
  return false;
}

// Only a direct call is settled for good: one through a func value or an itab may become direct in a caller.
void RecallDeclined(const RecordCache& cache, Unit& unit) {
  std::optional<Decoder> in = IsKept(unit) ? cache.Find(RecordKind::kInlined, unit.name) : std::nullopt;
  if (!in) return;
  std::unordered_set<Name>& declined =
      *(unit.recalled.declined = std::make_unique<std::unordered_set<Name>>());
  for (Name name : ipo::FindCallees(*unit.code->func)) declined.insert(name);
  for (Name name : ipo::FindCallees(*unit.code->func, ipo::Callees::kIndirect)) declined.erase(name);
  while (!in->done()) declined.erase(in->ReadName());
}

bool WantsBody(const Unit& caller, const Unit& callee) {
  const auto& declined = caller.recalled.declined;
  return callee.recalled.is_inlinable && (declined == nullptr || !declined->contains(callee.name));
}

// Returns whether the summary is all that the caller needs.
bool RecallSummary(const RecordCache& cache, Unit& callee, const Unit& caller) {
  std::optional<Decoder> in = cache.Find(RecordKind::kSummary, callee.name);
  if (!in) return false;
  Name first = in->ReadName();
  std::call_once(callee.recalled.summary_once, [&] {
    callee.recalled.is_inlinable = in->Number() != 0;
    Decode(*in, *(callee.recalled.summary = std::make_unique<ipo::Summary>()));
  });
  if (callee.recalled.summary->leaf_height != 0 && !HasSymbol(cache, callee)) return false;
  return !WantsBody(caller, callee) && (first.empty() || !MayBeInGroup(cache, first, caller.name));
}

}  // namespace

bool HasSymbol(const RecordCache& cache, const Unit& unit) {
  return cache.Find(RecordKind::kSymbol, unit.name).has_value() && IsKept(unit);
}

bool RecallSymbol(const RecordCache& cache, Unit& unit) {
  std::optional<Decoder> in = IsKept(unit) ? cache.Find(RecordKind::kSymbol, unit.name) : std::nullopt;
  if (!in) return false;
  in->Section();
  unit.symbol = std::make_unique<ssa::Symbol>();
  Decode(*in, *unit.symbol);
  return unit.recalled.has_symbol = true;
}

Origin OriginOf(Digest function, std::vector<Name> asked, FunctionRef<ssa::Footprint(Name)> footprint_of) {
  for (Name callee : asked) {
    if (auto [is_known, stack, registers] = footprint_of(callee); is_known)
      function = function.With(callee.hash(), stack, registers);
  }
  return {function, std::move(asked)};
}

std::unique_ptr<ssa::Symbol> RecallEarlierCode(const RecordCache& cache, Unit& unit, Digest function,
                                               FunctionRef<ssa::Footprint(Name)> footprint_of) {
  std::optional<Decoder> in = cache.Find(RecordKind::kEarlierSymbol, unit.name);
  if (!in) return nullptr;
  Decoder earlier = in->Section();
  if (earlier.done()) return nullptr;
  Digest digest = earlier.ReadDigest();
  std::vector<Name> asked;
  while (!earlier.done()) asked.push_back(earlier.ReadName());
  Origin origin = OriginOf(function, std::move(asked), footprint_of);
  if (origin.digest != digest) return nullptr;
  unit.code->origin = std::move(origin);
  auto symbol = std::make_unique<ssa::Symbol>();
  Decode(*in, *symbol);
  return symbol;
}

bool AreAlike(const ssa::Symbol& first, const ssa::Symbol& second) {
  auto bytes_of = [](const ssa::Symbol& symbol) {
    Encoder out;
    Encode(out, symbol);
    return out.TakeWithNames();
  };
  return bytes_of(first) == bytes_of(second);
}

std::vector<Unit*> NeededCallees(const RecordCache& cache, Unit& caller, std::vector<Unit*> callees) {
  RecallDeclined(cache, caller);
  std::erase_if(callees, [&](Unit* callee) { return RecallSummary(cache, *callee, caller); });
  return callees;
}

// A callee with a recalled summary may be at work in another group just now.
const ipo::Summary* SummaryFor(const Unit& caller, const Unit& callee) {
  bool in_group = !callee.prepared && callee.group == caller.group;
  if (callee.recalled.summary != nullptr && !in_group) return callee.recalled.summary.get();
  return callee.code != nullptr ? &callee.code->summary : nullptr;
}

// If the caller wants the body, it has waited for the callee.
const ipo::Summary* OfferFor(const Unit& caller, const Unit& callee) {
  return WantsBody(caller, callee) && callee.code != nullptr ? &callee.code->summary
                                                             : SummaryFor(caller, callee);
}

void KeepSymbol(RecordCache& cache, const Unit& unit) {
  // A string is made from its name faster than it is read.
  if (unit.recalled.has_symbol || unit.symbol == nullptr || !IsKept(unit) ||
      unit.name.text().starts_with(ssagen::kBytesPrefix))
    return;
  // A symbol of no package, such as type:[]int, goes with one that needs it.
  int home = -1;
  for (const Unit* at = &unit; home < 0 && at != nullptr; at = at->first_user) home = cache.HomeOf(at->name);
  cache.Add(RecordKind::kSymbol, unit.name, home, [&unit](Encoder& out) {
    out.Section([&] {
      if (unit.code == nullptr) return;
      out.Write(unit.code->origin.digest);
      for (Name callee : unit.code->origin.asked) out.Write(callee);
    });
    Encode(out, *unit.symbol);
  });
}

void KeepSummaries(RecordCache& cache, std::span<Unit* const> members) {
  if (!cache.is_open() || members[0]->code == nullptr) return;
  Name first = members.size() > 1 ? members[0]->name : Name();
  if (!first.empty()) {
    cache.Add(RecordKind::kGroup, first, cache.HomeOf(first),
              [all = std::vector(members.begin(), members.end())](Encoder& out) {
                for (const Unit* member : all) out.Write(member->name);
              });
  }
  for (const Unit* member : members) {
    if (!IsKept(*member)) continue;
    int home = cache.HomeOf(member->name);
    bool is_inlinable = member->code->summary.body != nullptr;
    cache.Add(RecordKind::kSummary, member->name, home, [member, first, is_inlinable](Encoder& out) {
      out.Write(first);
      out.Number(is_inlinable ? 1 : 0);
      Encode(out, member->code->summary);
    });
    if (!is_inlinable) continue;
    cache.Add(RecordKind::kInlined, member->name, home, [member](Encoder& out) {
      for (Name callee : member->code->inlined) out.Write(callee);
    });
  }
}

}  // namespace goral::driver
