// Copying and clearing values whose type is known only at run time.

//goral:pure

package runtime

import (
	"internal/abi"
	"internal/vector"
	"unsafe"
)

//go:nosplit
func typedmemmove(t *abi.Type, to, from unsafe.Pointer) {
	switch {
	case t.Size_ != wordSize:
		memmove(to, from, t.Size_)
	case t.PtrBytes == 0 && !vector.Unaligned && t.Align_ == wordSize:
		*(*uintptr)(to) = *(*uintptr)(from)
	case t.PtrBytes == 0:
		*(*[wordSize]byte)(to) = *(*[wordSize]byte)(from)
	default:
		*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(noescape(from))
	}
}

//go:nosplit
func typedmemclr(t *abi.Type, p unsafe.Pointer) { memclrNoHeapPointers(p, t.Size_) }
