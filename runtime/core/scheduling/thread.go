// Threads. Their records lie outside the heap, so they keep nothing alive.

//goral:compact

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

type m struct {
	curg      *g
	p         *p
	locks     int32 // While positive, curg is not preempted and starts no collection.
	searching bool
	stressed  bool // The stress mode wants curg interrupted.
	random    generators

	goroutineSlot *uintptr // Where assembly finds curg in a program with C, on machines that need that.

	// Arguments for the functions that switchToScheduler calls.
	parkLock   *mutex
	systemCall func()
	coroutine  *coro
	cycle      uint32

	wake     event
	givenP   *p
	nextIdle *m
	next     *m // In threads.all.

	lockedG       *g
	externalLocks uint32 // The depth of LockOSThread.
	internalLocks uint32

	body func(*m)
	os   osThread

	args   savedArgs
	output printBuffer
	hexes  hexBuffers
	dying  int32
	fault  faultRecord // From sigpanic to gopanic.

	g0        g // Stands for the thread's own stack.
	gsignal   g // Stands for its signal stack.
	sites     siteCache
	pcs       pcCache
	sparePC   pcFacts
	race      raceThread
	lane      unsafe.Pointer // The tracer's.
	createdAt [16]uintptr    // The stack that started it.
}

var threads = struct {
	lock  mutex
	all   *m
	count int32
	limit int32
}{limit: 10000}

// A new thread inherits the kernel's state of its maker, which a program may have changed on a locked thread.
// Such a thread leaves the making to the spawner.
var spawner struct {
	started uint32
	wanted  *m // Guarded by threads.lock.
	wake    event
}

var m0 m

// startThread runs body, a plain function that must not return, on a new thread.
func startThread(body func(*m), pp *p) {
	lock(&threads.lock)
	if threads.count >= threads.limit {
		print("runtime: program exceeds ", threads.limit, "-thread limit\n")
		throw("thread exhaustion")
	}
	mp := allocThread()
	mp.body, mp.givenP, mp.searching = body, pp, pp != nil
	seedAnother(&mp.random)
	callers(1, mp.createdAt[:])
	if getg().m.externalLocks > 0 {
		mp.next, spawner.wanted = spawner.wanted, mp
		spawner.wake.signal()
	} else {
		mp.register()
		spawnThread(mp)
	}
	unlock(&threads.lock)
}

func runSpawner(*m) {
	for {
		spawner.wake.wait(-1)
		lock(&threads.lock)
		for mp := spawner.wanted; mp != nil; mp = spawner.wanted {
			spawner.wanted = mp.next
			mp.register()
			spawnThread(mp)
		}
		unlock(&threads.lock)
	}
}

func (mp *m) register() {
	mp.g0.m, mp.gsignal.m = mp, mp
	mp.next, threads.all = threads.all, mp
	threads.count++
}

// startThreadFor gives a p to a thread, which is already counted among the searchers. It needs sched.lock.
func startThreadFor(pp *p) {
	mp := sched.idleM
	if mp == nil {
		startThread(runScheduler, pp)
		return
	}
	sched.idleM = mp.nextIdle
	mp.searching = true
	mp.giveP(pp)
}

func runScheduler(mp *m) {
	acquireP(mp, mp.givenP)
	schedule(mp)
}

// rest sleeps among the idle threads until the scheduler has a p for this one.
func (mp *m) rest() {
	mp.joinIdle()
	mp.awaitP()
}

func (mp *m) joinIdle() {
	lock(&sched.lock)
	mp.nextIdle, sched.idleM = sched.idleM, mp
	unlock(&sched.lock)
}

func (mp *m) giveP(pp *p) {
	mp.givenP = pp
	mp.wake.signal()
}

func (mp *m) awaitP() {
	mp.wake.wait(-1)
	acquireP(mp, mp.givenP)
}

// LockOSThread ties the calling goroutine to its thread, until as many calls of UnlockOSThread.
//
//go:noinline
func LockOSThread() {
	if !hasThreads {
		return
	}
	// If this goroutine yielded in between, others might leave all ps to threads that only the spawner can make.
	mp := acquirem()
	if atomic.Cas(&spawner.started, 0, 1) {
		startThread(runSpawner, nil)
	}
	releasem(mp)
	gp := getg()
	gp.m.externalLocks++
	gp.m.lockedG, gp.boundM = gp, gp.m
}

// UnlockOSThread undoes one call of LockOSThread.
//
//go:noinline
func UnlockOSThread() {
	gp := getg()
	if gp.m.externalLocks > 0 {
		gp.m.externalLocks--
		gp.unlockIfFree()
	}
}

//go:nosplit
func (gp *g) unlockIfFree() {
	if gp.m.externalLocks == 0 && gp.m.internalLocks == 0 {
		gp.m.lockedG, gp.boundM = nil, nil
	}
}

//go:nosplit
func procPin() int { return int(acquirem().p.id) }

//go:nosplit
func procUnpin() { releasem(getg().m) }

// runGuest gets a p for a thread that other code has made, and runs a goroutine that is locked to it.
//
//go:noinline
func (mp *m) runGuest(start func()) {
	lock(&sched.lock)
	pp := takeIdleP()
	if pp == nil {
		// The thread that finds this in the queue hands over its p, as it would for any locked goroutine.
		mp.g0.boundM = mp
		sched.queue.push(&mp.g0)
	}
	unlock(&sched.lock)
	if pp != nil {
		acquireP(mp, pp)
	} else {
		mp.awaitP()
	}
	mp.locks++
	gp := newGoroutine(mp, start, 0, true)
	mp.locks--
	mp.lockedG, mp.internalLocks, gp.boundM = gp, 1, mp
	execute(mp, gp)
}
