// What the code of each package depends on, linknames and profiles included.
#pragma once

#include <unordered_set>

#include "driver/cache/stamps.h"
#include "driver/compile/compile.h"
#include "frontend/ssagen/context.h"

namespace goral::driver {

struct Dependencies {
  Stamps stamps;
  // The functions that some package reaches by linkname without importing their own, such as main.main. Their
  // callers learn nothing of them, and so do not depend on them. The runtime's are never among them.
  std::unordered_set<Name> opaque;
};

Dependencies FindDependencies(ssagen::Context& context, const CompileOptions& options, ThreadPool& pool);

std::unordered_set<const types::Package*> RuntimeAndImports(const types::Program& program);

}  // namespace goral::driver
