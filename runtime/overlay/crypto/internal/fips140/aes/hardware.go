// AES by the processor's own instructions, which take the same time for every key.

package aes

import (
	"internal/byteorder"
	"internal/vector"
	"math/bits"
)

// With InHardware, the words of the round keys are little-endian, so that their bytes are in order.
type block struct{ blockExpanded }

// InHardware reports whether the processor does the work.
func InHardware() bool { return vector.Has(vector.AES | vector.Shuffles) }

func checkGenericIsExpected() {}

func roundKey(keys *[60]uint32, round int) vector.V {
	return vector.Load(vector.At(keys[:]), BlockSize*round)
}

// substituteWord counts on ShiftRows doing nothing to four equal columns.
func substituteWord(w uint32) uint32 {
	twice := uint64(w)<<32 | uint64(w)
	return uint32(vector.Low(vector.EncryptLastRound(vector.Of(twice, twice))))
}

func newBlock(c *Block, key []byte) *Block {
	if !InHardware() {
		newBlockExpanded(&c.blockExpanded, key)
		return c
	}
	n := len(key) / 4
	c.rounds = n + 6
	for i := range n {
		c.enc[i] = byteorder.LEUint32(key[4*i:])
	}
	constant, w := uint32(1), c.enc[n-1]
	for i, column := n, 0; i < c.roundKeysSize(); i++ {
		if column == 0 {
			w = bits.RotateLeft32(substituteWord(w), -8) ^ constant
			constant = constant<<1 ^ constant>>7*0x11b
		} else if column == 4 && n == 8 {
			w = substituteWord(w)
		}
		w ^= c.enc[i-n]
		c.enc[i] = w
		if column++; column == n {
			column = 0
		}
	}
	for round := range c.rounds + 1 {
		k := roundKey(&c.enc, c.rounds-round)
		if round != 0 && round != c.rounds {
			// All but InvMixColumns cancels.
			k = vector.DecryptRound(vector.EncryptLastRound(k))
		}
		vector.Store(vector.At(c.dec[:]), BlockSize*round, k)
	}
	return c
}

func encrypt(c *Block, x vector.V) vector.V {
	x = vector.Xor(x, roundKey(&c.enc, 0))
	for round := 1; round < c.rounds; round++ {
		x = vector.Xor(vector.EncryptRound(x), roundKey(&c.enc, round))
	}
	return vector.Xor(vector.EncryptLastRound(x), roundKey(&c.enc, c.rounds))
}

func encryptBlock(c *Block, dst, src []byte) {
	if !InHardware() {
		encryptBlockGeneric(&c.blockExpanded, dst, src)
		return
	}
	_, _ = dst[BlockSize-1], src[BlockSize-1]
	vector.Store(vector.At(dst), 0, encrypt(c, vector.Load(vector.At(src), 0)))
}

func decryptBlock(c *Block, dst, src []byte) {
	if !InHardware() {
		decryptBlockGeneric(&c.blockExpanded, dst, src)
		return
	}
	_, _ = dst[BlockSize-1], src[BlockSize-1]
	x := vector.Xor(vector.Load(vector.At(src), 0), roundKey(&c.dec, 0))
	for round := 1; round < c.rounds; round++ {
		x = vector.Xor(vector.DecryptRound(x), roundKey(&c.dec, round))
	}
	vector.Store(vector.At(dst), 0, vector.Xor(vector.DecryptLastRound(x), roundKey(&c.dec, c.rounds)))
}
