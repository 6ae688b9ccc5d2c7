// Growing slices.

//goral:unbound

package runtime

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

type slice struct {
	array    unsafe.Pointer
	len, cap int
}

// grownCapacity doubles small slices, and tends to a quarter more for large ones.
func grownCapacity(newLen, oldCap int) int {
	const small = 256
	if newLen < 0 || uint(newLen) > 2*uint(oldCap) {
		return newLen
	}
	if oldCap < small {
		return 2 * oldCap
	}
	capacity := uint(oldCap)
	for capacity < uint(newLen) {
		capacity += (capacity + 3*small) / 4
	}
	return max(int(capacity), newLen) // The former may have overflowed.
}

//go:noinline
func growslice(old unsafe.Pointer, newLen, oldCap, added int, elem *abi.Type) slice {
	if elem.Size_ == 0 && newLen >= 0 {
		return slice{unsafe.Pointer(&zerobase), newLen, newLen}
	}
	overflow, wanted := bits.Mul(uint(elem.Size_), uint(grownCapacity(newLen, oldCap)))
	if newLen < 0 || overflow != 0 || wanted > maxAlloc {
		panic(errorString("growslice: len out of range"))
	}
	size := usableSize(uintptr(wanted), elem.Pointers())
	capacity := size >> (bits.TrailingZeros(uint(elem.Size_)) & 63)
	if elem.Size_&(elem.Size_-1) != 0 {
		capacity = size / elem.Size_
	}
	if wordSize == 4 {
		capacity = min(capacity, 1<<31-1)
	}
	size = capacity * elem.Size_
	array := mallocgc(size, elem, false)
	if size > maxSmall {
		used := uintptr(newLen) * elem.Size_
		if expectDense(array, used); !elem.Pointers() {
			memclrNoHeapPointers(unsafe.Add(array, used), size-used)
		}
	}
	memmove(array, old, uintptr(newLen-added)*elem.Size_)
	return slice{array, newLen, int(capacity)}
}

// growsliceSpread serves append(s, t...), which as with gc never starts in a buffer of the caller's frame.
//
//go:noinline
func growsliceSpread(old unsafe.Pointer, newLen, oldCap, added int, elem *abi.Type) slice {
	return growslice(old, newLen, oldCap, added, elem)
}

//go:linkname makeNoZero internal/bytealg.MakeNoZero
func makeNoZero(n int) []byte {
	if uint(n) > maxAlloc {
		panicMakeSliceLen()
	}
	if n == 0 {
		return []byte{}
	}
	size := usableSize(uintptr(n), false)
	return unsafe.Slice((*byte)(mallocgc(size, nil, false)), size)[:n]
}
