// Stopping the world: taking every p but the caller's.

//goral:compact

package runtime

import "internal/runtime/atomic"

var world struct {
	running    int32 // The ps that have yet to stop.
	allStopped event
}

// The values of sched.stopping, besides 0.
const (
	worldStopping = 1 + iota
	worldStopped
)

// preemptGuard lies above every stack, so that the next stack check fails.
const preemptGuard = ^uintptr(0) >> (wordSize / 8 * 3) &^ 0xfff

// stopTheWorld returns with no other goroutine running, and the caller not preemptible.
func stopTheWorld() {
	if hasThreads {
		letOthersRun()
	}
	for !tryStopTheWorld() {
		Gosched()
	}
}

// letOthersRun keeps a loop of stops from starving the other goroutines.
func letOthersRun() {
	if atomic.Load(&getg().m.p.expired) != 0 {
		// Nearly every request to yield comes during a stop, and is lost.
		takeStranded()
		Gosched()
	} else if atomic.Load(&sched.queue.size) == 0 && takeStranded() {
		// With goroutines in the global queue this would cost whole slices, and the monitor soon ends this one anyway.
		Gosched()
	}
}

// takeStranded takes work from a p that has run nothing since the last stop, and reports whether there was any. A loop
// of stops could take that p back each time before its thread has woken.
func takeStranded() (found bool) {
	mp := acquirem()
	for _, pp := range activeProcessors() {
		if own := mp.p; pp == own || own.hasWork() || atomic.Load(&pp.switches) != pp.switchesAtStart {
			continue
		} else if gp := pp.takeNext(); gp != nil {
			own.push(gp)
			found = true
		} else {
			found = own.stealHalf(pp)
		}
	}
	releasem(mp)
	return found
}

// tryStopTheWorld fails if another goroutine is already doing so.
func tryStopTheWorld() bool {
	lock(&sched.lock)
	if sched.stopping != 0 {
		unlock(&sched.lock)
		return false
	}
	own := acquirem().p
	observe(eventStopping, nil)
	atomic.Store(&sched.stopping, worldStopping)
	world.running = int32(processors.active) - 1
	for sched.idleP != nil {
		markStopped(takeIdleP())
	}
	const pollNanos, politeRounds = 50e3, 2
	for round := 0; hasThreads && world.running > 0; round++ {
		for _, pp := range activeProcessors() {
			if pp.detach() {
				markStopped(pp)
			} else if pp != own {
				pp.preempt(round >= politeRounds)
			}
		}
		unlock(&sched.lock)
		if !spinUntilZero(&world.running) {
			world.allStopped.wait(pollNanos)
		}
		lock(&sched.lock)
	}
	atomic.Store(&sched.stopping, worldStopped)
	observe(eventStopped, nil)
	unlock(&sched.lock)
	return true
}

// spinUntilZero waits for a few microseconds at most.
func spinUntilZero(count *int32) bool {
	for range 4000 {
		if atomic.Loadint32(count) == 0 {
			return true
		}
	}
	return false
}

// markStopped needs sched.lock.
func markStopped(pp *p) {
	atomic.Store(&pp.status, pStopped)
	if atomic.Xaddint32(&world.running, -1) == 0 {
		world.allStopped.signal()
	}
}

func startTheWorld() {
	mp := getg().m
	lock(&sched.lock)
	observe(eventResumed, nil)
	atomic.Store(&sched.stopping, 0)
	active := activeProcessors()
	for i := len(active) - 1; i >= 0; i-- {
		pp := active[i]
		if pp.switchesAtStart = pp.switches; pp == mp.p {
			continue
		} else if hasThreads && pp.hasWork() {
			atomic.Store(&pp.status, pRunning)
			resumeThreadFor(pp)
		} else {
			putIdleP(pp)
		}
	}
	unlock(&sched.lock)
	if monitor.started != 0 {
		wakeIdleP()
	}
	releasem(mp)
}

// resumeThreadFor does not count the thread among the searchers, whose processors the collector's helpers may
// take. It needs sched.lock.
func resumeThreadFor(pp *p) {
	if mp := sched.idleM; mp != nil {
		sched.idleM = mp.nextIdle
		mp.giveP(pp)
		return
	}
	atomic.Xadd(&sched.searchers, 1)
	startThreadFor(pp)
}

// sitOutPause is rest for a thread that has stopped with the world. It stays awake through a pause of the usual
// length. The kernel often wakes a sleeper on the waker's processor, where it waits for milliseconds.
func (mp *m) sitOutPause() {
	mp.joinIdle()
	if int32(processors.active) <= numCPU {
		for until := nanotime() + 3*pauseBudget; atomic.Load(&sched.stopping) != 0 && nanotime() < until; {
			// The thread that has asked for the pause may be waiting for this processor.
			if atomic.Load(&sched.stopping) != worldStopped {
				osyield()
			}
		}
		// Whoever starts the world holds this until all ps have their threads.
		lock(&sched.lock)
		unlock(&sched.lock)
	}
	mp.awaitP()
}

// onlyPreemptAtCalls is GODEBUG's asyncpreemptoff.
var onlyPreemptAtCalls bool

// preempt asks the p's goroutine to yield at its next call, or if forced, wherever it is. The request can get
// lost, so callers repeat it.
func (pp *p) preempt(forced bool) {
	mp := pp.m
	if mp == nil || atomic.Load(&pp.status) != pRunning {
		return
	}
	if gp := mp.curg; gp != nil {
		gp.guard, gp.assemblyGuard = preemptGuard, preemptGuard
		if forced && !onlyPreemptAtCalls {
			interruptThread(mp)
		}
	}
}

// yieldPreempted gives up the thread for a goroutine that was asked to. A collection does not cost it its turn.
func (mp *m) yieldPreempted(gp *g) {
	if atomic.Load(&sched.stopping) == 0 {
		finishYield(gp)
	}
	observe(eventYield, gp)
	mp.curg, gp.status = nil, statusRunnable
	mp.p.pushNext(gp)
	schedule(mp)
}

// resizeProcessors needs a stopped world.
func resizeProcessors(n int) {
	n = min(n, maxProcessors)
	for id := int(processors.created); id < n; id++ {
		processors.all[id] = &p{id: int32(id), status: pStopped, cache: newAllocCache()}
		atomic.Xadd(&processors.created, 1)
	}
	gp := getg()
	if int(gp.m.p.id) >= n {
		releaseP(gp.m).status = pStopped
		acquireP(gp.m, processors.all[0])
		gp.m.p.status, gp.cache = pRunning, gp.m.p.cache
	}
	lock(&sched.lock)
	for _, pp := range allProcessors()[n:] {
		if next := pp.takeNext(); next != nil {
			sched.queue.push(next)
		}
		for pp.hasWork() {
			sched.queue.push(pp.pop())
		}
	}
	atomic.Store(&processors.active, uint32(n))
	unlock(&sched.lock)
}
