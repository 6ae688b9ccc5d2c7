// Allocating objects. For each kind, a p has a run of free, zeroed objects that it takes in order.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"math/bits"
	"unsafe"
)

const goldenRatio = 0x9e3779b97f4a7c15

// zerobase is the address of every allocation of no bytes.
var zerobase uintptr

type run struct {
	next, end uintptr
	size      uintptr
	start     uintptr
	span      *span
	dirty     uintptr // The span's addresses below this need zeroing.
	sampleAt  uintptr // The object that the heap profile wants.
}

// An allocCache belongs to a p, and lies outside the heap.
type allocCache struct {
	// Finds the run for a type, or for arrays of a type in one size class.
	byType [512]struct {
		key uint64
		run *run
	}
	// What has been allocated from runs that are no longer current.
	objects, bytes uint64
	bySize         [sizeClasses]uint64 // Of the small objects.
	runs           [maxKinds]run
}

func newAllocCache() *allocCache { return (*allocCache)(allocForever(unsafe.Sizeof(allocCache{}))) }

func typeKey(t *abi.Type, class uintptr) (key uint64, slot uintptr) {
	addr := uintptr(unsafe.Pointer(t))
	return uint64(addr) | uint64(class)<<56, (addr>>4 + class*37) % uintptr(len(allocCache{}.byType))
}

//go:noinline
func newobject(t *abi.Type) unsafe.Pointer {
	key, slot := typeKey(t, 0)
	if entry := &getg().cache.byType[slot]; entry.key == key {
		if r := entry.run; r.next < r.end {
			addr := r.next
			r.next += r.size
			return unsafe.Pointer(addr)
		}
	}
	return allocSlowly(t.Size_, t, true, true)
}

// allocBytes returns zeroed memory for data without pointers.
//
//go:noinline
func allocBytes(size uintptr) unsafe.Pointer {
	if size-1 < 256 {
		if r := &getg().cache.runs[sizeClass(size)%maxKinds]; r.next < r.end {
			addr := r.next
			r.next += r.size
			return unsafe.Pointer(addr)
		}
	}
	return allocSlowly(size, nil, false, true)
}

// mallocgc returns size bytes for an array of t, which may be nil if it has no pointers. Only memory without
// pointers may come back not zeroed.
//
//go:noinline
func mallocgc(size uintptr, t *abi.Type, needZero bool) unsafe.Pointer {
	if size-1 < maxMasked {
		class := sizeClass(size)
		c := getg().cache
		r := &c.runs[class%maxKinds]
		if t != nil && t.PtrBytes != 0 {
			key, slot := typeKey(t, class)
			if c.byType[slot].key != key {
				return allocSlowly(size, t, false, needZero)
			}
			r = c.byType[slot].run
		}
		if r.next < r.end {
			addr := r.next
			r.next += r.size
			return unsafe.Pointer(addr)
		}
	}
	return allocSlowly(size, t, false, needZero)
}

func newarray(t *abi.Type, n int) unsafe.Pointer {
	overflow, size := bits.Mul(uint(t.Size_), uint(n))
	if overflow != 0 || size > maxAlloc || n < 0 {
		panic(plainError("runtime: allocation size out of range"))
	}
	return mallocgc(uintptr(size), t, true)
}

// allocSlowly handles every case. With single, it prepares newobject's fast path instead of mallocgc's.
func allocSlowly(size uintptr, t *abi.Type, single, needZero bool) unsafe.Pointer {
	if size == 0 {
		return unsafe.Pointer(&zerobase)
	}
	if atomic.Loaduintptr(&gc.allocated)+size > gc.trigger {
		collectIfAllowed(size)
	} else if stressing() {
		stressAllocation()
	}
	hasPointers := t != nil && t.PtrBytes != 0
	if hasPointers && t.TFlag&abi.TFlagGCMaskOnDemand != 0 {
		buildPointerMask(t)
	}
	mp := acquirem()
	c := getg().cache
	var r *run
	if size <= maxMasked || !hasPointers && size <= maxSmall {
		r = c.findRun(size, t, single)
	}
	var addr, stale uintptr
	switch {
	case r != nil:
		addr = c.take(r)
	case hasPointers && size+wordSize <= maxSmall:
		r = &c.runs[typedKinds+sizeClass(size+wordSize)]
		addr = c.take(r)
		*wordAt(addr + r.size - wordSize) = uintptr(unsafe.Pointer(t))
	default:
		withoutGrowing(func() { addr, stale = c.allocLarge(size, t, hasPointers, needZero) })
	}
	object := unsafe.Pointer(addr)
	if stressing() {
		noteAllocated(addr)
	}
	if r != nil && addr == r.sampleAt {
		r.sampleAt = 0
		recordSample(addr, r.size)
	} else if r == nil && isProfilingHeap() && bytesUntilSample() < size {
		recordSample(addr, alignUp(size, pageSize))
	}
	releasem(mp)
	if hasThreads && stale != 0 {
		// Here a signal can stop the goroutine, and the object counts as one without pointers.
		clearInterruptibly(object, stale)
		publish(0)
		(*spanSlot(pageOf(addr))).typed, *cardOf(addr) = hasPointers, 1
	}
	if stressing() {
		getg().stopCallsBelow(callerSP())
	}
	return object
}

