// Hashing of bytes. It is not cryptographic, but each process has secret keys.

//goral:pure

package runtime

import (
	"internal/runtime/maps"
	"internal/vector"
	"math/bits"
	"unsafe"
)

var hashKeys [4]uint64

// fold multiplies two words and folds the product's halves together.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func load32(p unsafe.Pointer, offset uintptr) uint64 {
	return uint64(vector.Load32(unsafe.Add(p, offset)))
}
func load64(p unsafe.Pointer, offset uintptr) uint64 { return vector.Load64(unsafe.Add(p, offset)) }

// finishHash mixes the last two words. Where maps need it, the result has only 32 bits.
func finishHash(a, b, state uint64) uintptr {
	high, low := bits.Mul64(a^hashKeys[0], b^state^hashKeys[1])
	hash := fold(low^hashKeys[2], high^goldenRatio)
	if !maps.Use64BitHash {
		return uintptr(uint32(hash))
	}
	return uintptr(hash)
}

func memhash(p unsafe.Pointer, seed, size uintptr) uintptr {
	var a, b uint64
	state := uint64(seed) + uint64(size)*hashKeys[3]
	switch {
	case size >= 8:
		at := uintptr(0)
		if size > 32 {
			other := state
			for ; size-at > 32; at += 32 {
				state = fold(load64(p, at)^hashKeys[0], load64(p, at+8)^state^hashKeys[1])
				other = fold(load64(p, at+16)^hashKeys[2], load64(p, at+24)^other^hashKeys[3])
			}
			state ^= other
		}
		if size-at > 16 {
			state = fold(load64(p, at)^hashKeys[0], load64(p, at+8)^state^hashKeys[1])
		}
		a, b = load64(p, size-min(size, 16)), load64(p, size-8)
	case size >= 4:
		a, b = load32(p, 0), load32(p, size-4)
	case size > 0:
		bytes := (*[4]byte)(p)
		a = uint64(bytes[0]) | uint64(bytes[size/2%4])<<8 | uint64(bytes[(size-1)%4])<<16
	}
	return finishHash(a, b, state)
}

func hashWord(word uint64, seed uintptr) uintptr { return finishHash(word, 0, uint64(seed)) }

func memhash32(p unsafe.Pointer, seed uintptr) uintptr { return hashWord(load32(p, 0), seed) }
func memhash64(p unsafe.Pointer, seed uintptr) uintptr { return hashWord(load64(p, 0), seed) }

func strhash(p unsafe.Pointer, seed uintptr) uintptr {
	s := *(*string)(p)
	return memhash(unsafe.Pointer(unsafe.StringData(s)), seed, uintptr(len(s)))
}
