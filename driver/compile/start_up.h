// What runs before main: which initializers, and in what order.
#pragma once

#include "driver/cache/record_cache.h"
#include "frontend/ssagen/context.h"
#include "support/thread_pool.h"

namespace goral::driver {

class StartUp {
 public:
  StartUp(ssagen::Context& context, RecordCache& cache, const types::Package& main);

  // The init functions, and the initializers that must run whatever else is live.
  std::vector<Name> Roots(ThreadPool& pool) const;

  struct Order {
    std::vector<Name> runtime;  // The runtime's and its imports'.
    std::vector<Name> program;
  };
  Order FindOrder(FunctionRef<bool(Name)> is_live, ThreadPool& pool) const;

 private:
  void AddWithImports(const types::Package& root);

  ssagen::Context& context_;
  RecordCache& cache_;
  std::vector<const types::Package*> packages_;  // In the order of initialization.
  size_t runtime_packages_ = 0;
};

}  // namespace goral::driver
