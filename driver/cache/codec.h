// The bytes in which the cache holds symbols and summaries.
#pragma once

#include "middle/ipo/summary.h"
#include "middle/ssa/symbol.h"
#include "support/codec.h"

namespace goral::driver {

// Its frame must be packed.
void Encode(Encoder& out, const ssa::Symbol& symbol);
void Decode(Decoder& in, ssa::Symbol& symbol);
// Without the body.
void Encode(Encoder& out, const ipo::Summary& summary);
void Decode(Decoder& in, ipo::Summary& summary);

}  // namespace goral::driver
