// A collection from start to end.
//
// It advances in short steps, which goroutines take as they allocate. Marking goes in rounds, beside the program, and
// each round starts with a pause. It ends in the first pause that has the time for its whole round. docs/runtime.md
// has the invariants.
//
// A minor collection starts with the last one's marks still set, and so traces only what is new.

//goral:compact

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A major collection goes through these in order, and a minor one starts with marking.
const (
	phaseIdle = iota
	phaseClearing
	phaseCleared
	phaseMarking
	phaseFinding // The dead objects that have finalizers,
	phaseKeeping // and what they point to.
	phaseJudging // The specials.
	phaseSweeping
	phaseShrinking
	phaseReleasing
)

const (
	pauseBudget = 250e3 // For a pause, and for a goroutine's share of the work outside one.
	// Waking helpers costs more than it saves if less than this was live the last time.
	parallelThreshold = 1 << 20
	maxHelpers        = 31

	// Without threads, compiled code sets no cards. The race detector's tables need a stopped world.
	takesOnePause = !hasThreads || raceEnabled
)

var gc struct {
	phase      uint32
	round      uint32 // It is odd, and changes with each pause.
	epoch      uint32 // Counts the times that marking has ended.
	minor      bool   // The marks are kept from the last collection, for this or the next.
	needsCards bool
	_          [64]byte

	allocated  uintptr // The bytes that were live at the last collection, and those allocated since.
	trigger    uintptr // A step is due when allocated passes it.
	paid       uintptr // The steps so far let allocated come this far.
	goal       uintptr // Marking should be over by this.
	live       uintptr
	stackBytes uintptr
	majorLive  uintptr // What the last major collection found.

	majors, majorsDone uint32 // How many have begun to mark, and how many have ended.
	wantedMajor        uint32 // No minor collection starts until majors has reached it.
	minors             uint32 // Since the last.
	isAsked, isForced  bool   // The program has called GC, for the next major collection and for this.
	idleWaiters        uint32 // Goroutines in stopWhenIdle. They go before the next collection.

	percent     int32 // GOGC; negative for off.
	memoryLimit int64

	// Of the collection in progress.
	budget              int64 // For one pause.
	began, pauseTime    int64
	markTime            [markerRoles]int64
	allocatedAtStart    uintptr
	allocatedWhenMarked uintptr
	objectsWhenMarked   uint64

	wasMinor                     bool
	lastMinorTime, lastMajorTime int64 // Of marking, on all threads.
	cycles, forcedCycles         uint32
	freedObjects                 uint64
	freedBySize                  [sizeClasses]uint64
	scannable                    uintptr // Of the live bytes, those of objects with pointers.
	pauseTotal                   int64
	markTotal                    [markerRoles]int64
	pauses, pauseEnds            [256]int64 // For each collection, the sum of its pauses.

	poolCleanup func()
	caches      []unsafe.Pointer // Pointers that each collection clears.
}

// collectIfAllowed is called when an allocation of this size takes the heap to the trigger. It helps with one
// collection at most.
func collectIfAllowed(size uintptr) {
	if gp := getg(); gp != gp.m.curg || gp.m.locks != 0 {
		return
	}
	if threatensLimit(size) {
		collectFully(false)
		return
	}
	for cycle := atomic.Load(&gc.cycles); atomic.Load(&gc.cycles) == cycle && gc.allocated+size > gc.trigger; {
		takeStep(cycle)
	}
}

// collectFully frees all that is dead by now. Goroutines that call it together share one collection.
func collectFully(isAsked bool) {
	if hasThreads && stressing() {
		checkCardsIfIdle()
	}
	wanted := gc.majors + 1
	if gc.isAsked = gc.isAsked || isAsked; getg().m.p.hasWork() || sched.queue.size != 0 {
		Gosched()
	}
	for cycle := atomic.Load(&gc.cycles); int32(gc.majorsDone-wanted) < 0; cycle = atomic.Load(&gc.cycles) {
		gc.wantedMajor = wanted
		takeStep(cycle)
	}
}

// GC runs a collection and returns when it is complete.
func GC() {
	collectFully(true)
	if specials.await != nil {
		specials.await()
	}
	if !hasThreads {
		Gosched() // Nothing preempts a goroutine that collects in a loop.
	}
}

// stopWhenIdle stops the world between two collections.
func stopWhenIdle() {
	atomic.Xadd(&gc.idleWaiters, 1)
	for stopTheWorld(); gc.phase != phaseIdle; stopTheWorld() {
		startTheWorld()
		takeStep(gc.cycles - 1)
	}
	atomic.Xadd(&gc.idleWaiters, -1)
}

// takeStep may start a collection if as many have ended as the caller says.
//
//go:noinline
func takeStep(cycle uint32) {
	if hasThreads && atomic.Load(&gc.idleWaiters) != 0 && atomic.Load(&gc.phase) == phaseIdle {
		Gosched()
		return
	}
	getg().m.cycle = cycle
	switchToScheduler(stepAndContinue)
}

// stepAndContinue leaves nothing on the stack of its goroutine, which may therefore move like any other.
func stepAndContinue(gp *g) {
	mp := getg().m
	for {
		advanceCollection(mp.cycle)
		if hasThreads && (gp.guard == preemptGuard || atomic.Load(&sched.stopping) != 0) {
			mp.yieldPreempted(gp)
		}
		if !gp.isHeld() {
			break
		}
	}
	gp.prepareStack()
	gp.continueHere()
}

