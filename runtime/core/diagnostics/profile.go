// Profiles of goroutines, and those that are always empty: blocking, mutexes and thread creation.

package runtime

import (
	"internal/profilerecord"
	"internal/runtime/atomic"
	"unsafe"
)

const profileDepth = 128

// A StackRecord holds one stack, up to the first 0.
type StackRecord struct {
	Stack0 [32]uintptr
}

// Stack returns the record's PCs.
func (r *StackRecord) Stack() []uintptr { return untilZero(r.Stack0[:]) }

func untilZero(pcs []uintptr) []uintptr {
	count := 0
	for count < len(pcs) && pcs[count] != 0 {
		count++
	}
	return pcs[:count]
}

// GoroutineProfile returns the number of goroutines and, if p has room, their stacks.
func GoroutineProfile(p []StackRecord) (n int, ok bool) {
	records := make([]profilerecord.StackRecord, len(p))
	if n, ok = pprof_goroutineProfileWithLabels(records, nil); ok {
		for i := range n {
			p[i] = StackRecord{}
			copy(p[i].Stack0[:], records[i].Stack)
		}
	}
	return n, ok
}

func pprof_goroutineProfileWithLabels(p []profilerecord.StackRecord, labels []unsafe.Pointer) (n int, ok bool) {
	if n = NumGoroutine(); n > len(p) {
		return n, false
	}
	stopTheWorld()
	n = 0
	for index, gp := range goroutines.all {
		// With many goroutines, short pauses matter more than one instant's picture.
		if index%2048 == 2047 {
			startTheWorld()
			if getg().bubble == nil {
				timeSleep(100e3)
			}
			stopTheWorld()
		}
		if gp.status == statusDead || gp.isHidden() {
			continue
		}
		if n < len(p) {
			p[n].Stack = stackOf(gp)
		}
		if n < len(labels) {
			labels[n] = gp.labels
		}
		n++
	}
	startTheWorld()
	return n, n <= len(p)
}

// stackOf needs a stopped world.
func stackOf(gp *g) []uintptr {
	var pcs [profileDepth]uintptr
	var w frameWalker
	var count int
	if gp == getg() {
		count = callers(2, pcs[:])
	} else if start := gp.start; start != nil {
		pcs[0], pcs[1] = uintptr(codeOf(unsafe.Pointer(&start)))+1, gp.pc+1
		count = 2
	} else {
		w.startStopped(gp, nil)
		count = w.collect(0, pcs[:])
	}
	return append([]uintptr(nil), pcs[:count]...)
}

// A BlockProfileRecord describes the waits of one stack.
type BlockProfileRecord struct {
	Count  int64
	Cycles int64
	StackRecord
}

var mutexProfileFraction int64

// SetBlockProfileRate has no effect: waits are not recorded.
func SetBlockProfileRate(rate int) {}

// SetMutexProfileFraction returns the previous setting. Contention is not recorded.
func SetMutexProfileFraction(rate int) int {
	if rate < 0 {
		return int(atomic.Loadint64(&mutexProfileFraction))
	}
	return int(atomic.Xchgint64(&mutexProfileFraction, int64(rate)))
}

// BlockProfile reports no records.
func BlockProfile(p []BlockProfileRecord) (n int, ok bool) { return 0, true }

// MutexProfile reports no records.
func MutexProfile(p []BlockProfileRecord) (n int, ok bool) { return 0, true }

// ThreadCreateProfile returns the number of threads, whose stacks of creation are not recorded.
func ThreadCreateProfile(p []StackRecord) (n int, ok bool) {
	if n = int(threads.count); n <= len(p) {
		clear(p[:n])
	}
	return n, n <= len(p)
}

func pprof_threadCreateInternal(p []profilerecord.StackRecord) (n int, ok bool) {
	n = int(threads.count)
	return n, n <= len(p)
}

func pprof_blockProfileInternal([]profilerecord.BlockProfileRecord) (n int, ok bool) { return 0, true }
func pprof_mutexProfileInternal([]profilerecord.BlockProfileRecord) (n int, ok bool) { return 0, true }

func pprof_goroutineLeakProfileWithLabels([]profilerecord.StackRecord, []unsafe.Pointer) (n int, ok bool) {
	return 0, true
}

func pprof_fpunwindExpand(to, from []uintptr) int { return copy(to, from) }
func pprof_makeProfStack() []uintptr              { return make([]uintptr, profileDepth) }

//go:linkname goroutineLeakCount runtime/pprof.runtime_goroutineleakcount
func goroutineLeakCount() int { return 0 }

//go:linkname goroutineLeakGC runtime/pprof.runtime_goroutineLeakGC
func goroutineLeakGC() { GC() }

//go:linkname cyclesPerSecond runtime/pprof.runtime_cyclesPerSecond
func cyclesPerSecond() int64 { return 1e9 }

//go:linkname frameStartLine runtime/pprof.runtime_FrameStartLine
func frameStartLine(f *Frame) int { return f.startLine }

//go:linkname frameSymbolName runtime/pprof.runtime_FrameSymbolName
func frameSymbolName(f *Frame) string { return f.Function }

// expandFinalInlineFrame completes a stack that was cut off inside inlined calls.
//
//go:linkname expandFinalInlineFrame runtime/pprof.runtime_expandFinalInlineFrame
func expandFinalInlineFrame(pcs []uintptr) []uintptr {
	if len(pcs) == 0 {
		return pcs
	}
	pcs = pcs[:len(pcs):len(pcs)]
	for _, _, call := sourceAt(pcs[len(pcs)-1] - 1); call.pc != 0; {
		pc := call.pc
		var caller sourceFunc
		if _, caller, call = sourceAt(pc - 1); !caller.wrapper {
			pcs = append(pcs, pc)
		}
	}
	return pcs
}

//go:linkname setProfileLabels runtime/pprof.runtime_setProfLabel
func setProfileLabels(labels unsafe.Pointer) { getg().labels = labels }

//go:linkname profileLabels runtime/pprof.runtime_getProfLabel
func profileLabels() unsafe.Pointer { return getg().labels }
