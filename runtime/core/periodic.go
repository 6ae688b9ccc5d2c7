// A program with a large heap collects now and then even when it allocates little, so that it gives memory back.

package runtime

import "internal/runtime/atomic"

const (
	collectionPeriod = 120e9
	surplusPeriod    = 10e9 // While it holds much more memory than it needs.
	periodicFrom     = 32 << 20
)

var periodic = struct {
	started uint32
	lock    mutex
	parked  *g
	due     int64
}{due: forever}

// notePause is called after each pause of the collector.
func notePause() {
	if hasThreads && heap.mapped >= periodicFrom {
		due := nanotime() + collectionPeriod
		if gc.retained > heap.inUse+gc.goal+periodicFrom {
			due = min(due-collectionPeriod+surplusPeriod, atomic.Loadint64(&periodic.due))
		}
		atomic.Storeint64(&periodic.due, due)
		if atomic.Cas(&periodic.started, 0, 1) {
			startGoroutine(collectPeriodically, 0, true)
		}
	}
}

func collectPeriodically() {
	for {
		lock(&periodic.lock)
		periodic.parked = getg()
		park(waitPeriodic, &periodic.lock)
		atomic.Storeint64(&periodic.due, forever)
		gc.retained = 0
		GC()
	}
}

// untilPeriodic is how long the monitor of an idle program may sleep.
func untilPeriodic() int64 {
	return min(max(atomic.Loadint64(&periodic.due)-nanotime(), surplusPeriod/10), collectionPeriod)
}

// wakePeriodic is the monitor's. A timer would hide a deadlock.
func wakePeriodic(now int64) {
	if now < atomic.Loadint64(&periodic.due) || gc.percent < 0 || periodic.parked == nil {
		return
	}
	var woken gList
	lock(&periodic.lock)
	woken.push(periodic.parked)
	periodic.parked = nil
	unlock(&periodic.lock)
	pushGlobal(woken)
	wakeIdleP()
}
