// Copies and clears that no pause should wait for. The caller may go on on another thread.

//goral:unbound

package runtime

import "unsafe"

//go:noinline
func copyInterruptibly(to, from unsafe.Pointer, size uintptr) { memmove(to, from, size) }

//go:nosplit
//go:noinline
func clearInterruptibly(p unsafe.Pointer, size uintptr) { memclrNoHeapPointers(p, size) }
