// Finds the targets of indirect calls.
//
// Assumes: nothing changes a closure, a func value's word or an itab once it is made. An interface's box may
//          change, through package unsafe.
#pragma once

#include "middle/ssa/func.h"

namespace goral::ipo {

// Forwards what was stored in closures to the loads from them, and makes a static call of each
// indirect one whose code is then known. Returns those calls. It leaves copies.
std::vector<ssa::ValueId> Devirtualize(ssa::Func& func);

// The itabs whose methods are worth knowing: those that the function calls through, or returns if it is
// small.
std::vector<Name> FindUsefulItabs(const ssa::Func& func);

}  // namespace goral::ipo
