// Parses the statements that declare ops, instructions, functions and hooks.
#pragma once

#include "gen/description.h"

namespace goral::gen {

// Adds one `op`, `block`, `group`, `insn`, `def` or `hook` statement to the description.
void ParseDeclaration(const Statement& statement, bool generic, Description& description);

}  // namespace goral::gen
