// -debug-trace: a file in the format of Chrome's trace viewer, with a span for each Activity.
#pragma once

#include <string>

namespace goral::driver {

// Copies of this process add their spans too. The file is complete when this process exits.
void StartTrace(const std::string& path);

}  // namespace goral::driver
