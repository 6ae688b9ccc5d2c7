// The hooks of reflect and internal/reflectlite.

//goral:unbound

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"math/bits"
	"unsafe"
)

//go:linkname reflectResolveNameOff reflect.resolveNameOff
func reflectResolveNameOff(_ unsafe.Pointer, offset int32) unsafe.Pointer {
	return resolveOffset(offset)
}

//go:linkname liteResolveNameOff internal/reflectlite.resolveNameOff
func liteResolveNameOff(_ unsafe.Pointer, offset int32) unsafe.Pointer { return resolveOffset(offset) }

//go:linkname reflectResolveTypeOff reflect.resolveTypeOff
func reflectResolveTypeOff(_ unsafe.Pointer, offset int32) unsafe.Pointer {
	return resolveOffset(offset)
}

//go:linkname liteResolveTypeOff internal/reflectlite.resolveTypeOff
func liteResolveTypeOff(_ unsafe.Pointer, offset int32) unsafe.Pointer { return resolveOffset(offset) }

//go:linkname reflectResolveTextOff reflect.resolveTextOff
func reflectResolveTextOff(_ unsafe.Pointer, offset int32) unsafe.Pointer { return resolveText(offset) }

//go:linkname reflectTypelinks reflect.typelinks
func reflectTypelinks() ([]unsafe.Pointer, [][]int32) {
	return []unsafe.Pointer{unsafe.Pointer(&constantsStart)}, [][]int32{typelinkOffsets}
}

//go:linkname reflectUnsafeNew reflect.unsafe_New
func reflectUnsafeNew(t *abi.Type) unsafe.Pointer { return newobject(t) }

//go:linkname liteUnsafeNew internal/reflectlite.unsafe_New
func liteUnsafeNew(t *abi.Type) unsafe.Pointer { return newobject(t) }

//go:linkname reflectUnsafeNewArray reflect.unsafe_NewArray
func reflectUnsafeNewArray(t *abi.Type, n int) unsafe.Pointer { return newarray(t, n) }

//go:linkname reflectIfaceE2I reflect.ifaceE2I
func reflectIfaceE2I(inter *abi.Type, from abi.EmptyInterface, to *abi.NonEmptyInterface) {
	to.ITab, to.Data = assertItab(inter, from.Type), from.Data
}

//go:linkname liteIfaceE2I internal/reflectlite.ifaceE2I
func liteIfaceE2I(inter *abi.Type, from abi.EmptyInterface, to *abi.NonEmptyInterface) {
	to.ITab, to.Data = assertItab(inter, from.Type), from.Data
}

//go:linkname reflectMemmove reflect.memmove
func reflectMemmove(to, from unsafe.Pointer, size uintptr) { memmove(to, from, size) }

//go:linkname reflectTypedmemmove reflect.typedmemmove
func reflectTypedmemmove(t *abi.Type, to, from unsafe.Pointer) {
	if raceEnabled {
		raceWriteFor(to, t.Size_, callerPC())
		raceReadFor(from, t.Size_, callerPC())
	}
	typedmemmove(t, to, from)
}

//go:linkname liteTypedmemmove internal/reflectlite.typedmemmove
func liteTypedmemmove(t *abi.Type, to, from unsafe.Pointer) { reflectTypedmemmove(t, to, from) }

//go:linkname reflectTypedmemclr reflect.typedmemclr
func reflectTypedmemclr(t *abi.Type, p unsafe.Pointer) { typedmemclr(t, p) }

//go:linkname reflectTypedmemclrpartial reflect.typedmemclrpartial
func reflectTypedmemclrpartial(_ *abi.Type, p unsafe.Pointer, _, size uintptr) {
	memclrNoHeapPointers(p, size)
}

//go:linkname reflectTypedarrayclear reflect.typedarrayclear
func reflectTypedarrayclear(t *abi.Type, p unsafe.Pointer, n int) {
	memclrNoHeapPointers(p, t.Size_*uintptr(n))
}

//go:linkname reflectTypedslicecopy reflect.typedslicecopy
func reflectTypedslicecopy(t *abi.Type, to, from slice) int {
	n := min(to.len, from.len)
	if raceEnabled {
		raceWriteFor(to.array, t.Size_*uintptr(n), callerPC())
		raceReadFor(from.array, t.Size_*uintptr(n), callerPC())
	}
	memmove(to.array, from.array, t.Size_*uintptr(n))
	return n
}

//go:linkname reflectTypehash reflect.typehash
func reflectTypehash(t *abi.Type, p unsafe.Pointer, seed uintptr) uintptr {
	return typehash(t, p, seed)
}

//go:linkname reflectVerifyNotInHeapPtr reflect.verifyNotInHeapPtr
func reflectVerifyNotInHeapPtr(addr uintptr) bool { return spanOf(addr) == nil }

//go:linkname reflectGrowslice reflect.growslice
func reflectGrowslice(t *abi.Type, old slice, more int) slice {
	added := more - (old.cap - old.len)
	grown := growslice(old.array, old.cap+added, old.cap, added, t)
	memclrNoHeapPointers(unsafe.Add(grown.array, uintptr(old.cap)*t.Size_), uintptr(added)*t.Size_)
	grown.len = old.len
	return grown
}

