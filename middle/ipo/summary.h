// What the callers of a function need to know of it.
#pragma once

#include <vector>

#include "middle/ssa/addresses.h"
#include "support/function_ref.h"

namespace goral::ipo {

// The value of a parameter, followed through so many pointers, may end up somewhere.
struct Leak {
  static constexpr int32_t kHeap = -1;
  // Nothing keeps it, but a number stands for it while the stack may move. Escapes::held says what follows.
  static constexpr int32_t kUnmoved = -2;
  static constexpr int32_t kWholeParam = -1;

  uint32_t param;   // An index into Signature::params.
  int32_t capture;  // For the closure: the offset of the captured word that is meant, or kWholeParam.
  int32_t sink;     // An index into Signature::results, kHeap or kUnmoved.
  int32_t derefs;
  bool operator==(const Leak&) const = default;
};

struct Summary {
  ssa::Signature signature;
  std::vector<Leak> leaks;
  const ssa::Func* body = nullptr;  // If it may be inlined.
  std::string_view packed;          // What the body lacks, if it is packed.
  int cost = 0;
  bool takes_func = false;  // It calls one of its parameters.
  bool constructs = false;  // It returns what it allocates, which in a caller may not escape.
  bool calls_in_loop = false;
  bool may_return_new = false;  // It allocates anything, and returns a pointer.
  bool finds_thread = false;    // It is the runtime's, and reads the goroutine register.
  bool stands_alone = false;    // It is small, too. See likely_methods.h.
  uint8_t leaf_height = 0;      // See leaves.h.

  // Whether the call passes what the function takes. It may pass a closure that the function ignores.
  bool Matches(const ssa::Signature& call) const;
};

// Null if nothing is known.
using SummaryLookup = FunctionRef<const Summary*(Name function)>;

// The functions whose summaries may matter: those that it calls, or makes func values of.
// kIndirect leaves out those that it only calls directly.
enum class Callees : uint8_t { kAll, kIndirect };
std::vector<Name> FindCallees(const ssa::Func& func, Callees which = Callees::kAll);

// For searching only, since ids differ from one build to the next.
inline bool ByIdOfName(Name a, Name b) { return a.id() < b.id(); }
void SortUniquely(std::vector<Name>& names);

// The function whose address a value is, or that is behind a func value without captures; else empty.
Name FunctionOfFuncValue(const ssa::Value& value);

// Whether the value is the address that an Alloc with any of these flags gave.
bool IsAllocated(const ssa::Func& func, ssa::ValueId address, int flags);

}  // namespace goral::ipo
