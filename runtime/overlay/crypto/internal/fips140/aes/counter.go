// Counter mode, eight blocks at a time so that their rounds overlap.

package aes

import "internal/vector"

// XORCounters adds to src the encryptions of a 128-bit counter, of which only the low 32 bits count up.
// It needs InHardware.
func XORCounters(c *Block, dst, src []byte, low, high uint64) {
	dst = dst[:len(src)]
	to, from := vector.At(dst), vector.At(src)
	counter, one, reversal := vector.Of(low, high), vector.Of(1, 0), vector.Reversal()
	next := func() vector.V {
		x := vector.Shuffle(counter, reversal)
		counter = vector.Add32(counter, one)
		return x
	}
	put := func(at int, mask vector.V) { vector.Store(to, at, vector.Xor(mask, vector.Load(from, at))) }
	at := 0
	for ; at <= len(src)-8*BlockSize; at += 8 * BlockSize {
		k := roundKey(&c.enc, 0)
		x0 := vector.Xor(next(), k)
		x1 := vector.Xor(next(), k)
		x2 := vector.Xor(next(), k)
		x3 := vector.Xor(next(), k)
		x4 := vector.Xor(next(), k)
		x5 := vector.Xor(next(), k)
		x6 := vector.Xor(next(), k)
		x7 := vector.Xor(next(), k)
		for round := 1; round < c.rounds; round++ {
			k = roundKey(&c.enc, round)
			x0 = vector.Xor(vector.EncryptRound(x0), k)
			x1 = vector.Xor(vector.EncryptRound(x1), k)
			x2 = vector.Xor(vector.EncryptRound(x2), k)
			x3 = vector.Xor(vector.EncryptRound(x3), k)
			x4 = vector.Xor(vector.EncryptRound(x4), k)
			x5 = vector.Xor(vector.EncryptRound(x5), k)
			x6 = vector.Xor(vector.EncryptRound(x6), k)
			x7 = vector.Xor(vector.EncryptRound(x7), k)
		}
		k = roundKey(&c.enc, c.rounds)
		put(at+0*BlockSize, vector.Xor(vector.EncryptLastRound(x0), k))
		put(at+1*BlockSize, vector.Xor(vector.EncryptLastRound(x1), k))
		put(at+2*BlockSize, vector.Xor(vector.EncryptLastRound(x2), k))
		put(at+3*BlockSize, vector.Xor(vector.EncryptLastRound(x3), k))
		put(at+4*BlockSize, vector.Xor(vector.EncryptLastRound(x4), k))
		put(at+5*BlockSize, vector.Xor(vector.EncryptLastRound(x5), k))
		put(at+6*BlockSize, vector.Xor(vector.EncryptLastRound(x6), k))
		put(at+7*BlockSize, vector.Xor(vector.EncryptLastRound(x7), k))
	}
	for ; at < len(src); at += BlockSize {
		mask := encrypt(c, next())
		if at <= len(src)-BlockSize {
			put(at, mask)
			continue
		}
		var last [BlockSize]byte
		vector.Store(vector.At(last[:]), 0, mask)
		for i, b := range src[at:] {
			dst[at+i] = b ^ last[i]
		}
	}
}

func counterBlocks(c *Block, dst, src []byte, low, high uint64) {
	if InHardware() && uint32(low) < 1<<32-8 {
		XORCounters(c, dst, src, low, high)
	} else {
		ctrBlocks(c, dst, src, low, high)
	}
}

func ctrBlocks1(c *Block, dst, src *[BlockSize]byte, low, high uint64) {
	counterBlocks(c, dst[:], src[:], low, high)
}

func ctrBlocks2(c *Block, dst, src *[2 * BlockSize]byte, low, high uint64) {
	counterBlocks(c, dst[:], src[:], low, high)
}

func ctrBlocks4(c *Block, dst, src *[4 * BlockSize]byte, low, high uint64) {
	counterBlocks(c, dst[:], src[:], low, high)
}

func ctrBlocks8(c *Block, dst, src *[8 * BlockSize]byte, low, high uint64) {
	counterBlocks(c, dst[:], src[:], low, high)
}
