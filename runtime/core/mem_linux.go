// Address space on Linux. The heap and its tables lie at fixed addresses, far from the program and from what the
// kernel hands out, and within the 39 bits that the smallest 64-bit machines have.

package runtime

import "unsafe"

const (
	heapBase = 64 << 30
	maxHeap  = 176 << 30

	// A larger request is a panic, where a smaller one that cannot be met ends the program.
	maxAlloc = 1 << 48

	// A fault below this address is a nil dereference.
	nilPageSize = 4096

	canReleaseMemory = true

	cardCount = 1 << 24 // The compiler knows it too.
)

func pageGroupsBase() uintptr { return 62 << 30 }
func spanTableBase() uintptr  { return 63 << 30 }

const (
	protReadWrite   = 3
	mapPrivateZeros = 0x22
	adviceDontNeed  = 4
	adviceHugePages = 14
	largestPageSize = 64 << 10
)

func mmap(addr, size uintptr) int {
	return syscall6(sysMmap, addr, size, protReadWrite, mapPrivateZeros, ^uintptr(0), 0)
}

func mapAnywhere(size uintptr) uintptr {
	addr := mmap(0, size)
	if failed(addr) {
		fatal("out of memory")
	}
	return uintptr(addr)
}

func unmap(addr, size uintptr) {
	if size != 0 {
		syscall3(sysMunmap, addr, size, 0)
	}
}

// mapHeap extends the heap and its tables. Beyond its start it asks for huge pages, which save most page faults
// and misses of the address cache; a small program never touches one.
func mapHeap(from, to uintptr) bool {
	const heapPerSpanByte, heapPerGroupByte = pageSize / wordSize, 64 * pageSize / unsafe.Sizeof(pageGroup{})
	const smallPagesBelow = 2 << 20
	if !mapRange(heapBase, from, to) || !mapRange(spanTableBase(), from/heapPerSpanByte, to/heapPerSpanByte) ||
		!mapRange(pageGroupsBase(), from/heapPerGroupByte, to/heapPerGroupByte) {
		return false
	}
	from = max(from, smallPagesBelow)
	syscall3(sysMadvise, heapBase+from, to-from, adviceHugePages)
	return true
}

// mapRange extends the mapping at base from one length to another.
func mapRange(base, from, to uintptr) bool {
	from, to = alignUp(from, largestPageSize), alignUp(to, largestPageSize)
	return from == to || uintptr(mmap(base+from, to-from)) == base+from
}

// releaseRange lets the system take pages back. They read as zeros afterwards.
func releaseRange(addr, size uintptr) {
	if size != 0 && failed(syscall3(sysMadvise, addr, size, adviceDontNeed)) {
		memclrNoHeapPointers(unsafe.Pointer(addr), size)
	}
}

// withoutGrowing runs fn, whose calls go only a few frames deep, with no chance that the stack must grow.
func withoutGrowing(fn func()) { onSystemStack(fn) }

// The loops of memmove and memclrNoHeapPointers are the fastest way here.
const bulkThreshold = 0

func bulkCopy(to, from unsafe.Pointer, n uintptr) {}
func bulkClear(p unsafe.Pointer, n uintptr)       {}
