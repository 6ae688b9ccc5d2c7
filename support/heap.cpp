// Replaces operator new with free lists for each thread, in huge pages.
//
// A build makes millions of small, short-lived vectors and ends within seconds. A cold build of the server
// probe takes about a quarter more processor time with the C library's allocator, and a fifth more with
// mimalloc 2.0. Memory here is never given back to the system. A small block keeps its size class, and
// joins the list of the thread that frees it. The granules of a large one may serve any class again.
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <utility>

#include "support/align.h"

#ifndef GORAL_SYSTEM_HEAP

namespace {

constexpr size_t kHeapBytes = size_t{64} << 30;
constexpr size_t kHugePageBytes = size_t{2} << 20;
// The heap is handed to threads in multiples of this, each for blocks of one size.
constexpr size_t kGranuleBytes = size_t{16} << 10;
// From this size on, every class is a multiple of a granule.
constexpr size_t kLargeBlock = size_t{64} << 10;
constexpr size_t kLargestBlock = size_t{8} << 20;

// Sizes go in steps of 16 up to 128, and then in four steps for each doubling.
constexpr size_t ClassOf(size_t size) {
  size_t last = size == 0 ? 0 : size - 1;
  size_t shift = std::bit_width(last | 64) - 3;
  return (shift - 4) * 4 + (last >> shift);
}
constexpr size_t SizeOf(size_t size_class) {
  return size_class < 8 ? (size_class + 1) * 16 : (size_class % 4 + 5) << (size_class / 4 + 3);
}
static_assert(SizeOf(ClassOf(1)) == 16 && SizeOf(ClassOf(128)) == 128 && SizeOf(ClassOf(129)) == 160);
static_assert(SizeOf(ClassOf(kLargestBlock)) == kLargestBlock);

struct Block {
  Block* next;
};

thread_local Block* free_lists[ClassOf(kLargestBlock) + 1];
uint8_t class_of_granule[kHeapBytes / kGranuleBytes];

std::mutex granules_mutex;
size_t used_granules;
bool is_free[kHeapBytes / kGranuleBytes];  // Of the granules that have been used.
size_t first_free;                         // None before it is.
// Until the heap is reserved, and if a limit on address space prevents that, it is empty and malloc serves.
char* heap;
size_t heap_bytes;

[[noreturn]] void OutOfMemory() {
  std::fputs("goral: out of memory\n", stderr);
  std::_Exit(1);
}

// A copy of the process would pay a fault for every small page of its parent's that it reused.
void LeaveInheritedPages() {
  constexpr size_t kPerPage = kHugePageBytes / kGranuleBytes;
  std::fill_n(is_free, std::min(used_granules, std::size(is_free)), false);
  if (used_granules > kPerPage) used_granules = goral::AlignUp(used_granules + kPerPage / 4, kPerPage);
  std::ranges::fill(free_lists, nullptr);
}

[[gnu::constructor(101)]] void ReserveHeap() {
  std::set_new_handler(OutOfMemory);  // For the forms of new that are not replaced here.
  void* start = mmap(nullptr, kHeapBytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;
  heap = static_cast<char*>(start) + (-reinterpret_cast<uintptr_t>(start) & (kHugePageBytes - 1));
  heap_bytes = kHeapBytes;
  pthread_atfork(nullptr, nullptr, LeaveInheritedPages);
  // A command that compiles nothing stays within the first, ordinary pages.
  madvise(heap + kHugePageBytes, kHeapBytes - kHugePageBytes, MADV_HUGEPAGE);
}

void* AllocateWithMalloc(size_t size) {
  if (void* block = std::malloc(size)) return block;
  OutOfMemory();
}

// Returns the first of the lowest run that is long enough, which may lie past the heap's end.
size_t TakeGranules(size_t count) {
  std::lock_guard lock(granules_mutex);
  bool* end = is_free + std::min(used_granules, std::size(is_free));
  auto find = [&](bool* from, bool wanted) {
    void* found = std::memchr(from, wanted ? 1 : 0, end - from);
    return found != nullptr ? static_cast<bool*>(found) : end;
  };
  bool* start = find(is_free + first_free, true);
  first_free = start - is_free;
  for (bool* past = nullptr; start != end; start = find(past, true)) {
    past = find(start, false);
    if (std::cmp_less(past - start, count)) continue;
    std::fill_n(start, count, false);
    return start - is_free;
  }
  return std::exchange(used_granules, used_granules + count);
}

[[gnu::noinline]] void ReturnGranules(size_t first, size_t count) {
  std::lock_guard lock(granules_mutex);
  std::fill_n(is_free + first, count, true);
  first_free = std::min(first_free, first);
}

// Threads that fault on one huge page at once each clear a page, and all but one of those are dropped. So the
// thread that is first to come near a page has it made, while the others still have room.
void PreparePageAfter(size_t end) {
  static std::atomic<size_t> prepared;
  size_t page = (end + kHugePageBytes / 4) / kHugePageBytes * kHugePageBytes;
  if (size_t last = prepared;
      last < page && page < heap_bytes && prepared.compare_exchange_strong(last, page))
    madvise(heap + page, kGranuleBytes, MADV_POPULATE_WRITE);
}

[[gnu::noinline]] void* Refill(size_t size_class) {
  size_t size = SizeOf(size_class);
  size_t wanted = size > kGranuleBytes ? size : 4 * size;
  size_t bytes = (wanted + kGranuleBytes - 1) / kGranuleBytes * kGranuleBytes;
  size_t start = TakeGranules(bytes / kGranuleBytes) * kGranuleBytes;
  if (start + bytes > heap_bytes) return AllocateWithMalloc(size);
  PreparePageAfter(start + bytes);
  std::fill_n(class_of_granule + start / kGranuleBytes, bytes / kGranuleBytes, size_class);
  for (size_t index = bytes / size - 1; index > 0; --index) {
    free_lists[size_class] = new (heap + start + index * size) Block{free_lists[size_class]};
  }
  return heap + start;
}

}  // namespace

void* operator new(size_t size) {
  if (size > kLargestBlock) return AllocateWithMalloc(size);
  size_t size_class = ClassOf(size);
  Block* block = free_lists[size_class];
  if (!block) return Refill(size_class);
  __builtin_prefetch(free_lists[size_class] = block->next);
  return block;
}

void operator delete(void* block) noexcept {
  size_t offset = reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(heap);
  if (offset >= heap_bytes) return std::free(block);
  size_t size_class = class_of_granule[offset / kGranuleBytes];
  if (size_class >= ClassOf(kLargeBlock))
    return ReturnGranules(offset / kGranuleBytes, SizeOf(size_class) / kGranuleBytes);
  Block*& list = free_lists[size_class];
  list = new (block) Block{list};
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

// std::pmr asks for its buffers in this way.
[[gnu::noinline]] void* operator new(size_t size, std::align_val_t align) {
  if (align <= std::align_val_t{SizeOf(0)}) return operator new(size);
  if (void* block = std::aligned_alloc(static_cast<size_t>(align), size)) return block;
  OutOfMemory();
}

void operator delete(void* block, std::align_val_t /*align*/) noexcept { operator delete(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*align*/) noexcept {
  operator delete(block);
}

#endif
