// The heap profile. Only a program that imports runtime/pprof keeps one. Its records lie outside the heap.

package runtime

import (
	"internal/profilerecord"
	"unsafe"
)

// MemProfileRate is how many bytes are allocated, on average, between two samples.
var MemProfileRate int = 512 << 10

// A memBucket counts the samples of one size and stack.
type memBucket struct {
	next          *memBucket
	size          uintptr
	allocs, frees int64
	depth         int
	pcs           [1]uintptr // The first of depth.
}

func (b *memBucket) stack() []uintptr { return unsafe.Slice(&b.pcs[0], b.depth) }

// A memSample is a sampled object that is still alive.
type memSample struct {
	next   *memSample
	addr   uintptr
	bucket *memBucket
}

var memProfile struct {
	// The allocator's and the collector's ways in.
	sample func(c *allocCache, addr, size uintptr)
	sweep  func()

	lock       mutex
	buckets    *[4096]*memBucket
	live, free *memSample
}

//go:linkname startMemProfile runtime/pprof.runtime_startMemProfile
func startMemProfile() {
	memProfile.buckets = (*[4096]*memBucket)(allocForever(unsafe.Sizeof(*memProfile.buckets)))
	memProfile.sample, memProfile.sweep = sampleAllocation, sweepSamples
}

// sampleAllocation is offered the first object of each run.
func sampleAllocation(c *allocCache, addr, size uintptr) {
	rate := uint64(MemProfileRate)
	if MemProfileRate <= 0 || c.bytes < c.nextSample && rate > 1 || getg() != getg().m.curg {
		return
	}
	first := c.nextSample == 0
	if c.nextSample = c.bytes + 1 + rand()%(2*rate); first && rate > 1 && c.bytes < c.nextSample-rate {
		return
	}
	var pcs [profileDepth]uintptr
	stack := pcs[:callers(2, pcs[:])]
	hash := memhash(unsafe.Pointer(&pcs), size, uintptr(len(stack))*wordSize)

	lock(&memProfile.lock)
	link := &memProfile.buckets[hash%uintptr(len(memProfile.buckets))]
	for b := *link; b != nil; b = *link {
		if b.size == size && b.depth == len(stack) &&
			memequal(unsafe.Pointer(&b.pcs), unsafe.Pointer(&pcs), uintptr(b.depth)*wordSize) {
			break
		}
		link = &b.next
	}
	if *link == nil {
		b := (*memBucket)(allocForever(unsafe.Sizeof(memBucket{}) + uintptr(len(stack))*wordSize))
		b.size, b.depth = size, len(stack)
		copy(b.stack(), stack)
		*link = b
	}
	(*link).allocs++
	sample := memProfile.free
	if sample == nil {
		sample = (*memSample)(allocForever(unsafe.Sizeof(*sample)))
	}
	memProfile.free = sample.next
	*sample = memSample{memProfile.live, addr, *link}
	memProfile.live = sample
	unlock(&memProfile.lock)
}

// sweepSamples runs between marking and sweeping.
func sweepSamples() {
	for link := &memProfile.live; *link != nil; {
		sample := *link
		if s := spanOf(sample.addr); s.isMarked(s.indexOf(sample.addr)) {
			link = &sample.next
			continue
		}
		sample.bucket.frees++
		*link, sample.next, memProfile.free = sample.next, memProfile.free, sample
	}
}

func pprof_memProfileInternal(p []profilerecord.MemProfileRecord, inuseZero bool) (n int, ok bool) {
	if memProfile.buckets == nil {
		return 0, true
	}
	lock(&memProfile.lock)
	for _, b := range memProfile.buckets {
		for ; b != nil; b = b.next {
			if !inuseZero && b.allocs == b.frees {
				continue
			}
			if n < len(p) {
				p[n] = profilerecord.MemProfileRecord{
					AllocBytes: b.allocs * int64(b.size), FreeBytes: b.frees * int64(b.size),
					AllocObjects: b.allocs, FreeObjects: b.frees, Stack: b.stack(),
				}
			}
			n++
		}
	}
	unlock(&memProfile.lock)
	return n, n <= len(p)
}

// A MemProfileRecord describes the sampled objects of one stack.
type MemProfileRecord struct {
	AllocBytes, FreeBytes     int64
	AllocObjects, FreeObjects int64
	Stack0                    [32]uintptr
}

// InUseBytes returns the size of the objects that are still alive.
func (r *MemProfileRecord) InUseBytes() int64 { return r.AllocBytes - r.FreeBytes }

// InUseObjects returns their number.
func (r *MemProfileRecord) InUseObjects() int64 { return r.AllocObjects - r.FreeObjects }

// Stack returns the record's PCs.
func (r *MemProfileRecord) Stack() []uintptr { return untilZero(r.Stack0[:]) }

// MemProfile returns the number of records and, if p has room, the records.
func MemProfile(p []MemProfileRecord, inuseZero bool) (n int, ok bool) {
	records := make([]profilerecord.MemProfileRecord, len(p))
	if n, ok = pprof_memProfileInternal(records, inuseZero); ok {
		for i, r := range records[:n] {
			p[i] = MemProfileRecord{r.AllocBytes, r.FreeBytes, r.AllocObjects, r.FreeObjects, [32]uintptr{}}
			copy(p[i].Stack0[:], r.Stack)
		}
	}
	return n, ok
}
