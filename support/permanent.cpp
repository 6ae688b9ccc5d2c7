#include "support/permanent.h"

#include <new>

namespace goral {

void* AllocatePermanent(size_t size) {
  constexpr size_t kChunkBytes = size_t{256} << 10;
  thread_local char* next = nullptr;
  thread_local size_t left = 0;
  size = (size + alignof(void*) - 1) & ~(alignof(void*) - 1);
  if (size > left) {
    if (size > kChunkBytes / 8) return operator new(size);
    next = static_cast<char*>(operator new(kChunkBytes));
    left = kChunkBytes;
  }
  left -= size;
  return std::exchange(next, next + size);
}

}  // namespace goral
