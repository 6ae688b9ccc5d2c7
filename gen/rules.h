// Parses rewrite rules and checks sets of them.
#pragma once

#include "gen/description.h"

namespace goral::gen {

// Rejects a rule that is ill-typed.
Rule ParseRule(const Statement& statement, const Description& description);

// Whether the earlier rule fires wherever the later one would.
bool Shadows(const Rule& earlier, const Rule& later);

// The types of the op's result, or else of its polymorphic argument, for which no rule always fires.
TySet UncoveredTys(const OpDecl& op, const Description& description);

}  // namespace goral::gen
