// reflect leaves it to the runtime that a float32 in a register is NaN-boxed.

package runtime

import "unsafe"

//go:linkname float32FromRegister reflect.archFloat32FromReg
func float32FromRegister(register uint64) float32 {
	low := uint32(register)
	return *(*float32)(unsafe.Pointer(&low))
}

//go:linkname float32ToRegister reflect.archFloat32ToReg
func float32ToRegister(f float32) uint64 {
	return 0xffffffff<<32 | uint64(*(*uint32)(unsafe.Pointer(&f)))
}
