// Encodes what the runtime needs to unwind a function's frames and to find the pointers in them.
#pragma once

#include <string>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/varint.h"

namespace goral::link {

void AppendFrameMaps(std::string& out, const ssa::Target& target, const ssa::FrameInfo& frame);
std::string ListArguments(const ssa::FrameInfo& frame);
void AppendLostArguments(std::string& out, const ssa::FrameInfo& frame);
// As a word set.
void AppendPointersOf(std::string& out, const ssa::Layout& layout);

}  // namespace goral::link
