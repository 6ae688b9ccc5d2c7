//go:build goral.unaligned

// Copying, clearing and comparing memory, where an access at any address is cheap. Assigning a small array loads
// all of it before it stores any.

//goral:pure

package runtime

import (
	"internal/vector"
	"unsafe"
)

// From this many bytes on, an instruction for long runs repays its slow start.
const runThreshold = 2048

// memmove covers short lengths with two pieces that overlap.
//
//go:nosplit
//go:noinline
func memmove(to, from unsafe.Pointer, n uintptr) {
	if n <= 16 {
		if n >= 8 {
			head, tail := *(*uint64)(from), *(*uint64)(unsafe.Add(from, n-8))
			*(*uint64)(to), *(*uint64)(unsafe.Add(to, n-8)) = head, tail
			noteCopy(to, n)
		} else if n >= 4 {
			head, tail := *(*uint32)(from), *(*uint32)(unsafe.Add(from, n-4))
			*(*uint32)(to), *(*uint32)(unsafe.Add(to, n-4)) = head, tail
			if wordSize == 4 {
				noteCopy(to, n)
			}
		} else if n > 0 {
			head, middle, tail := *(*byte)(from), *(*byte)(unsafe.Add(from, n/2)), *(*byte)(unsafe.Add(from, n-1))
			*(*byte)(to), *(*byte)(unsafe.Add(to, n/2)), *(*byte)(unsafe.Add(to, n-1)) = head, middle, tail
		}
		return
	}
	if bulkThreshold != 0 && n >= bulkThreshold {
		bulkCopy(to, from, n)
		return
	}
	// The ends are loaded first and stored last, since what lies between may overwrite them.
	end := int(n)
	first, last := vector.Load(from, 0), vector.Load(from, end-16)
	if n > 32 {
		second, nextToLast := vector.Load(from, 16), vector.Load(from, end-32)
		distance := uintptr(to) - uintptr(from)
		switch {
		case n <= 64 || distance == 0:
		case distance < n:
			at := end - 32
			for ; at >= 64; at -= 64 {
				copy32(to, from, at-32)
				copy32(to, from, at-64)
			}
			if at > 32 {
				copy32(to, from, at-32)
			}
		case vector.HasRuns && n >= runThreshold && -distance >= n && distance%32 == 0:
			// Some processors crawl if the two are aligned differently.
			vector.CopyRun(to, from, n)
		default:
			at := 32
			for ; at <= end-64; at += 64 {
				copy32(to, from, at)
				copy32(to, from, at+32)
			}
			if at < end-32 {
				copy32(to, from, at)
			}
		}
		vector.Store(to, 16, second)
		vector.Store(to, end-32, nextToLast)
	}
	vector.Store(to, 0, first)
	vector.Store(to, end-16, last)
	noteCopy(to, n)
}

// Where registers have 4 bytes, the compiler calls memmove or memclrNoHeapPointers for more than this.
type piece = [32]byte

//go:nosplit
func copy32(to, from unsafe.Pointer, at int) {
	*(*piece)(unsafe.Add(to, at)) = *(*piece)(unsafe.Add(from, at))
}

//go:nosplit
func clear64(p unsafe.Pointer) {
	*(*piece)(p) = piece{}
	*(*piece)(unsafe.Add(p, 32)) = piece{}
}

//go:nosplit
//go:noinline
func memclrNoHeapPointers(p unsafe.Pointer, n uintptr) {
	switch {
	case bulkThreshold != 0 && n >= bulkThreshold:
		bulkClear(p, n)
	case vector.HasRuns && n >= runThreshold:
		vector.ClearRun(p, n)
	case n > 64:
		for at := uintptr(0); at < n-64; at += 64 {
			clear64(unsafe.Add(p, at))
		}
		clear64(unsafe.Add(p, n-64))
	case n > 32:
		*(*[32]byte)(p) = [32]byte{}
		*(*[32]byte)(unsafe.Add(p, n-32)) = [32]byte{}
	case n > 16:
		*(*[16]byte)(p) = [16]byte{}
		*(*[16]byte)(unsafe.Add(p, n-16)) = [16]byte{}
	case n >= 8:
		*(*uint64)(p), *(*uint64)(unsafe.Add(p, n-8)) = 0, 0
	case n >= 4:
		*(*uint32)(p), *(*uint32)(unsafe.Add(p, n-4)) = 0, 0
	case n > 0:
		*(*byte)(p), *(*byte)(unsafe.Add(p, n/2)), *(*byte)(unsafe.Add(p, n-1)) = 0, 0, 0
	}
}

//go:nosplit
//go:noinline
func memequal(a, b unsafe.Pointer, n uintptr) bool {
	if n < 8 {
		if n >= 4 {
			return (load32(a, 0)^load32(b, 0))|(load32(a, n-4)^load32(b, n-4)) == 0
		}
		return n == 0 || *(*byte)(a) == *(*byte)(b) && *(*byte)(unsafe.Add(a, n/2)) == *(*byte)(unsafe.Add(b, n/2)) &&
			*(*byte)(unsafe.Add(a, n-1)) == *(*byte)(unsafe.Add(b, n-1))
	}
	if a == b {
		return true
	}
	if vector.Available && n > 16 {
		const all = 1<<vector.Size - 1
		at, last := 0, int(n)-16
		for ; at <= last-48; at += 64 {
			front := vector.And(sameBytes(a, b, at), sameBytes(a, b, at+16))
			if vector.Mask8(vector.And(front, vector.And(sameBytes(a, b, at+32), sameBytes(a, b, at+48)))) != all {
				return false
			}
		}
		same := sameBytes(a, b, last)
		for ; at < last; at += 16 {
			same = vector.And(same, sameBytes(a, b, at))
		}
		return vector.Mask8(same) == all
	}
	if vector.Available {
		return (load64(a, 0)^load64(b, 0))|(load64(a, n-8)^load64(b, n-8)) == 0
	}
	at := uintptr(0)
	for ; at+32 < n; at += 32 {
		if (load64(a, at)^load64(b, at))|(load64(a, at+8)^load64(b, at+8))|
			(load64(a, at+16)^load64(b, at+16))|(load64(a, at+24)^load64(b, at+24)) != 0 {
			return false
		}
	}
	for ; at+8 < n; at += 8 {
		if load64(a, at) != load64(b, at) {
			return false
		}
	}
	return load64(a, n-8) == load64(b, n-8)
}

//go:nosplit
func sameBytes(a, b unsafe.Pointer, at int) vector.V {
	return vector.Eq8(vector.Load(a, at), vector.Load(b, at))
}
