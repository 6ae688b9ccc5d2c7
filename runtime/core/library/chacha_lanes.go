//go:build goral.lanes

// The blocks of ChaCha8Rand, as https://c2sp.org/chacha8rand defines them: four at once, one in each lane.

package runtime

import (
	"internal/vector"
	"unsafe"
)

func chachaSplat(x uint32) vector.V {
	both := uint64(x)<<32 | uint64(x)
	return vector.Of(both, both)
}

// The halves of a quarter round, which differ in how far they rotate.
func chachaFirst(a, b, c, d vector.V) (_, _, _, _ vector.V) {
	a = vector.Add32(a, b)
	d = vector.Xor(d, a)
	d = vector.Or(vector.Shl32(16, d), vector.Shr32U(16, d))
	c = vector.Add32(c, d)
	b = vector.Xor(b, c)
	return a, vector.Or(vector.Shl32(12, b), vector.Shr32U(20, b)), c, d
}

func chachaSecond(a, b, c, d vector.V) (_, _, _, _ vector.V) {
	a = vector.Add32(a, b)
	d = vector.Xor(d, a)
	d = vector.Or(vector.Shl32(8, d), vector.Shr32U(24, d))
	c = vector.Add32(c, d)
	b = vector.Xor(b, c)
	return a, vector.Or(vector.Shl32(7, b), vector.Shr32U(25, b)), c, d
}

//go:linkname chachaBlock internal/chacha8rand.block
func chachaBlock(seed *[4]uint64, blocks *[32]uint64, counter uint32) {
	const keyRow = 4
	rows := unsafe.Pointer(blocks)
	row := func(i int) vector.V { return vector.Load(rows, i*vector.Size) }
	set := func(i int, x vector.V) { vector.Store(rows, i*vector.Size, x) }
	// The key's rows wait there to be added at the end. Machines with lanes are little-endian.
	for i, word := range (*[8]uint32)(unsafe.Pointer(seed)) {
		set(keyRow+i, chachaSplat(word))
	}
	a0, a1, a2, a3 := chachaSplat(0x61707865), chachaSplat(0x3320646e), chachaSplat(0x79622d32), chachaSplat(0x6b206574)
	b0, b1, b2, b3, c0, c1, c2, c3 := row(4), row(5), row(6), row(7), row(8), row(9), row(10), row(11)
	d0, d1 := vector.Add32(chachaSplat(counter), vector.Of(1<<32, 3<<32|2)), chachaSplat(0)
	d2, d3 := d1, d1
	// Rounds take turns between the columns and the diagonals, which the rows' order brings into line.
	for round := range 8 {
		a0, b0, c0, d0 = chachaSecond(chachaFirst(a0, b0, c0, d0))
		a1, b1, c1, d1 = chachaSecond(chachaFirst(a1, b1, c1, d1))
		a2, b2, c2, d2 = chachaSecond(chachaFirst(a2, b2, c2, d2))
		a3, b3, c3, d3 = chachaSecond(chachaFirst(a3, b3, c3, d3))
		c0, c1, c2, c3 = c2, c3, c0, c1
		if round&1 == 0 {
			b0, b1, b2, b3, d0, d1, d2, d3 = b1, b2, b3, b0, d3, d0, d1, d2
		} else {
			b0, b1, b2, b3, d0, d1, d2, d3 = b3, b0, b1, b2, d1, d2, d3, d0
		}
	}
	four := func(i int, w, x, y, z vector.V) {
		set(i, w)
		set(i+1, x)
		set(i+2, y)
		set(i+3, z)
	}
	four(0, a0, a1, a2, a3)
	four(4, vector.Add32(row(4), b0), vector.Add32(row(5), b1), vector.Add32(row(6), b2), vector.Add32(row(7), b3))
	four(8, vector.Add32(row(8), c0), vector.Add32(row(9), c1), vector.Add32(row(10), c2), vector.Add32(row(11), c3))
	four(12, d0, d1, d2, d3)
}
