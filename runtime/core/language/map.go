// Maps. Package internal/runtime/maps does the work, and defines the functions that read and assign.

//goral:unbound

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

func mapaccess2(t *abi.MapType, m *maps.Map, key unsafe.Pointer) (unsafe.Pointer, bool)
func mapaccess2_faststr(t *abi.MapType, m *maps.Map, key string) (unsafe.Pointer, bool)
func mapassign(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer
func mapassign_faststr(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer
func mapdelete_faststr(t *abi.MapType, m *maps.Map, key string)

func makemap(t *abi.MapType, hint int, m *maps.Map) *maps.Map {
	return maps.NewMap(t, uintptr(max(hint, 0)), m, maxHeap)
}

func makemap_small() *maps.Map { return maps.NewEmptyMap() }

func mapdelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) {
	if raceEnabled && m != nil {
		raceWriteFor(unsafe.Pointer(m), 1, callerPC())
		raceReadFor(key, t.Key.Size_, callerPC())
	}
	m.Delete(t, noescape(key))
}

func mapclear(t *abi.MapType, m *maps.Map) {
	if raceEnabled && m != nil {
		raceWriteFor(unsafe.Pointer(m), 1, callerPC())
	}
	m.Clear(t)
}

func mapIterStart(t *abi.MapType, m *maps.Map, it *maps.Iter) {
	if raceEnabled && m != nil {
		raceReadFor(unsafe.Pointer(m), 1, callerPC())
	}
	it = (*maps.Iter)(noescape(unsafe.Pointer(it)))
	it.Init(t, m)
	it.Next()
}

func mapIterNext(it *maps.Iter) {
	if raceEnabled && it.Map() != nil {
		raceReadFor(unsafe.Pointer(it.Map()), 1, callerPC())
	}
	(*maps.Iter)(noescape(unsafe.Pointer(it))).Advance()
}

func maplen(m *maps.Map) int {
	if m == nil {
		return 0
	}
	if raceEnabled {
		raceReadFor(unsafe.Pointer(m), 1, callerPC())
	}
	return int(m.Used())
}

//go:linkname mapsClone maps.clone
func mapsClone(m any) any {
	e := efaceOf(&m)
	if raceEnabled {
		raceReadFor(e.Data, 1, callerPC())
	}
	e.Data = unsafe.Pointer((*maps.Map)(e.Data).Clone((*abi.MapType)(unsafe.Pointer(e.Type))))
	return m
}

//go:linkname mapsTypeString internal/runtime/maps.typeString
func mapsTypeString(t *abi.Type) string { return typeString(t) }

//go:linkname mapsFatal internal/runtime/maps.fatal
func mapsFatal(message string) { fatal(message) }

// A map's seed need not be secret, since the hash's keys are.
//
//go:linkname mapsRand internal/runtime/maps.rand
func mapsRand() uint64 { return cheapWord() }

//go:linkname mapsMove internal/runtime/maps.typedmemmove
func mapsMove(t *abi.Type, to, from unsafe.Pointer) { typedmemmove(t, to, from) }

//go:linkname mapsClear internal/runtime/maps.typedmemclr
func mapsClear(t *abi.Type, p unsafe.Pointer) { typedmemclr(t, p) }

//go:linkname mapsNewArray internal/runtime/maps.newarray
func mapsNewArray(t *abi.Type, n int) unsafe.Pointer { return newarray(t, n) }

//go:linkname mapsNewObject internal/runtime/maps.newobject
func mapsNewObject(t *abi.Type) unsafe.Pointer { return newobject(t) }
