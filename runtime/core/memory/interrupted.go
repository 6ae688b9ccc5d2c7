// What stands in for the cards of a goroutine that a signal has stopped in the middle of its writes.

//goral:compact

package runtime

// pushCopies stands in for the barrier of a memmove that a signal has stopped: it offers all that the words of a range
// point to.
func (w *marker) pushCopies(from, to uintptr) {
	for ; from < to && !w.exact; from += wordSize {
		target := *wordAt(from)
		if s := spanOf(target); s != nil && (s.mask != 0 || s.typed) && s.isMarked(s.indexOf(target)) {
			w.push(s.base+s.indexOf(target)*s.size, s.mask)
		}
		for v := variables.large; v != nil; v = v.next {
			if v.base <= target && target < v.to {
				w.push(v.base+itemVariable, uint64(v.pointers))
			}
		}
	}
}

// setCardsOfInterrupted is for a goroutine that goes on after a pause, which may have scanned an object that it is still
// filling. The first writes to a new object set no card.
func setCardsOfInterrupted(gp *g) {
	const mostFrames = 4 // The writer's, and those of the routines that copy or clear for it. Pure ones go deeper.
	s := gp.interrupted
	setCardsOfTargets(s.registers())
	var u unwinder
	u.startStopped(gp, nil)
	for frames := 0; u.valid() && frames < mostFrames; u.next() {
		setCardsOfTargets(u.sp(), min(u.callerSP(), gp.stack.hi))
		if u.site.fn.flags&funcPure == 0 {
			frames++
		}
	}
}

// setCardsOfTargets takes each word of a range for a pointer.
func setCardsOfTargets(from, to uintptr) {
	for ; from < to; from += wordSize {
		if target := *wordAt(from); inHeap(target) {
			*cardOf(target) = 1
		}
	}
}
