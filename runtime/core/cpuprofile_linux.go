// The CPU profile: a timer's signal records the stack that it interrupts.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A sampleLog is what runtime/pprof reads: records of a length, a time, a count and PCs, and a tag for each.
type sampleLog struct {
	words []uint64
	tags  []unsafe.Pointer
}

var cpuProfile struct {
	busy      uint32 // A signal that finds it set is dropped.
	on        bool
	filling   sampleLog
	beingRead sampleLog
}

func lockCPUProfile() *m {
	mp := acquirem()
	for !atomic.Cas(&cpuProfile.busy, 0, 1) {
		osyield()
	}
	return mp
}

func unlockCPUProfile(mp *m) {
	atomic.Store(&cpuProfile.busy, 0)
	releasem(mp)
}

// SetCPUProfileRate starts taking hz samples for each second of processor time, or with 0 stops.
func SetCPUProfileRate(hz int) {
	const logWords, profileTimer = 128 << 10, 2
	hz = min(max(hz, 0), 1e6)
	mp := lockCPUProfile()
	if hz > 0 && (cpuProfile.on || cpuProfile.filling.words != nil) {
		print("runtime: cannot set cpu profile rate until previous profile has finished.\n")
		unlockCPUProfile(mp)
		return
	}
	var timer [2]struct{ seconds, micros int } // The period, and the time to the first signal.
	if cpuProfile.on = hz > 0; hz > 0 {
		for _, log := range [...]*sampleLog{&cpuProfile.filling, &cpuProfile.beingRead} {
			*log = sampleLog{make([]uint64, 0, logWords), make([]unsafe.Pointer, 0, logWords/8)}
		}
		cpuProfile.filling.add(uint64(hz), nil, nil)
		timer[0].seconds, timer[0].micros = 1e6/hz/1e6, 1e6/hz%1e6
		timer[1] = timer[0]
		signals.profile = sampleCPU
	}
	rawSyscall(sysSetitimer, profileTimer, uintptr(unsafe.Pointer(&timer)), 0, 0, 0, 0)
	unlockCPUProfile(mp)
}

// add never allocates: a full log drops the record.
func (log *sampleLog) add(count uint64, pcs []uintptr, tag unsafe.Pointer) {
	size := 3 + len(pcs)
	if len(log.words)+size > cap(log.words) || len(log.tags) == cap(log.tags) {
		return
	}
	log.words = append(log.words, uint64(size), 0, count)
	for _, pc := range pcs {
		log.words = append(log.words, uint64(pc))
	}
	log.tags = append(log.tags, tag)
}

func sampleCPU(mp *m, context *signalContext) {
	if !atomic.Cas(&cpuProfile.busy, 0, 1) {
		return
	}
	var pcs [profileDepth]uintptr
	var w frameWalker
	var tag unsafe.Pointer
	pc, sp := *context.register(signalPC), *context.register(signalSP)
	if gp := mp.curg; gp != nil && gp.stack.contains(sp) {
		w.startInterrupted(gp, sp, pc, context.link())
	} else if mp.os.clockSP != 0 {
		w.start(mp.curg, mp.os.clockSP, mp.os.clockPC, nil)
	} else if mp.g0.stack.contains(sp) {
		w.startInterrupted(&mp.g0, sp, pc, context.link())
	}
	if gp := mp.curg; gp != nil {
		tag = gp.labels
	}
	count := w.collect(0, pcs[:])
	if count == 0 {
		pcs[0], count = abi.FuncPCABIInternal(outsideGoCode)+1, 1
	}
	if cpuProfile.on {
		cpuProfile.filling.add(1, pcs[:count], tag)
	}
	atomic.Store(&cpuProfile.busy, 0)
}

// outsideGoCode stands in a profile for the vDSO.
func outsideGoCode() { throw("not to be called") }

// readProfile waits for samples to gather. Its result is valid until the next call.
//
//go:linkname readProfile runtime/pprof.readProfile
func readProfile() (words []uint64, tags []unsafe.Pointer, finished bool) {
	if cpuProfile.on {
		timeSleep(20e6)
	}
	mp := lockCPUProfile()
	log, spare := cpuProfile.filling, cpuProfile.beingRead
	clear(spare.tags)
	cpuProfile.filling, cpuProfile.beingRead = sampleLog{spare.words[:0], spare.tags[:0]}, log
	if finished = !cpuProfile.on; finished {
		cpuProfile.filling, cpuProfile.beingRead = sampleLog{}, sampleLog{}
	}
	unlockCPUProfile(mp)
	return log.words, log.tags, finished
}
