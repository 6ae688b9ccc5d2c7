// Compiles what is live, and nothing more than it takes to do so.
//
// The work comes in waves. A wave translates the functions that have become live with all that they call,
// prepares those callees first, and then generates code and follows its references. What that reaches among
// functions not yet prepared waits for the next wave.
//
// The code of a leaf is made when its first caller asks which registers it changes.
//
// A symbol from the cache takes no step at all, and a callee whose summary is there is not translated.
#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "driver/cache/record_cache.h"
#include "driver/compile/specializer.h"
#include "driver/compile/unit.h"
#include "frontend/ssagen/context.h"
#include "support/name_table.h"

namespace goral::driver {

class Pipeline {
 public:
  Pipeline(ssagen::Context& context, const CompileOptions& options, ThreadPool& pool, RecordCache& cache,
           std::unordered_set<Name> opaque);

  // Makes the roots live, and all that they reach through symbols that `follows` accepts.
  void Reach(std::span<const Name> roots, std::function<bool(Name)> follows);
  // In no particular order.
  const std::vector<Unit*>& live() const { return live_; }
  bool IsLive(Name name);

 private:
  Unit& UnitOf(Name name);
  void Request(std::span<Unit* const> units);
  void Translate(Unit& unit);
  void Make(Unit& unit);
  ssa::Footprint FootprintOf(const Unit& caller, Name callee);
  void RequestLeafHelpers();
  void Complete(Unit& unit);
  void MarkLive(Name name, Unit* user, std::vector<Unit*>& found);
  void Follow(Unit& unit, std::vector<Unit*>& found);
  void CompleteAll(std::vector<Unit*> units);
  bool NeedsUserToDeclare(const Unit& unit);
  bool DeclareThroughUser(Unit& unit);

  ssagen::Context& context_;
  const CompileOptions& options_;
  ThreadPool& pool_;
  RecordCache& cache_;
  const std::unordered_set<Name> opaque_;
  Specializer specializer_{context_, options_, opaque_};
  std::function<bool(Name)> follows_;
  NameTable<Unit> units_;
  std::vector<Name> leaf_helpers_;

  std::mutex mutex_;
  std::vector<Unit*> live_;
  std::vector<Unit*> waiting_;     // Live functions for the next wave.
  std::vector<Unit*> translated_;  // In this wave.
  std::vector<Unit*> undeclared_;  // Live, but known only from cached symbols.
  std::unordered_set<Name> live_keys_;
  // Symbols and their users, by a key that is not live yet.
  std::unordered_map<Name, std::vector<std::pair<Name, Unit*>>> conditional_;
};

}  // namespace goral::driver
