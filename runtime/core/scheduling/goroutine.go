// Goroutines: their records, birth and end.

//goral:compact

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

type g struct {
	guard         uintptr // Prologues compare SP with it. Compiled code knows the first two words.
	defers        *_defer
	assemblyGuard uintptr // Where gc has its guard.
	m             *m
	race          raceGoroutine // Compiled code knows its place too.
	cache         *allocCache   // That of the p it runs on.
	debuggerView
	stack  stack
	sp, pc uintptr // Where it continues, when it is not running.
	panics *_panic

	status           goroutineStatus
	reason           waitReason
	durable          bool // It waits for something that only its bubble can provide.
	system           bool // The runtime's own; hidden from tracebacks and counts.
	inCallback       bool // It runs a function of the program, and so is not hidden after all.
	panicOnFault     bool
	forbidsCallbacks bool // It calls a C function that promises not to call Go.
	fipsBypass       bool
	steadyTiming     bool
	fipsState        uint8
	fullOrder        uint8 // Of the stack that it needs, while its own is packed or it has none.
	timesPacked      uint8
	mayShrink        bool
	heldUntil        uint8
	unchanged        bool   // Its stack is as the collector last saw it.
	scannedIn        uint32 // gc.majors at that time.
	listedIn         uint32 // gc.round, if its stack has been used in that.
	heldIn           uint32 // The gc.epoch for which heldUntil counts.
	stackLock        mutex
	selectDone       uint32 // Whoever sets it completes the goroutine's select.

	next     *g // In a queue or free list.
	boundM   *m // The only thread that may run it.
	wait     waiter
	selected []waiter // One for each case of the select it waits in.
	wokenBy  *waiter
	waitsOn  uintptr    // The channel or condition, outside a select.
	start    func()     // Its function, until it first runs.
	args     *savedArgs // Where morestack saves registers, once it has been preempted.

	interrupted *signalStack // Holds its registers, if a signal has stopped it.

	// While it is in a system call, and until it has a p again, unwinding starts here.
	syscallSP, syscallPC uintptr

	id, parentID uint64
	createdAt    uintptr
	sleepTimer   *timer
	bubble       *bubble
	labels       unsafe.Pointer
	notesAt      unsafe.Pointer // Untyped, so that no program carries the observers' types.
}

func (gp *g) isHidden() bool { return gp.system && !gp.inCallback }

type goroutineStatus uint8

const (
	statusDead goroutineStatus = iota
	statusRunnable
	statusRunning
	statusWaiting
)

// gList is a first-in, first-out queue of goroutines.
type gList struct {
	head, tail *g
	size       uint32
}

func (l *gList) push(gp *g) {
	gp.next = nil
	if l.head == nil {
		l.head = gp
	} else {
		l.tail.next = gp
	}
	l.tail = gp
	l.size++
}

func (l *gList) pop() *g {
	gp := l.head
	if gp != nil {
		l.head = gp.next
		l.size--
	}
	return gp
}

var goroutines struct {
	lock     mutex
	all      []*g // Records are reused, never freed.
	extendAt int
	free     gList
	_        align64
	lastID   uint64
}

const (
	idBatch        = 16
	freeLocalLimit = 64
)

func newproc(fn func()) {
	if fn == nil {
		fatal("go of nil func value")
	}
	if hasThreads && len(goroutines.all) > max(goroutines.extendAt, 4096) {
		extendRecords()
	}
	startGoroutine(fn, callerPC(), false)
}

func startGoroutine(fn func(), pc uintptr, system bool) {
	mp := acquirem()
	gp := newGoroutine(mp, fn, pc, system)
	if gp.bubble != nil {
		gp.bubble.enter()
	}
	observe(eventCreated, gp)
	gp.status = statusRunnable
	mp.p.pushNext(gp)
	wakeIdleP()
	releasem(mp)
}

