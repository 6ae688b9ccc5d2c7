// What DWARF says of one function, less the numbers that depend on the rest of the program.
#pragma once

#include "link/formats/dwarf_entries.h"
#include "middle/ssa/symbol.h"
#include "support/codec.h"

namespace goral::link::dwarf {

// Each entry is an Abbreviation and what follows here. Ranges are a section of (start, end)...
//
//   kInlinedFunction  its name; these come first
//   kFunction, kNoEntry
//   kScope            ranges
//   kInlinedCall      the function's name, the call's file and line, ranges
//   a variable        its name, type and line, and its location as in ssa::DebugVariable
void PackEntries(Encoder& out, const ssa::Symbol& symbol);

// Nothing if there is no row. Else whether the prologue ends at the first row; its file, line and pc; a
// section of runs of the line program, with a new file between each two; and the line and pc of the last row.
void PackLines(Encoder& out, const ssa::FrameInfo& frame);

// The numbers are those of the DWARF standard.
enum LineOp : uint8_t {
  kExtended = 0,
  kAdvancePc = 2,
  kAdvanceLine = 3,
  kSetFile = 4,
  kSetPrologueEnd = 10,
  kFirstSpecial = 13,
  kExtendedEndSequence = 1,
  kExtendedSetAddress = 2,
};
// A special opcode of the line table covers this many line steps, from the lowest on.
constexpr int kLowestLineStep = -4;
constexpr int kLineSteps = 10;

inline void PutRow(auto& out, int64_t line_step, uint64_t pc_step) {
  if (line_step < kLowestLineStep || line_step >= kLowestLineStep + kLineSteps) {
    out.push_back(kAdvanceLine);
    AppendSignedVarint(out, std::exchange(line_step, 0));
  }
  if (pc_step >= (256 - kFirstSpecial) / kLineSteps) {
    out.push_back(kAdvancePc);
    AppendVarint(out, std::exchange(pc_step, 0));
  }
  out.push_back(static_cast<char>(kFirstSpecial + line_step - kLowestLineStep + pc_step * kLineSteps));
}

}  // namespace goral::link::dwarf
