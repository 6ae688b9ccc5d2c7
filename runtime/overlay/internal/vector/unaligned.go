//go:build goral.unaligned

package vector

import "unsafe"

// Unaligned says that an access at any address is cheap.
const Unaligned = true

// Load32 and Load64 read an integer in the machine's order, at an address that need not be aligned.
func Load32(p unsafe.Pointer) uint32 { return *(*uint32)(p) }
func Load64(p unsafe.Pointer) uint64 { return *(*uint64)(p) }
