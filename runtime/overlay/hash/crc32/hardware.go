// CRC-32 by the processor's own instructions, and by carry-less multiplication.
//
// A number here is a polynomial whose lowest bit is its highest power, and a state is a checksum inverted.

package crc32

import (
	"internal/byteorder"
	"internal/vector"
)

// power returns x to the n, modulo the polynomial.
func power(n int, polynomial uint32) uint64 {
	result := uint32(1 << 31)
	for range n {
		result = result>>1 ^ -(result&1)&polynomial
	}
	return uint64(result)
}

// mover returns the factor that moves a half of a vector this many bytes on. A product counts as 33 powers higher.
func mover(bytes int, polynomial uint32) uint64 { return power(8*bytes-33, polynomial) }

var ieee struct {
	by16, by64 vector.V
	table      *slicing8Table
}

func archAvailableIEEE() bool { return vector.Has(vector.Carryless) || vector.Has(vector.IEEE) }

func archInitIEEE() {
	if vector.Has(vector.Carryless) {
		ieee.by16 = vector.Of(mover(16+8, IEEE), mover(16, IEEE))
		ieee.by64 = vector.Of(mover(64+8, IEEE), mover(64, IEEE))
	}
	if !vector.Has(vector.IEEE) {
		ieee.table = slicingMakeTable(IEEE)
	}
}

// fold adds to next a vector with the remainder that x would have if it stood there.
func fold(x, by, next vector.V) vector.V {
	return vector.Xor(vector.Xor(vector.CarrylessLow(x, by), next), vector.CarrylessHigh(x, by))
}

// Long data is folded into 16 bytes with the same remainder.
func archUpdateIEEE(crc uint32, p []byte) uint32 {
	if len(p) < 64 || !vector.Has(vector.Carryless) {
		return updateShortIEEE(crc, p)
	}
	data, at := vector.At(p), 64
	a := vector.Xor(vector.Load(data, 0), vector.Of(uint64(^crc), 0))
	b, c, d := vector.Load(data, 16), vector.Load(data, 32), vector.Load(data, 48)
	for by := ieee.by64; at <= len(p)-64; at += 64 {
		a = fold(a, by, vector.Load(data, at))
		b = fold(b, by, vector.Load(data, at+16))
		c = fold(c, by, vector.Load(data, at+32))
		d = fold(d, by, vector.Load(data, at+48))
	}
	by := ieee.by16
	a = fold(fold(fold(a, by, b), by, c), by, d)
	for ; at <= len(p)-16; at += 16 {
		a = fold(a, by, vector.Load(data, at))
	}
	var folded [16]byte
	vector.Store(vector.At(folded[:]), 0, a)
	return updateShortIEEE(updateShortIEEE(^uint32(0), folded[:]), p[at:])
}

func updateShortIEEE(crc uint32, p []byte) uint32 {
	if !vector.Has(vector.IEEE) {
		return slicingUpdate(crc, ieee.table, p)
	}
	state := ^crc
	for ; len(p) >= 8; p = p[8:] {
		state = vector.Ieee64(state, byteorder.LEUint64(p))
	}
	for _, b := range p {
		state = vector.Ieee8(state, b)
	}
	return ^state
}

// Each step waits for the one before it, so three stretches of this many bytes are summed side by side.
const stretch = 256

var pastStretches [2]uint64

func archAvailableCastagnoli() bool { return vector.Has(vector.Castagnoli) }

func archInitCastagnoli() {
	pastStretches = [2]uint64{mover(stretch, Castagnoli), mover(2*stretch, Castagnoli)}
}

func movePast(state uint32, stretches int) uint64 {
	return vector.Low(vector.CarrylessLow(vector.Of(uint64(state), 0), vector.Of(pastStretches[stretches-1], 0)))
}

func archUpdateCastagnoli(crc uint32, p []byte) uint32 {
	state := ^crc
	for ; len(p) >= 3*stretch && vector.Has(vector.Carryless); p = p[3*stretch:] {
		var second, third uint32
		for at := 0; at < stretch; at += 16 {
			words := (*[2*stretch + 16]byte)(p[at:])
			state = stepTwice(state, words[:16])
			second = stepTwice(second, words[stretch:])
			third = stepTwice(third, words[2*stretch:])
		}
		state = vector.Castagnoli64(0, movePast(state, 2)^movePast(second, 1)) ^ third
	}
	for ; len(p) >= 8; p = p[8:] {
		state = vector.Castagnoli64(state, byteorder.LEUint64(p))
	}
	for _, b := range p {
		state = vector.Castagnoli8(state, b)
	}
	return ^state
}

func stepTwice(state uint32, p []byte) uint32 {
	return vector.Castagnoli64(vector.Castagnoli64(state, byteorder.LEUint64(p)), byteorder.LEUint64(p[8:]))
}
