// Package variables, and the code that initializes those that are not static data.
#pragma once

#include "frontend/ssagen/context.h"

namespace goral::ssagen {

// The variable keeps its initializer's function alive, if it needs one.
Definition DefineVariable(Context& context, const types::Var& var);

// The function that runs the initializer.
Name InitializerSymbol(Context& context, const types::Initializer& initializer);
// The same, without declaring it.
Name InitializerName(const types::Initializer& initializer);

// Whether the initializer must run even if nothing uses its variables.
bool HasEffects(Context& context, const types::Initializer& initializer);

// embed.cpp
void WriteEmbedded(Context& context, const types::Var& var, ssa::Symbol& data);

}  // namespace goral::ssagen
