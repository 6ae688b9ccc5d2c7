// Rounding of sizes and offsets.
#pragma once

#include <type_traits>

namespace goral {

template <typename Size>
constexpr Size AlignUp(Size size, std::type_identity_t<Size> align) {
  return (size + align - 1) / align * align;
}

}  // namespace goral
