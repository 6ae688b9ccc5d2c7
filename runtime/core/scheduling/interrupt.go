// Goroutines that a signal has stopped at an instruction without a stack map.
//
// The kernel has saved every register on the thread's signal stack, in a form that only it need understand. So the
// goroutine takes that stack along, with the handler still on it, and the thread takes a spare one. Whichever thread
// runs the goroutine next adopts the stack and returns from the handler.

package runtime

import "unsafe"

// A signalStack lies just above the stack that it describes.
type signalStack struct {
	thread *m           // Whose signals arrive on it, if anyone's.
	next   *signalStack // In signalStacks.all.
	spare  *signalStack // In signalStacks.spare.

	// While it holds a goroutine's registers.
	g                    *g
	sp, pc, link         uintptr // Where the goroutine stopped.
	handlerSP, handlerPC uintptr
}

var signalStacks struct {
	lock       mutex
	all, spare *signalStack
}

// registers returns a range that includes the stopped goroutine's registers.
func (s *signalStack) registers() (from, to uintptr) { return s.handlerSP, uintptr(unsafe.Pointer(s)) }

func (gp *g) isInterrupted() bool { return hasThreads && gp.interrupted != nil }

// isInterruptibleAt lets the caller of a pure function decide. Any assignment in the runtime may be a call of
// memmove, and most of its code must not wake on another thread in the middle of one.
func (gp *g) isInterruptibleAt(sp, pc, link uintptr) bool {
	flags := findFunc(pc).flags
	if flags&funcPure != 0 {
		var u unwinder
		for u.startInterrupted(gp, sp, pc, link); u.site.fn.flags&funcPure != 0; {
			u.next()
		}
		return u.site.fn.flags&(funcInterruptible|funcUnbound) != 0
	}
	return flags&funcInterruptible != 0
}

// yieldInterrupted follows the saving of the goroutine's registers.
func (mp *m) yieldInterrupted(gp *g) {
	if gp.guard != preemptGuard && stressInterruption() {
		gp.continueHere()
	}
	mp.yieldPreempted(gp)
}

// interruptions yields the signal stacks that hold a goroutine. It needs a stopped world.
func interruptions(yield func(*signalStack) bool) {
	for s := signalStacks.all; s != nil; s = s.next {
		if s.g != nil && !yield(s) {
			return
		}
	}
}
