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
	w := *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))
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
	at := 0
	for ; !vector.Available && at+16 <= len(s); at += 16 {
		a, b := word(s, at)^pattern, word(s, at+8)^pattern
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
	if vector.Available && len(s) >= 4*size {
		at = len(s) &^ (4*size - 1)
		count = countInVectors(s[:at], c)
	}
	for pattern := uint64(c) * lowBits; at+8 <= len(s); at += 8 {
		count += int(zeroBytes(word(s, at)^pattern) >> 7 * lowBits >> 56)
	}
	for ; at < len(s); at++ {
		if s[at] == c {
			count++
		}
	}
	return count
}

func Compare(a, b []byte) int { return CompareString(asString(a), asString(b)) }

//go:noinline
func CompareString(a, b string) int {
	shorter, at := min(len(a), len(b)), 0
	if vector.Available && shorter >= 4*size && word(a, 0) == word(b, 0) {
		at = skipEqual(a, b, shorter)
	}
	for ; at+8 <= shorter; at += 8 {
		if difference := word(a, at) ^ word(b, at); difference != 0 {
			at += bits.TrailingZeros64(difference) / 8
			break
		}
	}
	x, y := len(a), len(b)
	for ; at < shorter; at++ {
		if a[at] != b[at] {
			x, y = int(a[at]), int(b[at])
			break
		}
	}
	switch {
	case x < y:
		return -1
	case x > y:
		return 1
	}
	return 0
}
