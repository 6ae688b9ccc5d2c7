// One symbol on its way from source to bytes.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "driver/compile/compile.h"
#include "middle/path/function.h"
#include "middle/ssa/symbol.h"

namespace goral::driver {

struct Report;
struct Unit;

// What a function's code was made from. Another build that comes to the same may take that code.
struct Origin {
  Digest digest;            // Of the function, the options, and the footprints of these.
  std::vector<Name> asked;  // The callees that the back end asked about.
};

// What a unit has once its function is translated.
struct Code : path::Function {
  Unit* unit = nullptr;
  std::vector<Unit*> callees;  // Until it is prepared.
  Origin origin;
  Report* report = nullptr;  // If one is wanted.
  bool print_assembly = false;
  std::string assembly;
};

// What the cache knows of a unit. Only unit_cache.cpp writes it.
struct Recollection {
  bool has_symbol = false;  // The result came from there, so what it refers to may not be declared.
  bool is_inlinable = false;
  std::unique_ptr<ipo::Summary> summary;  // What the function's own would end as, less the body.
  std::once_flag summary_once;
  // Direct callees whose bodies an earlier build did not take. Most units have none.
  std::unique_ptr<std::unordered_set<Name>> declined;
};

struct Unit {
  explicit Unit(Name name) : name(name) {}

  const Name name;
  std::unique_ptr<Code> code;           // Null for data, and until it is translated.
  std::unique_ptr<ssa::Symbol> symbol;  // The result. Null if nothing defines it.
  Recollection recalled;
  bool is_given = false;        // The command line sets its value, so it is never cached.
  bool is_declared = false;     // All has been done that could declare it.
  const Unit* group = nullptr;  // One member of its recursive group, the same for all.
  bool prepared = false;        // Its group has been through the middle end. Changes only between phases.

  enum class Making : uint8_t { kNotStarted, kUnderWay, kDone };
  std::atomic<Making> making = Making::kNotStarted;  // Of a symbol that is generated or recalled.

  // The pipeline's lock guards these.
  bool requested = false;          // Its translation has been asked for.
  std::atomic<bool> live = false;  // It may be read without.
  Unit* first_user = nullptr;
};

}  // namespace goral::driver
