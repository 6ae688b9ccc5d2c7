// The start of a process on Linux.

//goral:compact

package runtime

import (
	"internal/abi"
	"internal/byteorder"
	"unsafe"
)

//goral:topframe
func entry() {
	anchorAddresses()
	setg(&m0.g0)
	initialSP = entrySP(callerSP())
	startWithoutLoader()
}

// QEMU computes floats in software, three times slower, until a rounded result has raised the flag for that.
// New threads inherit the flag.
var rounded float32 = 1

func initPlatform() {
	var at uintptr
	commandLine, at = readStrings(initialSP + wordSize)
	environment, at = readStrings(at)
	const tagPageSize, tagSecure, tagRandom, tagVDSO = 6, 23, 25, 33
	start := at
	for ; *wordAt(at) != 0; at += 2 * wordSize {
		switch value := *wordAt(at + wordSize); *wordAt(at) {
		case tagPageSize:
			systemPageSize = value
		case tagSecure:
			secureMode = value != 0
		case tagRandom:
			seedFrom(unsafe.Slice((*byte)(unsafe.Pointer(value)), 16))
		case tagVDSO:
			findVDSOClock(value)
		}
	}
	auxv = unsafe.Slice(wordAt(start), (at-start)/wordSize)

	if !isLibrary() {
		openStandardFiles()
		rounded /= 3
	}
	if secureMode {
		forbidTracebacks()
	}
	numCPU = countProcessors()
	limitApplies = debugSetting("containermaxprocs") != "0"

	m0.os.id = uint32(syscall3(sysGettid, 0, 0, 0))
	m0.prepareSlot()
	installSignalStack(&m0, takeSignalStack())
	if withC.initSignals != nil {
		withC.initSignals()
	} else {
		signals.handler = abi.FuncPCABIInternal(handleSignal)
		initSignals(0)
	}
}

// seedFrom overwrites the kernel's random bytes, from which all of the generator's numbers would follow.
func seedFrom(secret []byte) {
	m0.random.seed([4]uint64{byteorder.LEUint64(secret), byteorder.LEUint64(secret[8:])})
	byteorder.LEPutUint64(secret, rand())
	byteorder.LEPutUint64(secret[8:], rand())
}

func leaveIfLibrary() {
	if withC.ready != nil {
		withC.ready()
	}
}
