// One function on its way through the middle end.
#pragma once

#include <functional>
#include <memory>

#include "middle/ipo/escape.h"
#include "middle/ipo/inline.h"

namespace goral::path {

struct Settings {
  bool optimize = true;
  bool inline_calls = true;
  bool verify = false;  // After each pass.
  const ipo::Profile* profile = nullptr;
  std::function<void(std::string_view pass, const ssa::Func&)> dump;  // Likewise.
  bool checks_races = false;
  bool logs_entry = false;    // For the race detector's reports.
  bool counts_edges = false;  // For a fuzzer.
};

struct Function {
  Settings settings;
  std::unique_ptr<ssa::Func> func;
  std::string packed;               // Most of `func`, while it is put aside.
  std::vector<ipo::Guess> guesses;  // What the profile has seen at its indirect calls.

  // The passes over its group fill in the rest.
  ipo::Summary summary;
  ipo::Escapes escapes;                        // Their leaks are in the summary.
  std::vector<Name> inlined;                   // The functions whose bodies it took.
  std::vector<Name> leaves;                    // The leaves that it calls, by ascending id.
  int inline_budget = 0;                       // What OfferForInlining returned.
  std::unique_ptr<ipo::InlineLog> inline_log;  // Only if it is there beforehand.
};

// What a pass works on: functions that call one another, or just one.
struct Group {
  using Lookup = FunctionRef<const ipo::Summary*(const Function& caller, Name callee)>;

  std::span<Function*> members;
  // Null if nothing is known of the callee. For a member, both give its own summary. For another, the first
  // gives the body too, if the caller may inline it.
  const Lookup* offer_of = nullptr;
  const Lookup* summary_of = nullptr;
  std::span<const Name> leaf_helpers;  // As FindLeaves takes them.
};

}  // namespace goral::path
