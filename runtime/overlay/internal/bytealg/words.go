// Searching and comparing eight bytes at a time, where there are no vectors or too few bytes for them.

package bytealg

import (
	"internal/goarch"
	"internal/vector"
	"math/bits"
	"unsafe"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// word returns eight bytes of s, the first in the lowest bits.
func word(s string, at int) uint64 {
	return firstLowest(vector.Load64(address(s, at)))
}

// stride is word for the loops that start at boundary(s).
func stride(s string, at int) uint64 { return firstLowest(*(*uint64)(address(s, at))) }

// boundary returns the first index from which words can be read cheaply. It is less than 8.
func boundary(s string) int {
	if vector.Unaligned {
		return 0
	}
	return int(-uintptr(address(s, 0)) % 8)
}

func address(s string, at int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at)
}

func firstLowest(w uint64) uint64 {
	if goarch.BigEndian {
		return bits.ReverseBytes64(w)
	}
	return w
}

// zeroBytes sets the top bit of each byte that is zero.
func zeroBytes(w uint64) uint64 { return ^((w&^highBits + ^uint64(highBits)) | w) & highBits }

func asString(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

func IndexByte(b []byte, c byte) int { return IndexByteString(asString(b), c) }

//go:noinline
func IndexByteString(s string, c byte) int {
	if vector.Available && len(s) >= size {
		return indexByteInVectors(s, c)
	}
	if len(s) < 8 {
		for i := range len(s) {
			if s[i] == c {
				return i
			}
		}
		return -1
	}
	pattern := uint64(c) * lowBits
	at := boundary(s)
	if at != 0 {
		if found := zeroBytes(word(s, 0) ^ pattern); found != 0 {
			return bits.TrailingZeros64(found) / 8
		}
	}
	for ; !vector.Available && at+16 <= len(s); at += 16 {
		a, b := stride(s, at)^pattern, stride(s, at+8)^pattern
		if ((a-lowBits)&^a|(b-lowBits)&^b)&highBits != 0 {
			break
		}
	}
	for ; at < len(s); at += 8 {
		at = min(at, len(s)-8)
		if found := zeroBytes(word(s, at) ^ pattern); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return -1
}

func Count(b []byte, c byte) int { return CountString(asString(b), c) }

//go:noinline
func CountString(s string, c byte) int {
	count, at := 0, 0
	for ; at < min(boundary(s), len(s)); at++ {
		if s[at] == c {
			count++
		}
	}
	if vector.Available && len(s) >= 4*size {
		whole := (len(s) - at) &^ (4*size - 1)
		count += countInVectors(s[at:at+whole], c)
		at += whole
	}
	for pattern := uint64(c) * lowBits; at+8 <= len(s); at += 8 {
		count += int(zeroBytes(stride(s, at)^pattern) >> 7 * lowBits >> 56)
	}
	for ; at < len(s); at++ {
		if s[at] == c {
			count++
		}
	}
	return count
}

func Compare(a, b []byte) int { return CompareString(asString(a), asString(b)) }

// leading returns the bytes from `at` as a number that orders like them.
func leading(s string, at int) uint64 { return bits.ReverseBytes64(word(s, at)) }

// prefix does so for the first n, which are 1 to 7. Some of them occur twice.
func prefix(s string, n int) uint64 {
	p := unsafe.Pointer(unsafe.StringData(s))
	if n < 4 {
		return uint64(*(*byte)(p))<<16 | uint64(*(*byte)(unsafe.Add(p, n>>1)))<<8 | uint64(*(*byte)(unsafe.Add(p, n-1)))
	}
	first, last := uint64(vector.Load32(p)), uint64(vector.Load32(unsafe.Add(p, n-4)))
	if goarch.BigEndian {
		return first<<32 | last
	}
	return bits.ReverseBytes64(last<<32 | first)
}

func order(x, y uint64) (sign int) {
	if x > y {
		sign = 1
	}
	if x < y {
		sign = -1
	}
	return sign
}

//go:noinline
func CompareString(a, b string) int {
	shorter := min(len(a), len(b))
	var x, y uint64
	if shorter >= 8 {
		if x, y = leading(a, 0), leading(b, 0); x == y {
			at := 8
			if vector.Available && shorter >= 4*size {
				at = skipEqual(a, b, shorter)
			}
			for at < shorter-8 && word(a, at) == word(b, at) {
				at += 8
			}
			at = min(at, shorter-8)
			x, y = leading(a, at), leading(b, at)
		}
	} else if shorter > 0 {
		x, y = prefix(a, shorter), prefix(b, shorter)
	}
	if x == y {
		x, y = uint64(len(a)), uint64(len(b))
	}
	return order(x, y)
}
