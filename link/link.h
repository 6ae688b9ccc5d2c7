// Turns the live symbols of a program into a file.
#pragma once

#include <string>
#include <vector>

#include "link/formats/writer.h"

namespace goral::link {

struct Program {
  const ssa::Target& target;
  std::vector<const ssa::Symbol*> symbols;  // In about the order that they will have in memory.
  std::vector<Name> runtime_inits;          // The initializers of the runtime and its imports, in order,
  std::vector<Name> program_inits;          // and the rest.
  std::string_view go_version;
  std::string_view module_info;  // The value of runtime.modinfo.
};

// Whether the link step, and no package, defines this symbol.
bool Defines(Name symbol);

// Adds the symbols that depend on what is live, and writes all in the target's format. Returns a message if
// it fails, and else the empty string.
std::string Write(Program program, const Options& options, const std::string& path, ThreadPool& pool);

}  // namespace goral::link