// findRun returns nil if the objects must carry their type.
func (c *allocCache) findRun(size uintptr, t *abi.Type, single bool) *run {
	class := sizeClass(size)
	if t == nil || t.PtrBytes == 0 && !single {
		return &c.runs[class]
	}
	key, slot := typeKey(t, class)
	if single {
		key, slot = typeKey(t, 0)
	}
	entry := &c.byType[slot]
	if entry.key != key {
		id := class
		if t.PtrBytes != 0 {
			slotSize := classSize(class)
			mask := repeatedMask(t, slotSize/t.Size_)
			withoutGrowing(func() { id = maskedKind(slotSize, mask) })
			if id == 0 {
				return nil
			}
		}
		entry.key, entry.run = key, &c.runs[id]
	}
	return entry.run
}

//go:noinline
func (c *allocCache) take(r *run) uintptr {
	if r.next == r.end {
		c.refill(r)
	}
	addr := r.next
	r.next += r.size
	return addr
}

// refill finds the next run in the span, or in another.
func (c *allocCache) refill(r *run) {
	settled := c.settle(r)
	s := r.span
	var first uintptr
	if s != nil {
		first = s.nextWith(s.indexOf(r.end), ^uint64(0))
	}
	if s == nil || first == uintptr(s.count) {
		id := (uintptr(unsafe.Pointer(r)) - uintptr(unsafe.Pointer(&c.runs))) / unsafe.Sizeof(*r)
		withoutGrowing(func() { r.span, r.dirty = takeSpan(id) })
		s = r.span
		r.size = s.size
		r.dirty += s.base
		first = s.nextWith(0, ^uint64(0))
	}
	r.start = s.base + first*s.size
	r.next, r.end = r.start, s.base+s.nextWith(first, 0)*s.size
	if stressing() {
		r.end = r.start + s.size // So that every allocation takes the slow path.
	}
	if isProfilingHeap() {
		r.planSample()
	}
	if r.start < r.dirty {
		memclrNoHeapPointers(unsafe.Pointer(r.start), min(r.end, r.dirty)-r.start)
		if raceEnabled {
			raceForget(r.start, min(r.end, r.dirty)-r.start)
		}
	}
	publish(settled)
}

// publish counts bytes as allocated. It also orders the zeroing before it with every store after it, so that a
// thread that races to a new object finds no stale contents. The addition alone only keeps what is before it there;
// the load cannot pass the addition, and nothing can pass the load. Once for a run is enough.
func publish(size uintptr) {
	atomic.Xadduintptr(&gc.allocated, size)
	atomic.Loaduintptr(&gc.allocated)
}

// settle counts what has been taken from a run since it was last settled, and returns the bytes.
func (c *allocCache) settle(r *run) uintptr {
	size := r.next - r.start
	if size != 0 {
		c.bytes += uint64(size)
		count := uint64(uint32(size) / uint32(r.size))
		c.objects += count
		c.bySize[sizeClass(r.size)] += count
		r.start = r.next
	}
	return size
}

// settleAll makes the counts exact. With drop it also gives up the runs. It needs a stopped world.
//
//go:noinline
func (c *allocCache) settleAll(drop bool) {
	for id := range kinds.count {
		if r := &c.runs[id]; r.span != nil {
			gc.allocated += c.settle(r)
			if drop {
				*r = run{}
			}
		}
	}
}

// allocLarge leaves a long stale prefix to be cleared by the caller, since a pause would have to wait for it.
func (c *allocCache) allocLarge(size uintptr, t *abi.Type, hasPointers, needZero bool) (addr, stale uintptr) {
	const longestClear = 512 << 10
	size = alignUp(size, pageSize)
	lock(&heap.lock)
	s := newSpan()
	s.size, s.count, s.reciprocal, s.kind, s.mask = size, 1, 0, 0, 0
	s.typed, s.typ = hasPointers, t
	dirty := s.place(size >> pageShift)
	unlock(&heap.lock)
	if needZero = needZero || hasPointers; needZero && hasThreads && dirty > longestClear {
		s.typed, stale = false, dirty
	} else if needZero {
		memclrNoHeapPointers(unsafe.Pointer(s.base), dirty)
	}
	if raceEnabled {
		raceForget(s.base, dirty)
	}
	c.objects++
	c.bytes += uint64(size)
	publish(size)
	return s.base, stale
}

// usableSize returns how many bytes an allocation of this size has room for.
func usableSize(size uintptr, hasPointers bool) uintptr {
	var trailer uintptr
	if hasPointers && size > maxMasked {
		trailer = wordSize
	}
	if size+trailer > maxSmall {
		return alignUp(size, pageSize)
	}
	return classSize(sizeClass(size+trailer)) - trailer
}
