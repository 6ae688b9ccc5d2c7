// Interface values: making them, comparing them and finding their method tables.

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/atomic"
	"unsafe"
)

// An itabEntry records whether a type implements an interface. Once typ is set, it never changes.
type itabEntry struct {
	typ, inter *abi.Type
	itab       *abi.ITab // Nil if it does not.
	_          uintptr
}

// An itabTable is an open hash table that is read without a lock.
type itabTable struct {
	mask, count uintptr
	entries     [1]itabEntry // The first of mask+1.
}

var (
	itabLock  mutex
	noItabs   itabTable
	itabCache = &noItabs
)

// probe returns the nth place where an entry may be.
func (table *itabTable) probe(inter, typ *abi.Type, n uintptr) *itabEntry {
	hash := uintptr(typ.Hash^inter.Hash>>3) + n
	return (*itabEntry)(unsafe.Add(unsafe.Pointer(&table.entries), hash&table.mask*unsafe.Sizeof(itabEntry{})))
}

// find returns the entry, or the empty one where it belongs.
//
//go:noinline
func (table *itabTable) find(inter, typ *abi.Type) (entry *itabEntry, found bool) {
	for n := uintptr(0); ; n++ {
		entry = table.probe(inter, typ, n)
		have := (*abi.Type)(atomic.Loadp(unsafe.Pointer(&entry.typ)))
		if have == typ && entry.inter == inter {
			return entry, true
		} else if have == nil {
			return entry, false
		}
	}
}

//go:nosplit
//go:noinline
func findItab(inter, typ *abi.Type) *abi.ITab {
	if typ == nil || typ.TFlag&abi.TFlagUncommon == 0 {
		return nil
	}
	table := (*itabTable)(atomic.Loadp(unsafe.Pointer(&itabCache)))
	if entry := table.probe(inter, typ, 0); atomic.Loadp(unsafe.Pointer(&entry.typ)) == unsafe.Pointer(typ) && entry.inter == inter {
		return entry.itab
	}
	return table.findOrAdd(inter, typ)
}

//go:noinline
func (table *itabTable) findOrAdd(inter, typ *abi.Type) *abi.ITab {
	if entry, found := table.find(inter, typ); found {
		return entry.itab
	}
	lock(&itabLock)
	if itabCache.count >= itabCache.mask/4 {
		growItabCache()
	}
	entry, found := itabCache.find(inter, typ)
	if !found {
		entry.inter, entry.itab = inter, makeItab(inter, typ)
		atomic.StorepNoWB(unsafe.Pointer(&entry.typ), unsafe.Pointer(typ))
		itabCache.count++
	}
	unlock(&itabLock)
	return entry.itab
}

func assertItab(inter, typ *abi.Type) *abi.ITab {
	itab := findItab(inter, typ)
	if itab == nil {
		panicMissingMethod(inter, typ)
	}
	return itab
}

//go:noinline
func panicMissingMethod(inter, typ *abi.Type) {
	err := &TypeAssertionError{have: typ, want: inter}
	if typ != nil {
		err.missingMethod = matchMethods(inter, typ, nil)
	}
	panic(err)
}

func efaceeq(t *abi.Type, x, y unsafe.Pointer) bool {
	switch {
	case t == nil:
		return true
	case t.Equal == nil:
		panicUncomparable(t)
	case t.IsDirectIface():
		return x == y
	case t.Size_ == wordSize && t.Align_ == wordSize && t.TFlag&abi.TFlagRegularMemory != 0:
		return *(*uintptr)(x) == *(*uintptr)(y)
	}
	return t.Equal(noescape(x), noescape(y))
}

//go:noinline
func panicUncomparable(t *abi.Type) {
	panic(errorString("comparing uncomparable type " + typeString((*abi.Type)(noescape(unsafe.Pointer(t))))))
}

var (
	zeroVal       [abi.ZeroValSize]byte
	staticuint64s = [256]uint64{
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
		16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
		32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
		48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63,
		64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79,
		80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95,
		96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111,
		112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127,
		128, 129, 130, 131, 132, 133, 134, 135, 136, 137, 138, 139, 140, 141, 142, 143,
		144, 145, 146, 147, 148, 149, 150, 151, 152, 153, 154, 155, 156, 157, 158, 159,
		160, 161, 162, 163, 164, 165, 166, 167, 168, 169, 170, 171, 172, 173, 174, 175,
		176, 177, 178, 179, 180, 181, 182, 183, 184, 185, 186, 187, 188, 189, 190, 191,
		192, 193, 194, 195, 196, 197, 198, 199, 200, 201, 202, 203, 204, 205, 206, 207,
		208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219, 220, 221, 222, 223,
		224, 225, 226, 227, 228, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238, 239,
		240, 241, 242, 243, 244, 245, 246, 247, 248, 249, 250, 251, 252, 253, 254, 255,
	}
)

func getStaticuint64s() *[256]uint64 { return &staticuint64s }

// smallInteger returns the address of an integer of this size and value.
func smallInteger(value uint8, size uintptr) unsafe.Pointer {
	if goarch.BigEndian {
		return unsafe.Add(unsafe.Pointer(&staticuint64s[value]), 8-size)
	}
	return unsafe.Pointer(&staticuint64s[value])
}

//go:noinline
func convT16(v uint16) unsafe.Pointer {
	if v < 256 {
		return smallInteger(uint8(v), 2)
	}
	p := allocBytes(2)
	*(*uint16)(p) = v
	return p
}

//go:noinline
func convT32(v uint32) unsafe.Pointer {
	if v < 256 {
		return smallInteger(uint8(v), 4)
	}
	p := allocBytes(4)
	*(*uint32)(p) = v
	return p
}

//go:noinline
func convT64(v uint64) unsafe.Pointer {
	if v < 256 {
		return smallInteger(uint8(v), 8)
	}
	p := new(uint64)
	*p = v
	return unsafe.Pointer(p)
}

//go:noinline
func convTstring(v string) unsafe.Pointer {
	if v == "" {
		return unsafe.Pointer(&zeroVal)
	}
	p := new(string)
	*p = v
	return unsafe.Pointer(p)
}

//go:noinline
func convTslice(v []byte) unsafe.Pointer {
	if v == nil {
		return unsafe.Pointer(&zeroVal)
	}
	p := new([]byte)
	*p = v
	return unsafe.Pointer(p)
}
