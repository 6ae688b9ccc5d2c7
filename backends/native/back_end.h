// The back end for every register machine.
#pragma once

#include "backends/common/back_end.h"

namespace goral::backend::native {

extern const BackEnd kBackEnd;

}  // namespace goral::backend::native
