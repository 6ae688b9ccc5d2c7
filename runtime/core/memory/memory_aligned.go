//go:build !goral.unaligned

// Copying, clearing and comparing memory, where a misaligned access may be emulated in a trap.

//goral:pure

package runtime

import (
	"internal/vector"
	"unsafe"
)

//go:nosplit
func elementAt[T any](p unsafe.Pointer, offset uintptr) *T { return (*T)(unsafe.Add(p, offset)) }

// bytesToBoundary returns how far p is below a multiple of 8.
//
//go:nosplit
func bytesToBoundary(p unsafe.Pointer) uintptr { return -uintptr(p) % 8 }

// memmove copies whatever may hold pointers by itself, since the collector knows it by its address.
//
//go:nosplit
//go:noinline
func memmove(to, from unsafe.Pointer, n uintptr) {
	distance := uintptr(to) - uintptr(from)
	if distance%wordSize != 0 || n < wordSize {
		moveSkewed(to, from, n)
		return
	}
	// Words lie between these two.
	start := -uintptr(to) % wordSize
	end := n - (n-start)%wordSize
	type block = [8]uintptr
	const blockSize = unsafe.Sizeof(block{})
	if distance >= n {
		at := uintptr(0)
		for ; at < start; at++ {
			*elementAt[byte](to, at) = *elementAt[byte](from, at)
		}
		for ; at+blockSize <= end; at += blockSize {
			*elementAt[block](to, at) = *elementAt[block](from, at)
		}
		for ; at < end; at += wordSize {
			*elementAt[uintptr](to, at) = *elementAt[uintptr](from, at)
		}
		for ; at < n; at++ {
			*elementAt[byte](to, at) = *elementAt[byte](from, at)
		}
	} else {
		at := n
		for ; at > end; at-- {
			*elementAt[byte](to, at-1) = *elementAt[byte](from, at-1)
		}
		for ; at >= start+blockSize; at -= blockSize {
			*elementAt[block](to, at-blockSize) = *elementAt[block](from, at-blockSize)
		}
		for ; at > start; at -= wordSize {
			*elementAt[uintptr](to, at-wordSize) = *elementAt[uintptr](from, at-wordSize)
		}
		for ; at > 0; at-- {
			*elementAt[byte](to, at-1) = *elementAt[byte](from, at-1)
		}
	}
	noteCopy(to, n)
}

// moveSkewed makes each word of the destination from two of the source.
//
//go:nosplit
func moveSkewed(to, from unsafe.Pointer, n uintptr) {
	const fewestForWords = 16
	distance := uintptr(to) - uintptr(from)
	skew := -distance % 8
	if distance >= n {
		at := uintptr(0)
		if n >= fewestForWords {
			for ; at < bytesToBoundary(to); at++ {
				*elementAt[byte](to, at) = *elementAt[byte](from, at)
			}
			for first := *elementAt[uint64](from, at-skew); at+8 <= n; at += 8 {
				second := *elementAt[uint64](from, at-skew+8)
				*elementAt[uint64](to, at), first = vector.Straddle64(first, second, skew), second
			}
		}
		for ; at < n; at++ {
			*elementAt[byte](to, at) = *elementAt[byte](from, at)
		}
		return
	}
	at := n
	if n >= fewestForWords {
		for ; (uintptr(to)+at)%8 != 0; at-- {
			*elementAt[byte](to, at-1) = *elementAt[byte](from, at-1)
		}
		for second := *elementAt[uint64](from, at-skew); at >= 8; at -= 8 {
			first := *elementAt[uint64](from, at-skew-8)
			*elementAt[uint64](to, at-8), second = vector.Straddle64(first, second, skew), first
		}
	}
	for ; at > 0; at-- {
		*elementAt[byte](to, at-1) = *elementAt[byte](from, at-1)
	}
}

//go:nosplit
//go:noinline
func memclrNoHeapPointers(p unsafe.Pointer, n uintptr) {
	type block = [8]uintptr
	at := uintptr(0)
	for start := min(-uintptr(p)%wordSize, n); at < start; at++ {
		*elementAt[byte](p, at) = 0
	}
	for ; at+unsafe.Sizeof(block{}) <= n; at += unsafe.Sizeof(block{}) {
		*elementAt[block](p, at) = block{}
	}
	for ; at+wordSize <= n; at += wordSize {
		*elementAt[uintptr](p, at) = 0
	}
	for ; at < n; at++ {
		*elementAt[byte](p, at) = 0
	}
}

//go:nosplit
//go:noinline
func memequal(a, b unsafe.Pointer, n uintptr) bool {
	if n < 8 {
		for at := range n {
			if *elementAt[byte](a, at) != *elementAt[byte](b, at) {
				return false
			}
		}
		return true
	}
	if a == b {
		return true
	}
	at := bytesToBoundary(a)
	if at != 0 && load64(a, 0) != load64(b, 0) {
		return false
	}
	if skew := (uintptr(b) + at) % 8; skew == 0 {
		for ; at+32 <= n; at += 32 {
			x, y := elementAt[[4]uint64](a, at), elementAt[[4]uint64](b, at)
			if (x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3]) != 0 {
				return false
			}
		}
		for ; at+8 <= n; at += 8 {
			if *elementAt[uint64](a, at) != *elementAt[uint64](b, at) {
				return false
			}
		}
	} else {
		for first := *elementAt[uint64](b, at-skew); at+8 <= n; at += 8 {
			second := *elementAt[uint64](b, at-skew+8)
			if *elementAt[uint64](a, at) != vector.Straddle64(first, second, skew) {
				return false
			}
			first = second
		}
	}
	return at == n || load64(a, n-8) == load64(b, n-8)
}
