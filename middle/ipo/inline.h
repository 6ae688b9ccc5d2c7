// Decides which calls are worth inlining, and inlines them.
//
// Assumes: a function that looks at its own frame, recovers or defers is marked so by translation. Locations
//          name the inlined calls, so nothing else can tell.
#pragma once

#include "middle/ipo/guess.h"
#include "middle/ipo/summary.h"

namespace goral::ipo {

// The highest cost of a callee that is inlined in a loop, and where it calls a func value that the site
// knows.
inline constexpr int kLoopBudget = 90;
inline constexpr int kFuncArgumentBudget = 160;

// The decisions that cannot be read from the finished function.
struct InlineLog {
  // An indirect call that became direct.
  struct Direct {
    ssa::LocId loc;
    Name function;
    bool is_guess;
  };
  // A call of a function that other sites could inline.
  struct Refusal {
    ssa::LocId loc;
    Name display_name;
    int cost;
    int budget;
  };
  std::vector<Direct> direct;
  std::vector<Refusal> refusals;
};

struct InlineOptions {
  const Profile* profile = nullptr;
  std::span<const Guess> guesses;
  InlineLog* log = nullptr;
  std::vector<Name>* inlined = nullptr;  // Gets the symbol of each callee that is inlined.
};

// Whether the only way to the block is the unlikely one out of a branch not far before it.
bool IsUnlikely(const ssa::Func& func, ssa::BlockId block);

// Roughly the number of instructions.
int CostOf(const ssa::Func& func);

// Fills in the summary's cost, and its body if some caller might want it. Returns the highest cost at which
// one might, or 0 if the function is never inlined.
int OfferForInlining(const ssa::Func& func, Summary& summary, const Profile* profile = nullptr);

// Inlines calls, and then those that this makes static. Runs `simplify` after each change.
void InlineCalls(ssa::Func& func, SummaryLookup lookup, FunctionRef<void()> simplify,
                 const InlineOptions& options = {});

}  // namespace goral::ipo
