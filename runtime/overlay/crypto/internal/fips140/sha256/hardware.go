// SHA-256 by the processor's own instructions.

package sha256

import "internal/vector"

func block(dig *Digest, p []byte) {
	switch {
	case vector.Has(vector.SHA256Pairs | vector.Shuffles):
		blocksByPairs(&dig.h, p)
	case vector.Has(vector.SHA256Quads | vector.Shuffles):
		blocksByQuads(&dig.h, p)
	default:
		blockGeneric(dig, p)
	}
}

// words returns four big-endian words of the message.
func words(p []byte, at int) vector.V {
	return vector.Shuffle(vector.Load(vector.At(p), at), vector.Of(0x0405060700010203, 0x0c0d0e0f08090a0b))
}

func withConstants(w vector.V, round int) vector.V {
	return vector.Add32(vector.Load(vector.At(_K[:]), 4*round), w)
}

func blocksByPairs(h *[8]uint32, p []byte) {
	pair := func(i int) uint64 { return uint64(h[i])<<32 | uint64(h[i+1]) }
	abef, cdgh := vector.Of(pair(4), pair(0)), vector.Of(pair(6), pair(2))
	for ; len(p) >= chunk; p = p[chunk:] {
		x, y := abef, cdgh
		w0, w4, w8, w12 := words(p, 0), words(p, 16), words(p, 32), words(p, 48)
		for round := 0; round < 64; round += 4 {
			w := withConstants(w0, round)
			y = vector.Sha256Pair(y, x, w)
			x = vector.Sha256Pair(x, y, vector.Window(8, w, w))
			if round < 48 {
				w0 = vector.Sha256Schedule(w0, w4, w8, w12)
			}
			w0, w4, w8, w12 = w4, w8, w12, w0
		}
		abef, cdgh = vector.Add32(abef, x), vector.Add32(cdgh, y)
	}
	for i, both := range [...]uint64{vector.High(abef), vector.High(cdgh), vector.Low(abef), vector.Low(cdgh)} {
		h[2*i], h[2*i+1] = uint32(both>>32), uint32(both)
	}
}

func blocksByQuads(h *[8]uint32, p []byte) {
	state := vector.At(h[:])
	abcd, efgh := vector.Load(state, 0), vector.Load(state, 16)
	for ; len(p) >= chunk; p = p[chunk:] {
		x, y := abcd, efgh
		w0, w4, w8, w12 := words(p, 0), words(p, 16), words(p, 32), words(p, 48)
		for round := 0; round < 64; round += 4 {
			w := withConstants(w0, round)
			x, y = vector.Sha256QuadLow(x, y, w), vector.Sha256QuadHigh(x, y, w)
			if round < 48 {
				w0 = vector.Sha256Schedule(w0, w4, w8, w12)
			}
			w0, w4, w8, w12 = w4, w8, w12, w0
		}
		abcd, efgh = vector.Add32(abcd, x), vector.Add32(efgh, y)
	}
	vector.Store(state, 0, abcd)
	vector.Store(state, 16, efgh)
}
