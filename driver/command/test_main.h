// Makes the main package that runs a package's tests.
#pragma once

#include "driver/load/loader.h"

namespace goral::driver {

// Loads the package with its tests, and adds their main package. Null if they cannot be loaded.
LoadedPackage* AddTestMain(const SourceTree& tree, const Site& site, Loader& loader);

}  // namespace goral::driver