// advanceCollection is one step. It needs the system stack, and a goroutine that has stopped.
func advanceCollection(cycle uint32) {
	start := nanotime()
	isPauseDue := false
	if atomic.Load(&gc.phase) == phaseIdle {
		if atomic.Load(&gc.cycles) != cycle {
			return
		}
		if isPauseDue = gc.minor && int32(gc.wantedMajor-gc.majors) <= 0; !isPauseDue {
			beginClearing()
		}
	}
	if hasThreads && atomic.Load(&gc.phase) == phaseMarking {
		isPauseDue = assistMarking(start)
	} else {
		doChores(start)
	}
	if (isPauseDue || atomic.Load(&gc.phase) == phaseCleared) && tryStopTheWorld() {
		if gc.phase == phaseIdle {
			beginCollection(firstBudget())
		}
		pause()
	}
	noteStep()
	if specials.wake != nil {
		specials.wake()
	}
}

func beginCollection(budget int64) {
	gc.budget, gc.began, gc.pauseTime, gc.paid = budget, nanotime(), 0, gc.allocated
}

// pause starts a round of marking, and then the world again.
func pause() {
	if gc.phase == phaseClearing { // Another goroutine wants a major collection instead.
		startTheWorld()
		return
	}
	if hasThreads && stressing() {
		checkRound()
	}
	start := nanotime()
	if gc.phase != phaseMarking {
		beginMarking()
	}
	if markInPause(deadlineAfter(start, gc.budget)) {
		endMarking()
	}
	length := nanotime() - start
	gc.pauseTime += length
	gc.pauseTotal += length
	if raceEnabled {
		doChores(start)
	}
	startTheWorld()
	if hasThreads && gc.phase == phaseMarking {
		wakeHelpers()
	}
	doChores(nanotime())
}

func beginMarking() {
	// Code that does not allocate must not start to because the stress mode has emptied its pools.
	if gc.poolCleanup != nil && !getg().m.curg.isInterrupted() {
		gc.poolCleanup()
	}
	for _, cache := range gc.caches {
		*(*unsafe.Pointer)(cache) = nil
	}
	if gc.minor {
		gc.minors++
	} else {
		gc.majors++
		gc.minors, gc.stackBytes = 0, 0
		gc.isForced, gc.isAsked = gc.isAsked, false
	}
	helpers := min(int32(processors.active), numCPU, maxHelpers+1) - 1
	if gc.live+gc.stackBytes+variables.bytes < parallelThreshold && gc.budget >= pauseBudget {
		helpers = 0
	}
	lock(&marking.lock)
	gc.phase, gc.needsCards, gc.allocatedAtStart, gc.markTime = phaseMarking, hasThreads, gc.allocated, [markerRoles]int64{}
	marking.wanted, marking.rounds, marking.bytes = helpers, 0, 0
	unlock(&marking.lock)
	marking.goroutines = goroutines.all
	observe(eventCollecting, nil)
}

func endMarking() {
	if stressing() {
		checkHeap(checkMarked)
		moveAllStacks()
	}
	gc.objectsWhenMarked = 0
	for _, pp := range allProcessors() {
		pp.cache.settleAll(true)
		gc.objectsWhenMarked += pp.cache.objects
	}
	if gc.allocatedWhenMarked, gc.wasMinor = gc.allocated, gc.minor; gc.minor {
		gc.lastMinorTime = markTime()
	} else {
		gc.lastMajorTime = markTime()
	}
	gc.minor = hasThreads && isMinorWorthwhile()
	gc.needsCards = gc.minor
	notePeak()
	gc.epoch++
	beginSweep()
}

func endCollection() {
	gc.scannable = sweeping.scannable
	for class, freed := range &sweeping.freedBySize {
		gc.freedBySize[class] = max(gc.freedBySize[class], uint64(max(freed, 0)))
	}
	gc.freedObjects = max(gc.freedObjects, gc.objectsWhenMarked-min(gc.objectsWhenMarked, sweeping.objects))
	if !gc.wasMinor && gc.isForced {
		gc.forcedCycles++
	}
	seconds, nanos := walltime()
	index := gc.cycles % uint32(len(gc.pauses))
	gc.pauses[index], gc.pauseEnds[index] = gc.pauseTime, seconds*1e9+int64(nanos)
	observe(eventCollected, nil)
	printCollection()
	// In this order, nobody takes the end of this collection for a reason to start the next.
	lock(&marking.lock)
	gc.trigger, gc.majorsDone = firstTrigger(), gc.majors
	atomic.Xadd(&gc.cycles, 1)
	atomic.Store(&gc.phase, phaseIdle)
	unlock(&marking.lock)
}

//go:linkname registerPoolCleanup sync.runtime_registerPoolCleanup
func registerPoolCleanup(cleanup func()) { gc.poolCleanup = cleanup }

//go:linkname registerCache crypto/internal/boring/bcache.registerCache
func registerCache(cache unsafe.Pointer) { gc.caches = append(gc.caches, cache) }

//go:linkname freeOSMemory runtime/debug.freeOSMemory
func freeOSMemory() {
	GC()
	for isDone := false; !isDone; {
		withoutGrowing(func() {
			lock(&heap.lock)
			isDone = releasePages(0)
			unlock(&heap.lock)
		})
		if !isDone { // Another goroutine has started the next collection.
			takeStep(gc.cycles - 1)
		}
	}
}
