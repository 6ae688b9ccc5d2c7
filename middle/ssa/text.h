// The text form of the SSA, for dumps and tests.
//
//   func name (i64:i0 ptr:closure) (i64:i0)     parts: TYPE:iN, fN, sOFFSET, closure, or LAYOUT:bOFFSET
//   sig 0 (ptr:i0) () panics                    also `borrows`, `platform`, `syscall` and `stack=N`
//   slot 0 layout:16.8.1 pinned                 also `param=N` and `result=N`
//   b0:
//     m = InitMem <mem>
//     x = Arg <i64> [0]
//     c = Less64 <i8> x x
//     If c -> b1 b2 likely
//   b1 <- b0 b1:                                the predecessors give the order of phi arguments
//     ...
//
// A symbol, slot number or layout stands in braces after aux. Notes, such as `+address`, precede the
// arguments. `//` starts a comment.
#pragma once

#include <memory>
#include <string>

#include "middle/ssa/func.h"

namespace goral::ssa {

// With `renumber`, values and blocks are numbered in order of appearance, so tests need not know their ids.
std::string ToText(const Func& func, bool renumber = false);
std::string ToText(const Func& func, ValueId value);

// On bad text, returns null and sets `error`.
std::unique_ptr<Func> ParseFunc(const Target& target, std::string_view text, std::string& error);

// The names of the notes, by the number of their bit.
inline constexpr std::string_view kNoteNames[] = {"+address",  "+anywhere", "+declared", "+pointer",
                                                  "+variable", "+carded",   "+length"};

// The names of the generic block kinds.
inline constexpr std::string_view kBlockKindNames[] = {"Plain", "If",      "Switch", "Return",
                                                       "Exit",  "Recover", "Resume", "CallOn"};

}  // namespace goral::ssa
