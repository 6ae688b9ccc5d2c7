package runtime

import (
	"internal/abi"
	"unsafe"
)

// stopsIn reports whether a signal may stop a goroutine at the start of a function that another has called.
//
//go:noinline
func stopsIn(callee, caller uintptr) bool {
	back := [2]uintptr{caller + 1}
	return getg().isInterruptibleAt(uintptr(unsafe.Pointer(&back)), callee, back[0])
}

// A copy that the runtime makes for itself must end on the thread where it began. morestack's goes to that thread's record.
func testInterruptions(program uintptr) {
	if !hasThreads {
		return
	}
	for _, callee := range [...]uintptr{abi.FuncPCABIInternal(memmove), abi.FuncPCABIInternal(memclrNoHeapPointers), abi.FuncPCABIInternal(memequal)} {
		if findFunc(callee).flags&funcAssembly != 0 {
			continue // On some machines, memmove's func value is not what compiled code calls.
		}
		expect(!stopsIn(callee, abi.FuncPCABIInternal(morestack)), "morestack stops in", callee)
		expect(!stopsIn(callee, abi.FuncPCABIInternal(chanrecv)), "chanrecv stops in", callee)
		expect(stopsIn(callee, abi.FuncPCABIInternal(growslice)), "growslice does not stop in", callee)
		expect(stopsIn(callee, abi.FuncPCABIInternal(clearInterruptibly)), "a long clear does not stop in", callee)
		expect(stopsIn(callee, abi.FuncPCABIInternal(copyInterruptibly)), "a long copy does not stop in", callee)
		expect(stopsIn(callee, abi.FuncPCABIInternal(mapassign_faststr)), "a map's assignment does not stop in", callee)
		expect(stopsIn(callee, program), "the program does not stop in", callee)
	}
}
