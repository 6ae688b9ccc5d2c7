// Reads and checks the settings of an architecture, and of each system that it runs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gen/description.h"

namespace goral::gen {

// Fails if the file cannot be read.
std::string ContentsOf(const std::string& path);

// Adds the path to the description's files, where positions can point to it.
std::vector<Statement> ReadFile(const std::string& path, Description& description);

// Reads a .target file. Returns its hooks, which can be parsed only after the ops.
std::vector<Statement> LoadArchitecture(const std::string& path, Description& description);

// Reads each SYSTEM.pair of `folder`, with the SYSTEM.system of `systems`.
void LoadPairs(const std::filesystem::path& systems, const std::string& folder, Description& description);

// Spells those settings of the system and the pair that bear on the code of a function with Go's conventions.
std::string CodeVariant(const Pair& pair);

}  // namespace goral::gen
