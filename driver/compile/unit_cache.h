// The cache, as a layer around the pipeline. It lets a unit skip all steps, or a caller do without a callee's
// translation. The pipeline asks the same questions whether or not there is a cache.
#pragma once

#include "driver/cache/record_cache.h"
#include "driver/compile/unit.h"

namespace goral::driver {

bool HasSymbol(const RecordCache& cache, const Unit& unit);
// Fills unit.symbol, if the cache has it.
bool RecallSymbol(const RecordCache& cache, Unit& unit);
// `function` covers what is compiled, and the options.
Origin OriginOf(Digest function, std::vector<Name> asked, FunctionRef<ssa::Footprint(Name)> footprint_of);
// The code that an earlier build made from the same origin, which the unit then gets, or null.
std::unique_ptr<ssa::Symbol> RecallEarlierCode(const RecordCache& cache, Unit& unit, Digest function,
                                               FunctionRef<ssa::Footprint(Name)> footprint_of);
bool AreAlike(const ssa::Symbol& first, const ssa::Symbol& second);
// For a function that has just been translated: those of its callees that must be translated too. The cache
// says all that it needs of the others, since it neither inlines them nor is in a recursive group with them,
// and it has the code of those that are leaves.
std::vector<Unit*> NeededCallees(const RecordCache& cache, Unit& caller, std::vector<Unit*> callees);

// What the caller may know of a callee, or null. The second has the body if the caller may want it.
const ipo::Summary* SummaryFor(const Unit& caller, const Unit& callee);
const ipo::Summary* OfferFor(const Unit& caller, const Unit& callee);

void KeepSymbol(RecordCache& cache, const Unit& unit);
// For a group that has been prepared.
void KeepSummaries(RecordCache& cache, std::span<Unit* const> members);

}  // namespace goral::driver
