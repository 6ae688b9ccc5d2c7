// What the function table needs of one function:
//
//   its flags, recover pc, first line and first file
//   a section of PositionSteps
//   as bytes: its list of arguments or nothing, its pc table of lines, its frame maps, its lost arguments
#pragma once

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/codec.h"

namespace goral::link {

// Inlined calls are numbered from 1 as they come, and 0 is none.
enum class PositionStep : uint8_t {
  kFile,       // pc, file
  kInnermost,  // pc, call
  kCall,       // function, start line << 1 | wrapper, and of the call: file, line, the call that it lies in
};

void PackRecord(Encoder& out, const ssa::Symbol& symbol, const ssa::Target& target);

}  // namespace goral::link
