// Leaving and entering goroutines. No register survives a safe point, so a context is only SP and PC.

package runtime

import "unsafe"

// acquirem keeps the caller on its thread and p until releasem.
//
//go:nosplit
func acquirem() *m {
	mp := getg().m
	mp.locks++
	return mp
}

//go:nosplit
func releasem(mp *m) { mp.locks-- }

// switchToScheduler saves the caller's context and calls fn, which must not return, on the thread's own stack.
// fn is a plain function, not a closure.
//
//go:nosplit
func switchToScheduler(fn func(*g)) {
	gp := getg()
	gp.sp, gp.pc = callerSP(), callerPC()
	g0 := &gp.m.g0
	setg(g0)
	callOn(g0.stack.hi, codeOf(unsafe.Pointer(&fn)), unsafe.Pointer(gp))
}

// onSystemStack runs fn on the thread's own stack. Meanwhile the goroutine's stack can be unwound.
//
//go:noinline
func onSystemStack(fn func()) {
	gp := getg()
	if gp != gp.m.curg {
		fn()
		return
	}
	gp.m.systemCall = *(*func())(noescape(unsafe.Pointer(&fn)))
	switchToScheduler(runSystemCall)
	KeepAlive(fn)
}

func runSystemCall(gp *g) {
	gp.m.systemCall()
	setg(gp)
	resume(gp.sp, gp.pc)
}

// execute continues gp on this thread.
func execute(mp *m, gp *g) {
	mp.curg = gp
	mp.p.switches++
	gp.m = mp
	gp.cache = mp.p.cache
	gp.status = statusRunning
	observe(eventRun, gp)
	gp.applyTiming()
	if gp.isHeld() {
		gp.guard, mp.cycle = 0, gc.cycles-1
		assist := stepAndContinue
		callOn(mp.g0.stack.hi, codeOf(unsafe.Pointer(&assist)), unsafe.Pointer(gp))
	}
	if hasThreads && gp.listedIn != gc.round || gp.fullOrder != 0 {
		gp.prepareStack()
	}
	gp.continueHere()
}

func (gp *g) continueHere() {
	if !hasThreads {
		gp.unchanged = false
	}
	gp.guard = gp.stack.lo + stackGuard
	gp.assemblyGuard = gp.stack.lo + stackGuard + roomForAssembly
	if hasGoroutineSlot && gp.m.goroutineSlot != nil {
		*gp.m.goroutineSlot = uintptr(unsafe.Pointer(gp))
	}
	if gp.isInterrupted() {
		resumeInterrupted(gp)
	}
	setg(gp)
	resume(gp.sp, gp.pc)
}

// park blocks the caller until ready is called for it. It releases held, if not nil, once that is safe.
//
//go:noinline
func park(reason waitReason, held *mutex) {
	gp := getg()
	gp.reason = reason
	gp.m.parkLock = held
	switchToScheduler(finishPark)
}

func finishPark(gp *g) {
	mp := getg().m
	if isCrowded() {
		gp.packIfScarce()
	}
	mp.block(gp)
	if held := mp.parkLock; held != nil {
		mp.parkLock = nil
		unlock(held)
	}
	schedule(mp)
}

func (mp *m) block(gp *g) {
	observe(eventBlock, gp)
	mp.curg = nil
	gp.status = statusWaiting
	if gp.durable {
		if raceEnabled {
			raceRelease(gp, unsafe.Pointer(gp.bubble))
		}
		gp.bubble.leave()
	}
}

// ready makes a parked goroutine the next to run on the caller's p.
func ready(gp *g) {
	mp := acquirem()
	observe(eventReady, gp)
	if gp.durable {
		gp.durable = false
		gp.bubble.enter()
	}
	gp.status = statusRunnable
	mp.p.pushNext(gp)
	wakeIdleP()
	releasem(mp)
}

// Gosched lets other goroutines run.
func Gosched() { switchToScheduler(finishYield) }

func finishYield(gp *g) {
	mp := getg().m
	mp.requeue(gp)
	schedule(mp)
}

// requeue puts the thread's goroutine behind all that wait for a turn.
//
//go:noinline
func (mp *m) requeue(gp *g) {
	observe(eventYield, gp)
	mp.curg, mp.p.expired = nil, 0
	gp.status = statusRunnable
	lock(&sched.lock)
	sched.queue.push(gp)
	unlock(&sched.lock)
}

type waitReason uint8

const (
	waitChanReceive waitReason = iota
	waitChanSend
	waitNilReceive
	waitNilSend
	waitSelect
	waitEmptySelect
	waitSleep
	waitIO
	waitSemaphore
	waitMutex
	waitReadLock
	waitWriteLock
	waitWaitGroup
	waitCond
	waitCoroutine
	waitFinalizer
	waitBubbleRun
	waitBubbleWait
)

var waitReasonNames = [...]string{
	waitChanReceive: "chan receive",
	waitChanSend:    "chan send",
	waitNilReceive:  "chan receive (nil chan)",
	waitNilSend:     "chan send (nil chan)",
	waitSelect:      "select",
	waitEmptySelect: "select (no cases)",
	waitSleep:       "sleep",
	waitIO:          "IO wait",
	waitSemaphore:   "semacquire",
	waitMutex:       "sync.Mutex.Lock",
	waitReadLock:    "sync.RWMutex.RLock",
	waitWriteLock:   "sync.RWMutex.Lock",
	waitWaitGroup:   "sync.WaitGroup.Wait",
	waitCond:        "sync.Cond.Wait",
	waitCoroutine:   "coroutine",
	waitFinalizer:   "finalizer wait",
	waitBubbleRun:   "synctest.Run",
	waitBubbleWait:  "synctest.Wait",
}

// parkDurably is park for a wait that, inside a bubble, nothing outside can end.
func parkDurably(reason waitReason, held *mutex) {
	gp := getg()
	gp.durable = gp.bubble != nil
	park(reason, held)
}
