// Carries units to and from the cache.
#pragma once

#include "driver/cache/record_cache.h"
#include "driver/compile/unit.h"

namespace goral::driver {

// Fills unit.symbol, if the cache has it.
bool ReadSymbol(const RecordCache& cache, Unit& unit);
// Whether the cache says all that the caller needs of the callee. It does not if the caller may inline it,
// or it belongs to the caller's recursive group. Fills callee.recorded.
bool ReadSummary(const RecordCache& cache, Unit& callee, const Unit& caller);

// Fills in Unit::declined, so that making a body again to inline it does not take all that it could call.
void ReadDeclined(const RecordCache& cache, Unit& unit);
void AddSymbol(RecordCache& cache, const Unit& unit);
// For a group that has been prepared.
void AddSummaries(RecordCache& cache, std::span<Unit* const> members);

}  // namespace goral::driver
