// What Linux hands to a new process: arguments, environment and the auxiliary vector.

package runtime

import (
	"math/bits"
	"unsafe"
)

var (
	initialSP      uintptr // Points to the argument count.
	auxv           []uintptr
	systemPageSize uintptr
)

//goral:topframe
func entry() {
	setg(&m0.g0)
	initialSP = entrySP(callerSP())
	top := initialSP&^15 - 256
	m0.g0.stack, m0.g0.guard = stack{top - systemStackSize, top}, top-systemStackSize
	bootstrap()
}

func initPlatform() {
	var at uintptr
	commandLine, at = readStrings(initialSP + wordSize)
	environment, at = readStrings(at)
	const tagPageSize, tagRandom, tagVDSO = 6, 25, 33
	start := at
	for ; *wordAt(at) != 0; at += 2 * wordSize {
		switch value := *wordAt(at + wordSize); *wordAt(at) {
		case tagPageSize:
			systemPageSize = value
		case tagRandom:
			m0.random = load64(unsafe.Pointer(value), 0) ^ load64(unsafe.Pointer(value), 8)
		case tagVDSO:
			findVDSOClock(value)
		}
	}
	auxv = unsafe.Slice(wordAt(start), (at-start)/wordSize)

	var cpus [maxProcessors / 64 * 8]uint64
	syscall3(sysSchedGetaffinity, 0, unsafe.Sizeof(cpus), uintptr(unsafe.Pointer(&cpus)))
	for i := range cpus {
		numCPU += int32(bits.OnesCount64(cpus[i]))
	}
	numCPU = max(numCPU, 1)
	defaultMaxProcs = limitedProcessors(numCPU)

	m0.os.id = uint32(syscall3(sysGettid, 0, 0, 0))
	installSignalStack(&m0, takeSignalStack())
	initSignals()
}

// readStrings reads an array of C strings that ends with nil, and returns the address after it.
func readStrings(at uintptr) ([]string, uintptr) {
	count := uintptr(0)
	for *wordAt(at + count*wordSize) != 0 {
		count++
	}
	list := make([]string, count)
	for i := range list {
		list[i] = cString(*wordAt(at))
		at += wordSize
	}
	return list, at + wordSize
}

func cString(addr uintptr) string {
	size := uintptr(0)
	for *(*byte)(unsafe.Pointer(addr + size)) != 0 {
		size++
	}
	return stringAt(unsafe.Pointer(addr), int(size))
}

func getAuxv() []uintptr { return auxv }

// leaveIfLibrary has nothing to do, since every program for Linux is a command.
func leaveIfLibrary() {}
