//go:build !goral.unaligned

package vector

import (
	"internal/goarch"
	"unsafe"
)

// Unaligned says that an access at any address is cheap.
const Unaligned = false

// Load32 and Load64 read an integer in the machine's order, at an address that need not be aligned. They read the
// aligned ones that hold its first and its last byte, which cannot fault.
func Load32(p unsafe.Pointer) uint32 {
	skew := uintptr(p) % 4
	p = unsafe.Add(p, -skew)
	first, second := *(*uint32)(p), *(*uint32)(unsafe.Add(p, (skew+3)&4))
	if goarch.BigEndian {
		return first<<(8*skew) | second>>(-8*int(skew)&31)
	}
	return first>>(8*skew) | second<<(-8*int(skew)&31)
}

func Load64(p unsafe.Pointer) uint64 {
	skew := uintptr(p) % 8
	p = unsafe.Add(p, -skew)
	return Straddle64(*(*uint64)(p), *(*uint64)(unsafe.Add(p, (skew+7)&8)), skew)
}

// Straddle64 returns the word that starts skew bytes into the first of two neighbours. For 0 they must be the same.
func Straddle64(first, second uint64, skew uintptr) uint64 {
	if goarch.BigEndian {
		return first<<(8*skew&63) | second>>(-(8*skew)&63)
	}
	return first>>(8*skew&63) | second<<(-(8*skew)&63)
}
