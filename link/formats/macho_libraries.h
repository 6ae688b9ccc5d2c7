// Tells lld of macOS's libraries, in the place of Apple's SDK.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "backends/common/machine.h"

namespace goral::link::macho {

// The names that a program takes from each library, by that library's path.
using Libraries = std::map<std::string_view, std::vector<std::string_view>>;

// Writes the file that LinkerInputsOf names, and beside it a stub for each library. Returns false if it
// cannot.
bool WriteLinkerInputs(const backend::Machine& machine, Libraries libraries, const std::string& object);

}  // namespace goral::link::macho
