// The parts of the API that Goral does not provide: execution traces, heap dumps and cgo.

package runtime

import "unsafe"

// StartTrace always fails.
func StartTrace() error { return plainError("runtime: execution tracing is not supported") }

// StopTrace does nothing.
func StopTrace() {}

// ReadTrace reports the end of the data.
func ReadTrace() []byte { return nil }

func traceAdvance(bool)     {}
func traceClockNow() uint64 { return uint64(nanotime()) }

//go:linkname traceClockUnitsPerSecond runtime/trace.runtime_traceClockUnitsPerSecond
func traceClockUnitsPerSecond() uint64 { return 1e9 }

//go:linkname traceRead runtime/trace.runtime_readTrace
func traceRead() []byte { return nil }

//go:linkname traceTaskCreate runtime/trace.userTaskCreate
func traceTaskCreate(id, parentID uint64, kind string) {}

//go:linkname traceTaskEnd runtime/trace.userTaskEnd
func traceTaskEnd(id uint64) {}

//go:linkname traceRegion runtime/trace.userRegion
func traceRegion(id, mode uint64, kind string) {}

//go:linkname traceLog runtime/trace.userLog
func traceLog(id uint64, category, message string) {}

//go:linkname writeHeapDump runtime/debug.WriteHeapDump
func writeHeapDump(uintptr) { panic(plainError("runtime: heap dumps are not supported")) }

// CPUProfile panics, as it has since Go 1.9.
//
// Deprecated: Use runtime/pprof.
func CPUProfile() []byte { panic("CPUProfile no longer available") }

// NumCgoCall returns 0.
func NumCgoCall() int64 { return 0 }

// SetCgoTraceback does nothing.
func SetCgoTraceback(version int, traceback, context, symbolizer unsafe.Pointer) {}
