// One symbol on its way from source to bytes.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "driver/compile/compile.h"
#include "middle/ipo/guess.h"
#include "middle/ipo/summary.h"
#include "middle/ssa/symbol.h"

namespace goral::driver {

struct Report;

struct Unit {
  explicit Unit(Name name) : name(name) {}

  const Name name;
  std::unique_ptr<ssa::Symbol> symbol;  // The result. Null if nothing defines it.
  bool is_cached = false;    // The result came from the cache, so what it refers to may not be declared.
  bool is_given = false;     // The command line sets its value, so it is never cached.
  bool is_recalled = false;  // All has been done that could declare it.

  // The pipeline's lock guards these.
  bool requested = false;  // Its translation has been asked for.
  bool live = false;
  Unit* first_user = nullptr;

  // The rest is for functions.
  bool has_code = false;  // It has been translated.
  bool prepared = false;  // Inlining and escape analysis are done. Changes only between phases.
  PackageFlags flags;
  std::unique_ptr<ssa::Func> func;
  std::vector<Unit*> callees;
  ipo::Summary summary;
  std::vector<Name> inlined;          // The functions whose bodies it took.
  std::unordered_set<Name> declined;  // Direct callees whose bodies an earlier build did not take.
  std::unique_ptr<ipo::Summary>
      recorded;  // From the cache. It is what `summary` would end as, less the body.
  bool recorded_as_inlinable = false;
  std::once_flag recorded_once;
  std::vector<ssa::ValueId> on_heap;
  std::vector<ssa::ValueId> held;
  std::string assembly;
  std::vector<ipo::Guess> guesses;
  Report* report = nullptr;  // If one is wanted.

  // For finding groups.
  uint32_t visit = 0;
  uint32_t low_link = 0;
  struct Group* group = nullptr;
};

}  // namespace goral::driver
