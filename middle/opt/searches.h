// Lets a loop that looks for an element skip 16 bytes at a time.
#pragma once

#include "middle/opt/counted_loop.h"

namespace goral::opt {

// It suits a loop that changes nothing but its counter, and leaves at an integer of up to four bytes that
// equals a value, differs from that of another array, or is a byte outside the printable ones. Loops that go
// on only while a rare condition holds are mostly short, and stay as they are. Returns whether it did suit.
//
// Assumes: memory is readable in whole pages of at least 4 KiB. It reads none that the original would not,
//          since package unsafe lets a slice be longer than its memory.
bool VectorizeSearch(ssa::Func& func, const CountedLoop& loop, const Aliases& aliases);

}  // namespace goral::opt
