// The three steps that each function takes.
#pragma once

#include "driver/compile/unit.h"

namespace goral::driver {

// Tidies a function that has just been translated.
void SimplifyTranslated(Unit& unit, const CompileOptions& options);

// Inlines and finds escapes in a recursive group whose callees are done. `find` gives the unit of any
// function that the members may come to call, if it has code or a recorded summary.
void PrepareGroup(std::span<Unit*> members, const CompileOptions& options,
                  FunctionRef<const Unit*(Name)> find);

// Optimizes a prepared function and makes its code.
void Generate(Unit& unit, const CompileOptions& options, Diagnostics& diagnostics);

}  // namespace goral::driver
