// Address space on Linux. The heap and its tables lie at fixed addresses, far from the program and from what the
// kernel hands out, and within the 39 bits that the smallest 64-bit machines have.

package runtime

import "unsafe"

const (
	pageGroupsBase = 62 << 30
	spanTableBase  = 63 << 30
	heapBase       = 64 << 30
	maxHeap        = 176 << 30

	// A larger request is a panic, where a smaller one that cannot be met ends the program.
	maxAlloc = 1 << 48

	// A fault below this address is a nil dereference.
	nilPageSize = 4096
)

const (
	protReadWrite   = 3
	mapPrivateZeros = 0x22
	adviceDontNeed  = 4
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
