// Finding the next goroutine to run, and waiting when there is none.
//
// A thread that looks for work in other queues is searching. Whoever adds work wakes a searcher if a p is idle
// and none searches; a searcher that finds work wakes another, and one that gives up looks once more after
// saying so. One thread without a p, the watcher, sleeps until the next timer or I/O event.

//goral:compact

package runtime

import "internal/runtime/atomic"

var sched struct {
	lock       mutex
	queue      gList
	idleM      *m
	idleP      *p
	idlePCount uint32
	searchers  uint32
	detached   int32 // Threads in system calls that have lost their p.
	stopping   uint32
	timerIsDue uint32 // The monitor has seen one. Its p may be retired, and the others busy.
	_          align64
	watchUntil int64 // When the watcher wakes; 0 if there is none.
}

const forever = 1<<63 - 1

// fairnessPeriod is how many time slices may pass before a busy p looks beyond its own queue and timers.
const fairnessPeriod = 47

// schedule runs goroutines on this thread. It does not return.
func schedule(mp *m) {
	if hasThreads && mp.lockedG != nil {
		handOff(releaseP(mp))
		mp.awaitP()
		execute(mp, mp.lockedG)
	}
	for {
		gp := findWork(mp)
		if mp.searching {
			mp.stopSearching()
			wakeIdleP()
		}
		if !hasThreads || gp.boundM == nil {
			execute(mp, gp)
		}
		gp.boundM.giveP(releaseP(mp))
		mp.rest()
	}
}

func findWork(mp *m) *g {
	for {
		if hasThreads && atomic.Load(&sched.stopping) != 0 {
			mp.stopSearching()
			handOff(releaseP(mp))
			mp.sitOutPause()
			continue
		}
		if hasThreads && periodic.wanted != 0 {
			startPeriodic()
		}
		if hasThreads && sched.timerIsDue != 0 {
			atomic.Store(&sched.timerIsDue, 0)
			runDueTimers()
		}
		pp := mp.p
		if next := atomic.Loadint64(&pp.timers.next); next != 0 && !isFarOff(next) {
			pp.timers.runDue(nanotime())
		}
		if gp := pp.takeNext(); gp != nil {
			if pp.expired == 0 {
				return gp
			}
			// Goroutines that wake each other in turn may all park before they see a request to yield.
			mp.requeue(gp)
		}
		pp.expired = 0
		pp.slices++
		if pp.slices%fairnessPeriod == 0 {
			runDueTimers()
			if !hasThreads { // Then there is no monitor to do it.
				pollWithoutBlocking()
			}
			if gp := pp.takeGlobal(0); gp != nil {
				return gp
			}
		}
		if gp := pp.pop(); gp != nil {
			return gp
		}
		if gp := pp.takeGlobal(queueSize / 2); gp != nil {
			return gp
		}
		if !search(mp) {
			yieldToHost()
			idle(mp)
		}
	}
}

// search reports whether the thread's p may now have work.
func search(mp *m) bool {
	pp := mp.p
	if pollWithoutBlocking() {
		return true
	}
	if !hasThreads {
		return false
	}
	if !mp.searching {
		busy := atomic.Load(&processors.active) - atomic.Load(&sched.idlePCount)
		if 2*atomic.Load(&sched.searchers) >= busy {
			return false
		}
		mp.startSearching()
	}
	const quickRounds, patientRounds = 3, 32
	for round := 0; round < patientRounds; round++ {
		runDueTimers()
		if pp.hasWork() || atomic.Load(&sched.queue.size) != 0 || atomic.Load(&sched.stopping) != 0 {
			return true
		}
		victims := activeProcessors()
		start := int(cheaprandn(uint32(len(victims))))
		var holder *p
		for i := range victims {
			victim := victims[(start+i)%len(victims)]
			if victim != pp && pp.stealHalf(victim) {
				return true
			}
			if atomic.Loaduintptr(&victim.runNext) != 0 {
				holder = victim
			}
		}
		if round < quickRounds {
			continue
		}
		if holder == nil {
			break
		}
		// Goroutines that wake each other in turn run best on one p, so runNext is left alone unless its p
		// is stuck. Staying around meanwhile spares them the cost of waking a searcher each time.
		switches := atomic.Load(&holder.switches)
		usleep(3)
		if atomic.Load(&holder.switches) == switches {
			if gp := holder.takeNext(); gp != nil {
				pp.push(gp)
				return true
			}
		}
		if pollWithoutBlocking() {
			return true
		}
	}
	return false
}

