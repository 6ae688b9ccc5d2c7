// The heap profile. A program keeps one if it imports runtime/pprof or changes the rate. Its records lie outside the heap.

//goral:compact

package runtime

import (
	"internal/profilerecord"
	"math/bits"
	"unsafe"
)

// MemProfileRate is how many bytes are allocated, on average, between two samples.
var MemProfileRate int = defaultProfileRate

const defaultProfileRate = 512 << 10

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
	next    *memSample
	addr    uintptr
	bucket  *memBucket
	counted bool // The profile shows the heap as the last collection left it.
}

func (s *memSample) count() {
	if !s.counted {
		s.counted = true
		s.bucket.allocs++
	}
}

var memProfile struct {
	wanted     bool
	lock       mutex
	buckets    *[4096]*memBucket
	live, free *memSample
	bytes      uintptr // Of the buckets.
}

//go:linkname startMemProfile runtime/pprof.runtime_startMemProfile
func startMemProfile() { memProfile.wanted = true }

func isProfilingHeap() bool {
	return MemProfileRate > 0 && (memProfile.wanted || MemProfileRate != defaultProfileRate)
}

// bytesUntilSample draws from an exponential distribution. That has no memory, so each run may draw afresh.
func bytesUntilSample() uintptr {
	if MemProfileRate == 1 {
		return 0
	}
	// Short distances count most, and there this series for the logarithm is nearly exact.
	const ln2 = 0.693147
	random := cheapWord() | 1
	zeros := bits.LeadingZeros64(random)
	x := float64(int64(random<<zeros>>1)) / (1 << 63)
	z := (1 - x) / (1 + x)
	distance := float64(zeros)*ln2 + 2*z*(1+z*z/3+z*z*z*z/5)
	return uintptr(int64(distance * float64(MemProfileRate)))
}

// planSample cuts a new run short, so that the next object to be sampled is the only one of its run.
func (r *run) planSample() {
	if r.sampleAt != r.start {
		distance := bytesUntilSample()
		if distance >= r.end-r.start {
			return
		}
		r.sampleAt = r.start + distance/r.size*r.size
	}
	r.end = max(r.sampleAt, r.start+r.size)
}

func recordSample(addr, size uintptr) {
	if getg() != getg().m.curg {
		return
	}
	const allocatorFrames = 6 // At most. A profile hides them, so they must not count.
	var pcs [profileDepth + allocatorFrames]uintptr
	stack := pcs[:callers(2, pcs[:])]
	hash := memhash(unsafe.Pointer(&pcs), size, uintptr(len(stack))*wordSize)

	lock(&memProfile.lock)
	if memProfile.buckets == nil {
		memProfile.buckets = (*[4096]*memBucket)(allocForever(unsafe.Sizeof(*memProfile.buckets)))
	}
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
		memProfile.bytes += unsafe.Sizeof(memBucket{}) + uintptr(len(stack))*wordSize
		copy(b.stack(), stack)
		*link = b
	}
	sample := memProfile.free
	if sample == nil {
		sample = (*memSample)(allocForever(unsafe.Sizeof(*sample)))
	}
	memProfile.free = sample.next
	*sample = memSample{memProfile.live, addr, *link, false}
	memProfile.live = sample
	unlock(&memProfile.lock)
}

// sweepSamples runs between marking and sweeping.
func sweepSamples() {
	lock(&memProfile.lock)
	for link := &memProfile.live; *link != nil; {
		sample := *link
		s := spanOf(sample.addr)
		if s.epoch != gc.epoch {
			sample.count()
		}
		if s.epoch == gc.epoch || s.isMarked(s.indexOf(sample.addr)) {
			link = &sample.next
			continue
		}
		sample.bucket.frees++
		*link, sample.next, memProfile.free = sample.next, memProfile.free, sample
	}
	unlock(&memProfile.lock)
}

func pprof_memProfileInternal(p []profilerecord.MemProfileRecord, inuseZero bool) (n int, ok bool) {
	if memProfile.buckets == nil {
		return 0, true
	}
	lock(&memProfile.lock)
	for sample := memProfile.live; sample != nil && gc.cycles == 0; sample = sample.next {
		sample.count()
	}
	for _, b := range memProfile.buckets {
		for ; b != nil; b = b.next {
			if b.allocs == 0 || !inuseZero && b.allocs == b.frees {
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
