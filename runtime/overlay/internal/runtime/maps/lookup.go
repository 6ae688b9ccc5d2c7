// Lookups for the commonest keys, which hash in line instead of calling the type's Hasher.

//goral:pure

package maps

import (
	"internal/abi"
	"internal/race"
	"internal/runtime/sys"
	"unsafe"
)

//go:linkname hashWord runtime.hashWord
func hashWord(word uint64, seed uintptr) uintptr

//go:linkname hashBytes runtime.memhash
//go:noescape
func hashBytes(p unsafe.Pointer, seed, size uintptr) uintptr

// The compiler's calls come here, and the elements lie in their slots.

//go:linkname lookup32 runtime.maplookup_fast32
//go:nosplit
func lookup32(typ *abi.MapType, m *Map, key uint32) (unsafe.Pointer, bool) {
	if race.Enabled && m != nil {
		race.ReadPC(unsafe.Pointer(m), sys.GetCallerPC(), 0)
	}
	return lookupWord(typ, m, key)
}

//go:linkname lookup64 runtime.maplookup_fast64
//go:nosplit
func lookup64(typ *abi.MapType, m *Map, key uint64) (unsafe.Pointer, bool) {
	if race.Enabled && m != nil {
		race.ReadPC(unsafe.Pointer(m), sys.GetCallerPC(), 0)
	}
	return lookupWord(typ, m, key)
}

// isReadable reports whether there is anything to look at.
func (m *Map) isReadable() bool {
	if m != nil && m.writing != 0 {
		fatal("concurrent map read and map write")
		return false
	}
	return m != nil && m.used != 0
}

// groupsFor returns the groups that a hash leads to. A small map is a table of one group.
func (m *Map) groupsFor(hash uintptr) groupsReference {
	if m.dirLen == 0 {
		return groupsReference{data: m.dirPtr}
	}
	return m.directoryAt(m.directoryIndex(hash)).groups
}

func lookupWord[K uint32 | uint64](typ *abi.MapType, m *Map, key K) (unsafe.Pointer, bool) {
	if !m.isReadable() {
		return unsafe.Pointer(&zeroVal), false
	}
	hash := hashWord(uint64(key), m.seed)
	groups := m.groupsFor(hash)
	for probe := makeProbeSeq(h1(hash), groups.lengthMask); ; probe = probe.next() {
		group := groups.group(typ, probe.offset)
		controls := *group.ctrls()
		for match := controls.matchH2(h2(hash)); match != 0; match = match.removeFirst() {
			if slot := group.key(typ, match.first()); *(*K)(slot) == key {
				return unsafe.Add(slot, typ.ElemOff), true
			}
		}
		if controls.matchEmpty() != 0 || probe.mask == 0 {
			return unsafe.Pointer(&zeroVal), false
		}
	}
}

//go:linkname lookupString runtime.maplookup_faststr
func lookupString(typ *abi.MapType, m *Map, key string) (unsafe.Pointer, bool) {
	if race.Enabled && m != nil {
		race.ReadPC(unsafe.Pointer(m), sys.GetCallerPC(), 0)
	}
	if !m.isReadable() {
		return unsafe.Pointer(&zeroVal), false
	}
	hash := hashBytes(unsafe.Pointer(unsafe.StringData(key)), m.seed, uintptr(len(key)))
	groups := m.groupsFor(hash)
	for probe := makeProbeSeq(h1(hash), groups.lengthMask); ; probe = probe.next() {
		group := groups.group(typ, probe.offset)
		controls := *group.ctrls()
		for match := controls.matchH2(h2(hash)); match != 0; match = match.removeFirst() {
			if slot := group.key(typ, match.first()); *(*string)(slot) == key {
				return unsafe.Add(slot, typ.ElemOff), true
			}
		}
		if controls.matchEmpty() != 0 || probe.mask == 0 {
			return unsafe.Pointer(&zeroVal), false
		}
	}
}

// Package reflect, and some modules, know the lookups by these names.

//go:linkname access32 runtime.mapaccess2_fast32
func access32(typ *abi.MapType, m *Map, key uint32) (unsafe.Pointer, bool) {
	return lookup32(typ, m, key)
}

//go:linkname access64 runtime.mapaccess2_fast64
func access64(typ *abi.MapType, m *Map, key uint64) (unsafe.Pointer, bool) {
	return lookup64(typ, m, key)
}

//go:linkname accessString runtime.mapaccess2_faststr
func accessString(typ *abi.MapType, m *Map, key string) (unsafe.Pointer, bool) {
	return lookupString(typ, m, key)
}