func (mp *m) startSearching() {
	mp.searching = true
	atomic.Xadd(&sched.searchers, 1)
}

func (mp *m) stopSearching() {
	if mp.searching {
		mp.searching = false
		atomic.Xadd(&sched.searchers, -1)
	}
}

// idle gives up the thread's p, and returns when the thread has one again.
func idle(mp *m) {
	lock(&sched.lock)
	// A timer may have readied a goroutine since the last look at runNext.
	if sched.stopping != 0 || sched.queue.size != 0 || mp.p.hasWork() {
		unlock(&sched.lock)
		return
	}
	putIdleP(releaseP(mp))
	if sched.idlePCount == processors.active && sched.detached == 0 &&
		atomic.Loadint32(&poller.waiters) == 0 && nextTimer() == forever {
		reportDeadlock()
	}
	unlock(&sched.lock)

	if mp.searching {
		mp.stopSearching()
		if anyWork() && mp.claimIdleP() {
			return
		}
	}
	if hasThreads && poller.poll != nil {
		deferToPollers()
	}
	if (poller.poll != nil || nextTimer() != forever) && atomic.Casint64(&sched.watchUntil, 0, forever) {
		until := nextTimer()
		atomic.Storeint64(&sched.watchUntil, until)
		found := watch(until)
		atomic.Storeint64(&sched.watchUntil, 0)
		pushGlobal(found)
		if mp.claimIdleP() {
			return
		}
	}
	mp.rest()
}

func anyWork() bool {
	for _, pp := range activeProcessors() {
		if pp.hasWork() {
			return true
		}
	}
	return atomic.Load(&sched.queue.size) != 0
}

// claimIdleP makes the thread a searcher, if there is a p for it.
func (mp *m) claimIdleP() bool {
	lock(&sched.lock)
	pp := takeIdleP()
	unlock(&sched.lock)
	if pp == nil {
		return false
	}
	acquireP(mp, pp)
	mp.startSearching()
	return true
}

func pushGlobal(list gList) {
	if list.size == 0 {
		return
	}
	lock(&sched.lock)
	for list.size > 0 {
		gp := list.pop()
		observe(eventReady, gp)
		gp.status = statusRunnable
		sched.queue.push(gp)
	}
	unlock(&sched.lock)
}

func reportDeadlock() {
	if NumGoroutine() == 1 && mainGoroutineExited {
		fatal("no goroutines (main called runtime.Goexit) - deadlock!")
	}
	fatal("all goroutines are asleep - deadlock!")
}

func wakeIdleP() {
	if hasThreads && atomic.Load(&sched.idlePCount) != 0 && atomic.Load(&sched.searchers) == 0 {
		startSearcher()
	}
}

//go:noinline
func startSearcher() {
	if !atomic.Cas(&sched.searchers, 0, 1) {
		return
	}
	lock(&sched.lock)
	if pp := takeIdleP(); pp != nil {
		startThreadFor(pp)
	} else {
		atomic.Xadd(&sched.searchers, -1)
	}
	unlock(&sched.lock)
}

// handOff finds a thread for a p that has lost its own.
func handOff(pp *p) {
	lock(&sched.lock)
	if sched.stopping != 0 {
		markStopped(pp)
	} else {
		atomic.Xadd(&sched.searchers, 1)
		startThreadFor(pp)
	}
	unlock(&sched.lock)
}

// putIdleP and takeIdleP need sched.lock.
func putIdleP(pp *p) {
	observe(eventIdle, nil)
	atomic.Store(&pp.status, pIdle)
	pp.nextIdle, sched.idleP = sched.idleP, pp
	atomic.Xadd(&sched.idlePCount, 1)
}

func takeIdleP() *p {
	pp := sched.idleP
	if pp != nil {
		sched.idleP = pp.nextIdle
		observe(eventBusy, nil)
		atomic.Xadd(&sched.idlePCount, -1)
		atomic.Store(&pp.status, pRunning)
		if monitor.asleep {
			monitor.asleep = false
			monitor.wake.signal()
		}
	}
	return pp
}

//go:nosplit
func acquireP(mp *m, pp *p) {
	mp.p, pp.m = pp, mp
	mp.g0.cache = pp.cache
}

//go:nosplit
func releaseP(mp *m) *p {
	pp := mp.p
	mp.p, pp.m = nil, nil
	mp.g0.cache = nil
	return pp
}
