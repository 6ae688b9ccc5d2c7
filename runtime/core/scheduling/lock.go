// Locks and events that block the thread.

package runtime

import "internal/runtime/atomic"

// A mutex also keeps its holder from being preempted.
type mutex struct {
	state uint32
}

const (
	unlocked = iota
	locked
	contended // Locked, and a thread may be asleep on it.
)

// lock and unlock have many callers, so only the hottest use the methods, which are inlined.
//
//go:nosplit
//go:noinline
func lock(l *mutex) { l.lock() }

//go:nosplit
//go:noinline
func unlock(l *mutex) { l.unlock() }

//go:nosplit
func (l *mutex) lock() {
	getg().m.locks++
	if hasThreads && !atomic.Cas(&l.state, unlocked, locked) {
		l.lockSlowly()
	}
}

//go:nosplit
func (l *mutex) unlock() {
	if hasThreads && atomic.Xchg(&l.state, unlocked) == contended {
		futexWake(&l.state, 1)
	}
	getg().m.locks--
}

//go:noinline
func (l *mutex) lockSlowly() {
	const spins, yields = 400, 2
	for try := range spins + yields {
		if atomic.Load(&l.state) == unlocked && atomic.Cas(&l.state, unlocked, locked) {
			return
		}
		if try >= spins {
			osyield()
		}
	}
	for atomic.Xchg(&l.state, contended) != unlocked {
		futexWait(&l.state, contended, -1)
	}
}

// An event lets one thread sleep until another signals it. It remembers one signal.
type event struct {
	state uint32
}

const (
	eventClear = iota
	eventSet
	eventAwaited
)

//go:nosplit
//go:noinline
func (e *event) signal() {
	if atomic.Xchg(&e.state, eventSet) == eventAwaited {
		futexWake(&e.state, 1)
	}
}

// wait consumes a signal. With a timeout that is not negative it may return false instead, perhaps early.
//
//go:nosplit
//go:noinline
func (e *event) wait(nanos int64) bool {
	for {
		if atomic.Cas(&e.state, eventClear, eventAwaited) {
			futexWait(&e.state, eventAwaited, nanos)
		}
		if atomic.Xchg(&e.state, eventClear) == eventSet {
			return true
		}
		if nanos >= 0 {
			return false
		}
	}
}
