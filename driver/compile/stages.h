// Takes a unit through each stage of middle/path and through its back end, with the reports that are wanted.
#pragma once

#include "driver/cache/record_cache.h"
#include "driver/compile/unit.h"
#include "frontend/ssagen/context.h"

namespace goral::driver {

// Gives the unit its code.
void Begin(Unit& unit, ssagen::Definition definition, const CompileOptions& options);

// For a recursive group whose callees are prepared. `find` gives the unit of any function that the members
// may come to call, or null if they must know nothing of it.
void Prepare(std::span<Unit* const> members, FunctionRef<const Unit*(Name)> find,
             std::span<const Name> leaf_helpers);

// Gives a prepared unit its symbol, which is an earlier build's if that compiled the same. `footprint_of` is
// asked for each direct callee.
void Generate(Unit& unit, const CompileOptions& options, const RecordCache& cache,
              FunctionRef<ssa::Footprint(Name)> footprint_of, Diagnostics& diagnostics);

}  // namespace goral::driver
