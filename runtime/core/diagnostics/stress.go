// The stress mode, which exposes pointers that a stack map, a layout or a barrier misses. With GORAL_STRESS=n, one
// allocation in n starts a collection, which checks the heap and moves all stacks. The calls that follow move the
// stack again, from their stack checks. Meanwhile a thread stops the running goroutines at random instructions.

//goral:compact

package runtime

import "internal/runtime/atomic"

var stress struct {
	period    uint32
	countdown int32   // Allocations until the next collection.
	calls     int32   // How many more may move their stack. Like work, it need not be exact.
	work      uintptr // The bytes collected with this period.

	seed                          int64
	forAllocations, forCollection stressRandom

	interruptions    uint32
	_                align64
	interruptionTime int64 // Of the latest.
}

// A stressRandom is a sequence of choices that follows from the seed.
type stressRandom uint64

func (r *stressRandom) below(n uint64) uint64 {
	*r += goldenRatio
	x := uint64(*r)
	x = (x ^ x>>32) * goldenRatio
	x = (x ^ x>>32) * goldenRatio
	return (x ^ x>>32) % n
}

func stressSetting(name string) int64 {
	text := getenv(name)
	n, ok := parseCount(text)
	if !ok && text != "" {
		fatal("malformed " + name + ": want a number")
	}
	return n
}

//go:nosplit
func stressing() bool { return stress.period != 0 }

// isTool is set in Goral's own tools. They run with the environment that is meant for the user's program.
var isTool string

func initStress() {
	if isTool != "" {
		return
	}
	period := stressSetting("GORAL_STRESS")
	if period == 0 {
		return
	}
	stress.seed = stressSetting("GORAL_STRESS_SEED")
	stress.forAllocations, stress.forCollection = stressRandom(3*stress.seed), stressRandom(3*stress.seed+1)
	initHeapCheck()
	stress.period = uint32(min(period, longestStressPeriod))
	if hasThreads {
		startThread(sendInterruptions, nil)
	}
}

const longestStressPeriod = 1 << 29

// stressAllocation is called for each allocation, since runs then hold one object.
func stressAllocation() {
	if atomic.Xaddint32(&stress.countdown, -1) > 0 {
		return
	}
	atomic.Storeint32(&stress.countdown, 1+int32(stress.forAllocations.below(2*uint64(stress.period)-1)))
	if gp := getg(); gp == gp.m.curg && gp.m.locks == 0 {
		takeStep(gc.cycles)
	}
	stress.calls = 8
	// So that a program with many allocations ends.
	const leastWork, workPerPeriod = 128 << 10, 256 << 20
	if stress.work += leastWork + gc.live + gc.stackBytes; stress.work > workPerPeriod {
		stress.period, stress.work = min(2*stress.period, longestStressPeriod), 0
	}
}

// sendInterruptions leaves the program about half of the time at first, and later nearly all.
func sendInterruptions(*m) {
	const leastGap, idleGap, interruptionsPerStep, mostSteps = 20e3, 2e6, 4000, 4
	random := stressRandom(3*stress.seed + 2)
	for idle := int64(0); ; idle = min(2*idle+leastGap, idleGap) {
		gap := (leastGap + atomic.Loadint64(&stress.interruptionTime)) << min(stress.interruptions/interruptionsPerStep, mostSteps)
		usleep(uint32((idle + int64(random.below(uint64(2*gap)))) / 1e3))
		for _, pp := range activeProcessors() {
			status := atomic.Load(&pp.status)
			if status != pIdle {
				idle = -leastGap / 2
			}
			if mp := pp.m; mp != nil && status == pRunning && atomic.Load(&sched.stopping) == 0 {
				mp.stressed = true
				interruptThread(mp)
			}
		}
	}
}

// stressInterruption is called when a signal has stopped the thread's goroutine for no other reason. It reports
// whether the goroutine may go on at once. It seldom collects without cause, since that leaves nothing young.
func stressInterruption() bool {
	if !stressing() || !tryStopTheWorld() {
		return false
	}
	start := nanotime()
	stress.interruptions++
	if gc.phase != phaseIdle || !gc.minor {
		startTheWorld()
		advanceCollection(gc.cycles)
	} else if checkCards() || stress.interruptions%8 == 0 {
		beginCollection(forever)
		pause()
	} else {
		startTheWorld()
	}
	getg().m.curg.prepareStack()
	// The thread may have lost its processor meanwhile, so one long time counts for little.
	atomic.Storeint64(&stress.interruptionTime, min(nanotime()-start, 2*stress.interruptionTime+10e3))
	return true
}

// stressExit checks what the program has done since the last collection.
func stressExit() {
	if !stressing() {
		return
	}
	stopWhenIdle()
	if hasThreads && gc.minor {
		checkCards()
	}
	onSystemStack(func() { checkHeap(checkAnyTime) })
	startTheWorld()
}

// moveAllStacks needs a stopped world.
func moveAllStacks() {
	for _, gp := range goroutines.all {
		if gp.canMove() {
			moveStack(gp, gp.stack.size())
		}
	}
}

// stopCallsBelow makes stack checks fail from an address down, while stress.calls lasts.
//
//go:nosplit
func (gp *g) stopCallsBelow(addr uintptr) {
	if hasThreads && stress.calls > 0 && gp == gp.m.curg {
		gp.guard = max(gp.guard, addr)
	}
}

// stressCall returns only if the check failed for another reason than stopCallsBelow.
func stressCall(gp *g) {
	guard := atomic.Loaduintptr(&gp.guard)
	if guard == preemptGuard || guard <= gp.stack.lo+stackGuard {
		return
	}
	const step = 64
	depth := gp.stack.hi - min(guard, gp.sp) + step
	moveStack(gp, gp.stack.size())
	stress.calls--
	gp.guard = gp.stack.lo + stackGuard
	gp.stopCallsBelow(gp.stack.hi - depth)
	setg(gp)
	resume(gp.sp, gp.pc)
}

// poisonWord is neither an address nor a likely length.
const poisonWord = ^uintptr(0) / 0xff * 0xdb

// isPoison looks only at the bits that a pointer keeps.
func isPoison(word uintptr) bool { return (word^poisonWord)%maxAlloc == 0 }

func poison(addr, size uintptr) {
	for end := addr + size; addr < end; addr += wordSize {
		*wordAt(addr) = poisonWord
	}
}