// newGoroutine returns a waiting goroutine that will run fn.
func newGoroutine(mp *m, fn func(), pc uintptr, system bool) *g {
	if hasThreads && monitor.started == 0 {
		startMonitor()
	}
	pp := mp.p
	gp := pp.takeRecord()
	if pp.lastID%idBatch == 0 {
		pp.lastID = atomic.Xadd64(&goroutines.lastID, idBatch) - idBatch
	}
	pp.lastID++
	gp.id = pp.lastID
	gp.prepare(fn)
	parent := getg()
	gp.createdAt, gp.parentID, gp.system = pc, parent.id, system
	gp.steadyTiming = parent.steadyTiming && !system
	if !system {
		gp.labels, gp.fipsBypass, gp.bubble = parent.labels, parent.fipsBypass, parent.bubble
		pp.goroutinesStarted++
		if gp.bubble != nil {
			atomic.Xaddint32(&gp.bubble.members, 1)
		}
	}
	if raceEnabled {
		raceStart(gp)
	}
	return gp
}

func (gp *g) prepare(fn func()) {
	gp.start = fn
	gp.fullOrder, gp.timesPacked = uint8(stackOrder(firstStack)), 0
	gp.pc = abi.FuncPCABIInternal(goexit)
	gp.status = statusWaiting
}

// takeRecord returns a dead goroutine.
func (pp *p) takeRecord() *g {
	if pp.free.size == 0 && goroutines.free.size > 0 {
		lock(&goroutines.lock)
		for pp.free.size < freeLocalLimit/2 && goroutines.free.size > 0 {
			pp.free.push(goroutines.free.pop())
		}
		unlock(&goroutines.lock)
	}
	gp := pp.free.pop()
	if gp == nil {
		gp = new(g)
		lock(&goroutines.lock)
		goroutines.all = append(goroutines.all, gp)
		unlock(&goroutines.lock)
	}
	return gp
}

// extendRecords copies a long list before it is full, since append would hold up the other threads and any pause. The
// part that it copies never changes.
//
//go:noinline
func extendRecords() {
	lock(&goroutines.lock)
	old := goroutines.all
	goroutines.extendAt = 2 * cap(old)
	unlock(&goroutines.lock)
	longer := make([]*g, len(old), cap(old)+cap(old)/2)
	copyInterruptibly(unsafe.Pointer(&longer[0]), unsafe.Pointer(&old[0]), uintptr(len(old))*wordSize)
	lock(&goroutines.lock)
	goroutines.all = append(longer, goroutines.all[len(old):]...)
	goroutines.extendAt = cap(goroutines.all) - cap(goroutines.all)/8
	unlock(&goroutines.lock)
}

// goexit is the outermost frame of every goroutine. runtime/pprof knows it by this name.
//
//goral:topframe
func goexit() {
	gp := getg()
	fn := gp.start
	gp.start = nil
	fn()
	switchToScheduler(finishGoroutine)
}

func finishGoroutine(gp *g) {
	mp := getg().m
	locked := hasThreads && mp.lockedG == gp
	if gp.bubble != nil {
		if raceEnabled {
			raceRelease(gp, unsafe.Pointer(gp.bubble))
		}
		atomic.Xaddint32(&gp.bubble.members, -1)
		gp.bubble.leave()
	}
	mp.curg = nil
	mp.p.retire(gp)
	if locked {
		// The goroutine may have changed the thread's state in the kernel, so no other may use it.
		mp.lockedG = nil
		handOff(releaseP(mp))
		exitThread(mp)
	}
	schedule(mp)
}

// retire makes a goroutine's record available for reuse.
func (pp *p) retire(gp *g) {
	observe(eventExit, gp)
	if raceEnabled {
		raceEnd(gp)
	}
	if !gp.system {
		pp.goroutinesEnded++
	}
	gp.status = statusDead
	gp.defers, gp.panics, gp.boundM, gp.bubble, gp.labels = nil, nil, nil, nil, nil
	gp.inCallback, gp.panicOnFault, gp.fipsBypass, gp.fipsState = false, false, false, 0
	pp.freeStack(gp.stack)
	gp.stack = stack{}
	pp.free.push(gp)
	if pp.free.size >= freeLocalLimit {
		lock(&goroutines.lock)
		for pp.free.size > freeLocalLimit/2 {
			goroutines.free.push(pp.free.pop())
		}
		unlock(&goroutines.lock)
	}
}

// NumGoroutine returns the number of goroutines that exist.
func NumGoroutine() int {
	count := int64(1)
	for _, pp := range allProcessors() {
		count += pp.goroutinesStarted - pp.goroutinesEnded
	}
	return int(max(count, 1))
}
