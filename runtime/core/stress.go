// The stress mode, which exposes missing pointers in stack maps and layouts. With GORAL_STRESS=n, every nth
// allocation starts a collection, and each collection moves all stacks and poisons what it frees. The calls
// that follow it move the stack again, from their stack checks.

package runtime

import "internal/runtime/atomic"

var stress struct {
	period, count uint32
	calls         int32   // How many more may move their stack. Like work, it need not be exact.
	work          uintptr // The bytes collected with this period.
}

func initStress() {
	if n, ok := parseCount(getenv("GORAL_STRESS")); ok {
		stress.period = uint32(n)
	}
}

// stressAllocation is called for each allocation, since runs then hold one object.
func stressAllocation() {
	if atomic.Xadd(&stress.count, 1)%stress.period != 0 {
		return
	}
	collectIfAllowed()
	stress.calls = 8
	// So that a program with many allocations ends.
	const leastWork, workPerPeriod = 128 << 10, 256 << 20
	if stress.work += leastWork + gc.live + gc.stackBytes; stress.work > workPerPeriod {
		stress.period, stress.work = max(stress.period, stress.period*2), 0
	}
}

// stopCallsBelow makes stack checks fail from an address down, while stress.calls lasts.
//
//go:nosplit
func (gp *g) stopCallsBelow(addr uintptr) {
	if hasThreads && stress.calls > 0 && gp == gp.m.curg {
		gp.guard = max(gp.guard, addr)
	}
}

// stressCall returns only if the check failed for another reason than stopCallsBelow.
func stressCall(gp *g) {
	guard := atomic.Loaduintptr(&gp.guard)
	if guard == preemptGuard || guard <= gp.stack.lo+stackGuard {
		return
	}
	const step = 64
	depth := gp.stack.hi - min(guard, gp.sp) + step
	moveStack(gp, gp.stack.size())
	stress.calls--
	gp.unchanged, gp.guard = false, gp.stack.lo+stackGuard
	gp.stopCallsBelow(gp.stack.hi - depth)
	setg(gp)
	resume(gp.sp, gp.pc)
}

// poison fills memory with words that are neither addresses nor likely lengths.
func poison(addr, size uintptr) {
	for end := addr + size; addr < end; addr += wordSize {
		*wordAt(addr) = ^uintptr(0) / 0xff * 0xdb
	}
}

// poisonUnmarked spares the type at an object's end, which a stale word may still lead the marker to.
func (s *span) poisonUnmarked() {
	size := s.size
	if s.typed && s.kind != 0 {
		size -= wordSize
	}
	for index := range uintptr(s.count) {
		if !s.isMarked(index) {
			poison(s.base+index*s.size, size)
		}
	}
}
