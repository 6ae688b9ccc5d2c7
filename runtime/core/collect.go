// A collection from start to end, and when to have the next.

package runtime

import "unsafe"

const (
	minGoal = 4 << 20 // At GOGC=100.
	// Waking helpers costs more than it saves if less than this was live the last time.
	parallelThreshold = 1 << 20
	maxHelpers        = 31
)

var gc struct {
	allocated  uintptr // The bytes that were live at the last collection, and those allocated since.
	goal       uintptr // A collection starts when allocated passes it.
	live       uintptr
	stackBytes uintptr
	retained   uintptr // The recent peak of the heap, which decays.

	percent     int32 // GOGC; negative for off.
	memoryLimit int64

	cycles, forcedCycles uint32
	freedObjects         uint64
	pauseTotal           int64
	pauses, pauseEnds    [256]int64

	poolCleanup func()
	caches      []unsafe.Pointer // Pointers that each collection clears.
}

func initCollector() {
	gc.percent, gc.memoryLimit = 100, forever
	if text := getenv("GOGC"); text == "off" {
		gc.percent = -1
	} else if n, ok := parseCount(text); ok {
		gc.percent = int32(min(n, 1<<31-1))
	}
	if text := getenv("GOMEMLIMIT"); text != "" && text != "off" {
		limit, ok := parseByteCount(text)
		if !ok {
			print("GOMEMLIMIT=", text, "\n")
			fatal("malformed GOMEMLIMIT; see `go doc runtime/debug.SetMemoryLimit`")
		}
		gc.memoryLimit = limit
	}
	setGoal()
}

// parseByteCount reads a number with an optional unit: B, KiB, MiB, GiB or TiB.
func parseByteCount(text string) (int64, bool) {
	shift := 0
	if end := len(text) - 3; end > 0 && text[end+1:] == "iB" {
		for i := range 4 {
			if text[end] == "KMGT"[i] {
				shift = 10 * (i + 1)
			}
		}
		if shift != 0 {
			text = text[:end]
		}
	} else if text[len(text)-1] == 'B' {
		text = text[:len(text)-1]
	}
	n, ok := parseCount(text)
	return n << shift, ok && n <= forever>>shift
}

func setGoal() {
	live := uint64(gc.live)
	goal := uint64(maxHeap)
	if percent := uint64(gc.percent); gc.percent >= 0 {
		goal = max(live+(live+uint64(gc.stackBytes))/100*percent, minGoal/100*percent)
	}
	// Near the limit, collections come more often, but never so often that nothing else gets done.
	room := max(gc.memoryLimit-int64(stackPool.bytes+permanent.total), 0)
	goal = min(goal, max(uint64(room-room/16), live+live/16+minGoal/16))
	gc.goal = uintptr(min(goal, maxHeap))
}

// collectIfAllowed is called when the heap has reached its goal.
func collectIfAllowed() {
	if gp := getg(); gp != gp.m.curg || gp.m.locks != 0 {
		return
	}
	if tryStopTheWorld() {
		collect()
	} else {
		Gosched()
	}
}

// GC runs a collection and returns when it is complete.
func GC() {
	stopTheWorld()
	gc.forcedCycles++
	collect()
	if specials.due != nil {
		Gosched() // Programs expect the finalizers to have had a turn.
	}
}

// collect needs a stopped world, and starts it again.
func collect() {
	start := nanotime()
	if gc.poolCleanup != nil {
		gc.poolCleanup()
	}
	for _, cache := range gc.caches {
		*(*unsafe.Pointer)(cache) = nil
	}
	switchToScheduler(markAndSweep)
	seconds, nanos := walltime()
	index := gc.cycles % uint32(len(gc.pauses))
	gc.pauses[index], gc.pauseEnds[index] = nanotime()-start, seconds*1e9+int64(nanos)
	gc.pauseTotal += gc.pauses[index]
	gc.cycles++
	startTheWorld()
	if specials.wake != nil {
		specials.wake()
	}
}

// markAndSweep leaves nothing on the stack of its goroutine, which may therefore move like any other.
func markAndSweep(gp *g) {
	var allocations uint64
	for _, pp := range allProcessors() {
		pp.cache.settleAll(true)
		allocations += pp.cache.objects
	}
	var helpers int32
	if gc.live+gc.stackBytes >= parallelThreshold {
		helpers = min(int32(processors.active), numCPU, maxHelpers+1) - 1
	}
	gc.stackBytes = 0
	markAll(helpers)
	if specials.process != nil {
		specials.process()
	}
	sweepSamples()
	shrinkStacks()
	trimStackPool()

	gc.retained = max(heap.inUse, gc.retained-gc.retained/8)
	objects, bytes := sweep()
	gc.freedObjects = max(gc.freedObjects, allocations-min(allocations, uint64(objects)))
	gc.live, gc.allocated = bytes, bytes
	setGoal()
	wanted := uintptr(min(uint64(max(gc.retained, gc.goal)+minGoal), uint64(gc.memoryLimit)))
	if heap.mapped > wanted {
		releasePages(wanted - min(wanted, heap.inUse))
	}
	gp.continueHere()
}

//go:linkname registerPoolCleanup sync.runtime_registerPoolCleanup
func registerPoolCleanup(cleanup func()) { gc.poolCleanup = cleanup }

//go:linkname registerCache crypto/internal/boring/bcache.registerCache
func registerCache(cache unsafe.Pointer) { gc.caches = append(gc.caches, cache) }

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) int32 {
	stopTheWorld()
	old := gc.percent
	gc.percent = max(percent, -1)
	setGoal()
	startTheWorld()
	return old
}

//go:linkname setMemoryLimit runtime/debug.setMemoryLimit
func setMemoryLimit(limit int64) int64 {
	stopTheWorld()
	old := gc.memoryLimit
	if limit >= 0 {
		gc.memoryLimit = limit
		setGoal()
	}
	startTheWorld()
	return old
}

//go:linkname freeOSMemory runtime/debug.freeOSMemory
func freeOSMemory() {
	GC()
	withoutGrowing(func() {
		lock(&heap.lock)
		releasePages(0)
		unlock(&heap.lock)
	})
}
