// Reads CPU profiles in pprof's format.
#pragma once

#include <memory>
#include <string>

#include "middle/ipo/profile.h"

namespace goral::driver {

// The file may be compressed with gzip, and an empty one has no samples. If it cannot be used, returns null
// and sets `error`.
std::unique_ptr<ipo::Profile> ReadProfile(const std::string& path, std::string& error);

}  // namespace goral::driver
