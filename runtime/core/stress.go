// The stress mode, which exposes missing pointers in stack maps and layouts. With GORAL_STRESS=n, every nth
// allocation starts a collection, and each collection moves all stacks and poisons what it frees.

package runtime

import "internal/runtime/atomic"

var stress struct {
	period, count uint32
}

func initStress() {
	if n, ok := parseCount(getenv("GORAL_STRESS")); ok {
		stress.period = uint32(n)
	}
}

// stressAllocation is called for each allocation, since runs then hold one object.
func stressAllocation() {
	if atomic.Xadd(&stress.count, 1)%stress.period == 0 {
		collectIfAllowed()
	}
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
