// Random numbers. Each thread has two generators: ChaCha8, which the system seeds, and a cheap one for the
// runtime's own choices, which ChaCha8 seeds.

package runtime

import "internal/chacha8rand"

type generators struct {
	cheap  uint64
	strong chacha8rand.State
}

func (r *generators) seed(key [4]uint64) {
	r.strong.Init64(key)
	r.cheap, _ = r.strong.Next()
}

// seedAnother gives a new thread its generators.
func seedAnother(r *generators) { r.seed([4]uint64{rand(), rand(), rand(), rand()}) }

// rand is unpredictable. The library makes DNS query ids, temporary names and hash seeds of it.
//
//go:nosplit
func rand() uint64 {
	if x, ok := getg().m.random.strong.Next(); ok {
		return x
	}
	return refillRand()
}

//go:noinline
func refillRand() uint64 {
	mp := acquirem()
	mp.random.strong.Refill()
	x, _ := mp.random.strong.Next()
	releasem(mp)
	return x
}

func randn(n uint32) uint32 { return scaleTo(n, rand()) }

//go:nosplit
func cheapWord() uint64 {
	r := &getg().m.random
	r.cheap += goldenRatio
	return fold(r.cheap, r.cheap^0xd1b54a32d192ed03)
}

func cheaprandn(n uint32) uint32 { return scaleTo(n, cheapWord()) }

func scaleTo(n uint32, word uint64) uint32 { return uint32(word >> 32 * uint64(n) >> 32) }
