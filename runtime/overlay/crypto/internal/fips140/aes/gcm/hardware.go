// GCM by the processor's AES and carry-less multiplication.
//
// With the bytes of its blocks reversed and its key doubled, GHASH is the POLYVAL of RFC 8452. There a product
// is divided by x^128, which takes only two more multiplications.

package gcm

import (
	"crypto/internal/fips140/aes"
	"crypto/internal/fips140/subtle"
	"crypto/internal/fips140deps/byteorder"
	"internal/vector"
)

const (
	// The terms of the field's polynomial from x^64 to x^127.
	polynomial = 0xc2 << 56
	// This many blocks share one reduction.
	batch = 8
)

type power struct{ value, halves vector.V }

// The powers of the hash key, the highest first.
type gcmPlatformData struct{ powers [batch]power }

func checkGenericIsExpected() {}

func inHardware() bool { return aes.InHardware() && vector.Has(vector.Carryless) }

func swapped(x vector.V) vector.V { return vector.Window(8, x, x) }

// halves returns the sum of the two halves, for Karatsuba's middle product.
func halves(x vector.V) vector.V { return vector.Xor(swapped(x), x) }

func initGCM(g *GCM) {
	if !inHardware() {
		return
	}
	var block [gcmBlockSize]byte
	aes.EncryptBlockInternal(&g.cipher, block[:], block[:])
	high, low := byteorder.BEUint64(block[:]), byteorder.BEUint64(block[8:])
	carry := high >> 63
	key := vector.Of(low<<1|carry, (high<<1|low>>63)^-carry&polynomial)
	clear(block[:])
	for i := batch - 1; i >= 0; i-- {
		g.powers[i] = power{key, halves(key)}
		key = g.hashBlocks(key, block[:])
	}
}

// hashBlocks takes whole blocks.
func (g *GCM) hashBlocks(sum vector.V, p []byte) vector.V {
	var zero vector.V
	reversal, modulus := vector.Reversal(), vector.Of(polynomial, 0)
	for at := 0; at < len(p); {
		var low, middle, high vector.V
		for i := max(0, batch-(len(p)-at)/gcmBlockSize); i < batch; i++ {
			x := vector.Xor(vector.Shuffle(vector.Load(vector.At(p), at), reversal), sum)
			key := g.powers[i]
			middle = vector.Xor(middle, vector.CarrylessLow(halves(x), key.halves))
			low = vector.Xor(low, vector.CarrylessLow(x, key.value))
			high = vector.Xor(high, vector.CarrylessHigh(x, key.value))
			sum, at = zero, at+gcmBlockSize
		}
		middle = vector.Xor(middle, vector.Xor(low, high))
		low = vector.Xor(low, vector.Window(8, zero, middle))
		high = vector.Xor(high, vector.Window(8, middle, zero))
		low = vector.Xor(swapped(low), vector.CarrylessLow(low, modulus))
		sum = vector.Xor(vector.Xor(swapped(low), high), vector.CarrylessLow(low, modulus))
	}
	return sum
}

// hash pads the last block with zeros.
func (g *GCM) hash(sum vector.V, p []byte) vector.V {
	whole := len(p) &^ (gcmBlockSize - 1)
	if whole > 0 {
		sum = g.hashBlocks(sum, p[:whole])
	}
	if whole < len(p) {
		var last [gcmBlockSize]byte
		copy(last[:], p[whole:])
		sum = g.hashBlocks(sum, last[:])
	}
	return sum
}

// hashBoth ends with a block of the two lengths.
func (g *GCM) hashBoth(first, second []byte) vector.V {
	var zeros [gcmBlockSize]byte
	sum := g.hash(g.hash(vector.V{}, first), second)
	return g.hashBlocks(vector.Xor(sum, vector.Of(8*uint64(len(second)), 8*uint64(len(first)))), zeros[:])
}

type counter struct{ low, high uint64 }

func (g *GCM) firstCounter(nonce []byte) counter {
	if len(nonce) == gcmStandardNonceSize {
		return counter{uint64(byteorder.BEUint32(nonce[8:]))<<32 | 1, byteorder.BEUint64(nonce)}
	}
	sum := g.hashBoth(nil, nonce)
	return counter{vector.Low(sum), vector.High(sum)}
}

// crypt starts with the counter after the first, which is the tag's.
func (g *GCM) crypt(out, in []byte, first counter) {
	aes.XORCounters(&g.cipher, out, in, first.low>>32<<32|uint64(uint32(first.low)+1), first.high)
}

func (g *GCM) makeTag(tag *[gcmTagSize]byte, first counter, ciphertext, data []byte) {
	vector.Store(vector.At(tag[:]), 0, vector.Shuffle(g.hashBoth(data, ciphertext), vector.Reversal()))
	aes.XORCounters(&g.cipher, tag[:], tag[:], first.low, first.high)
}

func seal(out []byte, g *GCM, nonce, plaintext, data []byte) {
	if !inHardware() {
		sealGeneric(out, g, nonce, plaintext, data)
		return
	}
	first := g.firstCounter(nonce)
	g.crypt(out, plaintext, first)
	var tag [gcmTagSize]byte
	g.makeTag(&tag, first, out[:len(plaintext)], data)
	copy(out[len(plaintext):], tag[:])
}

func open(out []byte, g *GCM, nonce, ciphertext, data []byte) error {
	if !inHardware() {
		return openGeneric(out, g, nonce, ciphertext, data)
	}
	first, end := g.firstCounter(nonce), len(ciphertext)-g.tagSize
	var tag [gcmTagSize]byte
	g.makeTag(&tag, first, ciphertext[:end], data)
	if subtle.ConstantTimeCompare(tag[:g.tagSize], ciphertext[end:]) != 1 {
		return errOpen
	}
	g.crypt(out, ciphertext[:end], first)
	return nil
}
