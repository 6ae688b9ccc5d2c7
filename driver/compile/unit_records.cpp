#include "driver/compile/unit_records.h"

#include "frontend/ssagen/context.h"

namespace goral::driver {
namespace {

// The name of an exported function's shim does not tell its package.
bool IsKept(const Unit& unit) { return !unit.is_given && !unit.name.text().starts_with(ssa::kExportPrefix); }

bool MayBeInGroup(const RecordCache& cache, Name first, Name function) {
  std::optional<Decoder> members = cache.Find(RecordKind::kGroup, first);
  if (!members) return true;
  for (Name member; !members->done();) {
    members->Read(member);
    if (member == function) return true;
  }
  return false;
}

}  // namespace

bool ReadSymbol(const RecordCache& cache, Unit& unit) {
  std::optional<Decoder> in = IsKept(unit) ? cache.Find(RecordKind::kSymbol, unit.name) : std::nullopt;
  if (!in) return false;
  unit.symbol = std::make_unique<ssa::Symbol>();
  in->Read(*unit.symbol);
  return unit.is_cached = true;
}

// Only a direct call is settled for good: one through a func value or an itab may become direct in a caller.
void ReadDeclined(const RecordCache& cache, Unit& unit) {
  std::optional<Decoder> in = IsKept(unit) ? cache.Find(RecordKind::kInlined, unit.name) : std::nullopt;
  if (!in) return;
  for (Name name : ipo::FindCallees(*unit.func)) unit.declined.insert(name);
  for (Name name : ipo::FindCallees(*unit.func, ipo::Callees::kIndirect)) unit.declined.erase(name);
  for (Name name; !in->done(); unit.declined.erase(name)) in->Read(name);
}

bool ReadSummary(const RecordCache& cache, Unit& callee, const Unit& caller) {
  std::optional<Decoder> in = cache.Find(RecordKind::kSummary, callee.name);
  if (!in) return false;
  Name first;
  in->Read(first);
  std::call_once(callee.recorded_once, [&] {
    callee.recorded_as_inlinable = in->Number() != 0;
    in->Read(*(callee.recorded = std::make_unique<ipo::Summary>()));
  });
  if (callee.recorded_as_inlinable && !caller.declined.contains(callee.name)) return false;
  return first.empty() || !MayBeInGroup(cache, first, caller.name);
}

void AddSymbol(RecordCache& cache, const Unit& unit) {
  // A string is made from its name faster than it is read.
  if (unit.is_cached || unit.symbol == nullptr || !IsKept(unit) ||
      unit.name.text().starts_with(ssagen::kBytesPrefix))
    return;
  // A symbol of no package, such as type:[]int, goes with one that needs it.
  int home = -1;
  for (const Unit* at = &unit; home < 0 && at != nullptr; at = at->first_user) home = cache.HomeOf(at->name);
  cache.Add(RecordKind::kSymbol, unit.name, home, [&unit](Encoder& out) { out.Write(*unit.symbol); });
}

void AddSummaries(RecordCache& cache, std::span<Unit* const> members) {
  if (!cache.is_open() || !members[0]->has_code) return;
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
    bool is_inlinable = member->summary.body != nullptr;
    cache.Add(RecordKind::kSummary, member->name, home, [member, first, is_inlinable](Encoder& out) {
      out.Write(first);
      out.Number(is_inlinable ? 1 : 0);
      out.Write(member->summary);
    });
    if (!is_inlinable) continue;
    cache.Add(RecordKind::kInlined, member->name, home, [member](Encoder& out) {
      for (Name callee : member->inlined) out.Write(callee);
    });
  }
}

}  // namespace goral::driver
