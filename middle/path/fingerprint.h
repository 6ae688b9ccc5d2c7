// Tells whether two builds have the same function to compile.
#pragma once

#include "middle/path/function.h"
#include "support/digest.h"

namespace goral::path {

// Covers all that TakeLive gave but the profile and the target. Of the target it has only the system, and
// only if the function uses that system's conventions. It is the same in every process.
Digest FingerprintOf(const Function& live);

}  // namespace goral::path
