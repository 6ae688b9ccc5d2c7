// Processors and their queues of runnable goroutines. Only the owner adds; any thread may take.

//goral:compact

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

const (
	queueSize     = 256
	maxProcessors = 1024
)

// The states of a p.
const (
	pIdle    = iota
	pRunning // A thread owns it.
	pSyscall // Its thread is in the kernel. Whoever changes this state owns it.
	pStopped
)

type p struct {
	id       int32
	status   uint32
	m        *m
	cache    *allocCache
	nextIdle *p

	slices   uint32 // Counts time slices. A goroutine from runNext shares its waker's.
	expired  uint32 // The monitor has found that the slice is over.
	switches uint32
	syscalls uint32

	switchesAtStart uint32 // When the world last started.

	runNext    uintptr // A *g that goes before the queue.
	head, tail uint32
	queue      [queueSize]uintptr // Of *g; goroutines.all keeps them alive.

	timers timerHeap
	marker marker
	free   gList
	stacks [stackOrders]stackList
	lastID uint64

	goroutinesStarted, goroutinesEnded int64

	seen observation // The monitor's.
}

var processors struct {
	all     [maxProcessors]*p
	created uint32
	active  uint32 // GOMAXPROCS.
}

// allProcessors includes those that a smaller GOMAXPROCS has retired, which may still have timers.
func allProcessors() []*p { return processors.all[:atomic.Load(&processors.created)] }

func activeProcessors() []*p { return processors.all[:atomic.Load(&processors.active)] }

func (pp *p) hasWork() bool {
	return atomic.Load(&pp.head) != atomic.Load(&pp.tail) || atomic.Loaduintptr(&pp.runNext) != 0
}

func (pp *p) pushNext(gp *g) {
	if old := atomic.Xchguintptr(&pp.runNext, uintptr(unsafe.Pointer(gp))); old != 0 {
		pp.push((*g)(unsafe.Pointer(old)))
	}
}

// push adds to the queue. A full one gives its older half to the global queue.
func (pp *p) push(gp *g) {
	if pp.tail-atomic.Load(&pp.head) == queueSize {
		lock(&sched.lock)
		for range queueSize / 2 {
			if old := pp.pop(); old != nil {
				sched.queue.push(old)
			}
		}
		unlock(&sched.lock)
	}
	pp.queue[pp.tail%queueSize] = uintptr(unsafe.Pointer(gp))
	atomic.Store(&pp.tail, pp.tail+1)
}

func (pp *p) takeNext() *g {
	if atomic.Loaduintptr(&pp.runNext) == 0 {
		return nil
	}
	return (*g)(unsafe.Pointer(atomic.Xchguintptr(&pp.runNext, 0)))
}

func (pp *p) pop() *g {
	for {
		head := atomic.Load(&pp.head)
		if head == pp.tail {
			return nil
		}
		gp := pp.queue[head%queueSize]
		if atomic.Cas(&pp.head, head, head+1) {
			return (*g)(unsafe.Pointer(gp))
		}
	}
}

// stealHalf moves half of the victim's queue to this one, which is empty.
func (pp *p) stealHalf(victim *p) bool {
	for {
		head := atomic.Load(&victim.head)
		size := atomic.Load(&victim.tail) - head
		if size == 0 {
			return false
		}
		if size > queueSize {
			continue // head was stale.
		}
		count := (size + 1) / 2
		for i := range count {
			pp.queue[(pp.tail+i)%queueSize] = victim.queue[(head+i)%queueSize]
		}
		if atomic.Cas(&victim.head, head, head+count) {
			atomic.Store(&pp.tail, pp.tail+count)
			return true
		}
	}
}

// takeGlobal returns a goroutine of the global queue, and moves up to extra more to this p's.
func (pp *p) takeGlobal(extra uint32) *g {
	if atomic.Load(&sched.queue.size) == 0 {
		return nil
	}
	lock(&sched.lock)
	gp := sched.queue.pop()
	for range min(extra, sched.queue.size/processors.active) {
		pp.push(sched.queue.pop())
	}
	unlock(&sched.lock)
	return gp
}
