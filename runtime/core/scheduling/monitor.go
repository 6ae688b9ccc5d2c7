// The monitor: a thread without a p that ends long time slices and frees ps from slow system calls. It starts
// when a program first has a use for it.

//goral:compact

package runtime

import "internal/runtime/atomic"

var monitor struct {
	started uint32
	asleep  bool // Guarded by sched.lock.
	wake    event
	_       align64
	now     int64 // A recent time.
}

// observation is what the monitor last saw of a p.
type observation struct {
	slices, syscalls uint32
	sliceStart       int64
	asked            bool // The goroutine has been asked to yield.
}

const (
	timeSlice    = 10e6
	shortestTick = 40e3
	longestTick  = 5e6
)

func startMonitor() {
	if hasThreads && atomic.Cas(&monitor.started, 0, 1) {
		startThread(runMonitor, nil)
		prepareAdjuster()
	}
}

func runMonitor(*m) {
	tick := int64(shortestTick)
	for quiet := 0; ; quiet++ {
		if quiet > 20 {
			tick = min(2*tick, longestTick)
		}
		lock(&sched.lock)
		monitor.asleep = sched.idlePCount == processors.active
		timeout := tick
		if monitor.asleep {
			timeout = min(untilPeriodic(), max(printers.schedulerDue-nanotime(), 0))
		}
		unlock(&sched.lock)
		if monitor.wake.wait(timeout) {
			usleep(uint32(min(tick, 1e6) / 1e3))
		}

		now := nanotime()
		atomic.Storeint64(&monitor.now, now)
		for _, pp := range activeProcessors() {
			if pp.observe(now) {
				quiet, tick = 0, shortestTick
			}
		}
		if now-atomic.Loadint64(&poller.lastPoll) > timeSlice && pollWithoutBlocking() {
			wakeIdleP()
		}
		if nextTimer() <= now {
			atomic.Store(&sched.timerIsDue, 1)
			wakeIdleP()
		}
		// On Windows the clock goes on while the machine sleeps, and the watcher's timeout does not.
		if until := atomic.Loadint64(&sched.watchUntil); until != 0 && until < now-timeSlice {
			interruptWatcher()
		}
		wakePeriodic(now)
		watchMaxProcs(now)
		printScheduler(now)
	}
}

// isFarOff spares each switch of goroutines a look at the clock. While a p is busy, the monitor looks every few
// milliseconds, and so does runDueTimers, also after a rest.
func isFarOff(when int64) bool {
	return hasThreads && when-atomic.Loadint64(&monitor.now) > 4*longestTick
}

// observe reports whether it took the p from a system call.
func (pp *p) observe(now int64) bool {
	seen := &pp.seen
	status := atomic.Load(&pp.status)
	if slices := atomic.Load(&pp.slices); slices != seen.slices || status == pIdle || status == pStopped {
		seen.slices, seen.sliceStart, seen.asked = slices, now, false
	}
	overdue := now-seen.sliceStart >= timeSlice
	if status != pSyscall {
		if overdue && othersWait(pp, now) {
			atomic.Store(&pp.expired, 1)
			pp.preempt(seen.asked)
			seen.asked = true
		}
		return false
	}
	if syscalls := atomic.Load(&pp.syscalls); syscalls != seen.syscalls && !overdue {
		seen.syscalls = syscalls
		return false
	}
	if !overdue && !pp.hasWork() && atomic.Load(&sched.idlePCount) > 0 {
		return false
	}
	lock(&sched.lock)
	taken := pp.detach()
	unlock(&sched.lock)
	if taken {
		seen.sliceStart = now
		handOff(pp)
	}
	return taken
}

// othersWait reports whether preempting the p's goroutine would let anything else run.
func othersWait(pp *p, now int64) bool {
	return pp.hasWork() || atomic.Load(&sched.queue.size) != 0 || nextTimer() <= now || atomic.Load(&periodic.wanted) != 0
}