//go:linkname reflectUnsafeslice reflect.unsafeslice
func reflectUnsafeslice(t *abi.Type, p unsafe.Pointer, n int) {
	if p == nil && n > 0 {
		panicUnsafeSliceNil()
	}
	overflow, size := bits.Mul(uint(t.Size_), uint(n))
	if n < 0 || overflow != 0 {
		panicUnsafeSliceLen()
	}
	_ = unsafe.Slice((*byte)(p), size) // Panics past the end of the address space.
}

// reflectGcbits serves reflect's tests: it gives a byte for each word of what a pointer points to. In the heap,
// that is as many elements as the object has room for.
//
//go:linkname reflectGcbits reflect.gcbits
func reflectGcbits(pointer any) (words []byte) {
	e := efaceOf(&pointer)
	t := e.Type.Elem()
	if t.TFlag&abi.TFlagGCMaskOnDemand != 0 {
		buildPointerMask(t)
	}
	count := uintptr(1)
	if s := spanOf(uintptr(e.Data)); s != nil && t.Pointers() {
		count = s.size / t.Size_
	}
	for element := range count {
		words = append(words, make([]byte, int(element*t.Size_/wordSize)-len(words))...)
		for i := range t.PtrBytes / wordSize {
			words = append(words, *(*byte)(unsafe.Add(pointerMask(t), i/8))>>(i%8)&1)
		}
	}
	return words
}

//go:linkname reflectMakechan reflect.makechan
func reflectMakechan(t *abi.ChanType, size int) *hchan { return makechan(t, size) }

//go:linkname reflectChancap reflect.chancap
func reflectChancap(c *hchan) int { return chancap(c) }

//go:linkname reflectChanlen reflect.chanlen
func reflectChanlen(c *hchan) int { return chanlen(c) }

//go:linkname liteChanlen internal/reflectlite.chanlen
func liteChanlen(c *hchan) int { return chanlen(c) }

//go:linkname reflectChanclose reflect.chanclose
func reflectChanclose(c *hchan) { closechan(c) }

//go:linkname reflectChanrecv reflect.chanrecv
func reflectChanrecv(c *hchan, nonblocking bool, elem unsafe.Pointer) (selected, received bool) {
	return chanrecv(c, elem, !nonblocking)
}

//go:linkname reflectChansend0 reflect.chansend0
func reflectChansend0(c *hchan, elem unsafe.Pointer, nonblocking bool) bool {
	return chansend(c, elem, !nonblocking)
}

//go:linkname reflectMakemap reflect.makemap
func reflectMakemap(t *abi.MapType, hint int) *maps.Map { return makemap(t, hint, nil) }

//go:linkname reflectMaplen reflect.maplen
func reflectMaplen(m *maps.Map) int { return maplen(m) }

//go:linkname liteMaplen internal/reflectlite.maplen
func liteMaplen(m *maps.Map) int { return maplen(m) }

//go:linkname reflectMapclear reflect.mapclear
func reflectMapclear(t *abi.MapType, m *maps.Map) { mapclear(t, m) }

//go:linkname reflectMapaccess reflect.mapaccess
func reflectMapaccess(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer {
	if elem, ok := mapaccess2(t, m, key); ok {
		return elem
	}
	return nil
}

//go:linkname reflectMapaccessFaststr reflect.mapaccess_faststr
func reflectMapaccessFaststr(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer {
	if elem, ok := mapaccess2_faststr(t, m, key); ok {
		return elem
	}
	return nil
}

//go:linkname reflectMapassign0 reflect.mapassign0
func reflectMapassign0(t *abi.MapType, m *maps.Map, key, elem unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign(t, m, key), elem)
}

//go:linkname reflectMapassignFaststr0 reflect.mapassign_faststr0
func reflectMapassignFaststr0(t *abi.MapType, m *maps.Map, key string, elem unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign_faststr(t, m, key), elem)
}

//go:linkname reflectMapdelete reflect.mapdelete
func reflectMapdelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) { mapdelete(t, m, key) }

//go:linkname reflectMapdeleteFaststr reflect.mapdelete_faststr
func reflectMapdeleteFaststr(t *abi.MapType, m *maps.Map, key string) { mapdelete_faststr(t, m, key) }

// reflectCase has the layout of reflect.runtimeSelect.
type reflectCase struct {
	direction int
	_         unsafe.Pointer
	selectCase
}

//go:linkname reflectSelect reflect.rselect
func reflectSelect(all []reflectCase) (chosen int, received bool) {
	const send, receive, fallback = 1, 2, 3
	cases, origins := make([]selectCase, len(all)), make([]int, len(all))
	sends, count, otherwise := 0, 0, -1
	for _, direction := range [...]int{send, receive} {
		sends = count
		for i := range all {
			if all[i].direction == direction {
				cases[count], origins[count] = all[i].selectCase, i
				count++
			} else if all[i].direction == fallback {
				otherwise = i
			}
		}
	}
	order := make([]uint16, 2*count)
	chosen, received = selectgo(unsafe.SliceData(cases), unsafe.SliceData(order), sends, count-sends, otherwise < 0)
	if chosen < 0 {
		return otherwise, false
	}
	return origins[chosen], received
}
