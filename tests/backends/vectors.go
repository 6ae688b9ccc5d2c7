// Checks the library's vector and hardware paths against plain loops, at every length near their steps.
package main

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"hash/crc32"
	"math/rand"
)

var (
	random  = rand.New(rand.NewSource(1))
	lengths = []int{767, 768, 769, 1600, 2047, 2048, 2049, 4031, 4032, 4033, 4200, 8300}
)

func noise(n int) []byte {
	p := make([]byte, n)
	random.Read(p)
	return p
}

func expect(ok bool, what string, n int) {
	if !ok {
		panic(fmt.Sprint(what, " is wrong at length ", n))
	}
}

func same(a, b []byte) bool {
	for i := range a {
		if a[i] != b[i] {
			return false
		}
	}
	return len(a) == len(b)
}

func moves(n int) {
	original := noise(2*n + 140)
	for _, distance := range []int{0, 1, 15, 32, 33, 64, 65, n, n&^31 + 32} {
		for _, ends := range [][2]int{{3, 3 + distance}, {3 + distance, 3}} {
			got, want := bytes.Clone(original), bytes.Clone(original)
			copy(got[ends[0]:], got[ends[1]:][:n])
			for i := range n {
				want[ends[0]+i] = original[ends[1]+i]
			}
			expect(same(got, want), "copy", n)
		}
	}
	got := bytes.Clone(original)
	clear(got[5:][:n])
	for i, b := range got {
		expect(b == 0 && i >= 5 && i < 5+n || b == original[i] && (i < 5 || i >= 5+n), "clear", n)
	}
	subtle.XORBytes(got, original[:n], original[n:])
	for i := range n {
		expect(got[i] == original[i]^original[n+i], "XORBytes", n)
	}
}

// The bytes around the slices would match, if anything looked at them.
func searches(n int) {
	a, b := bytes.Repeat([]byte{0x80}, n+2)[1:][:n], make([]byte, n+2)[1:][:n]
	expect(bytes.Count(a, []byte{0x80}) == n, "Count", n)
	clear(a)
	expect(bytes.IndexByte(a, 0x80) == -1 && bytes.Index(a, []byte{0, 0x80}) == -1, "a failed search", n)
	expect(bytes.Equal(a, b) && bytes.Compare(a, b) == 0, "Equal", n)
	for at := n - 1; at >= 0; at -= 1 + n/200*7 {
		a[at] = 0x80
		expect(bytes.IndexByte(a, 0x80) == at && bytes.Count(a, []byte{0}) == n-1, "IndexByte", n)
		expect(!bytes.Equal(a, b) && bytes.Compare(a, b) == 1 && bytes.Compare(b, a) == -1, "Compare", n)
		if b[n-1] = 0xff; at < n-1 {
			expect(bytes.Compare(a, b) == 1 && bytes.Compare(b[:at], a) == -1, "the first difference", n)
		}
		b[n-1] = 0
		start := max(0, at-1-at%40)
		expect(bytes.Index(a, a[start:min(n, at+1+at%3)]) == start, "Index", n)
		a[at] = 0
	}
}

func checksums(n int) {
	p := noise(n)
	for _, polynomial := range []uint32{crc32.IEEE, crc32.Castagnoli} {
		first := random.Uint32()
		state := ^first
		for _, b := range p {
			state ^= uint32(b)
			for range 8 {
				state = state>>1 ^ state&1*polynomial
			}
		}
		expect(crc32.Update(first, crc32.MakeTable(polynomial), p) == ^state, "CRC-32", n)
	}
}

// Its type hides the cipher, so that the modes take their portable paths.
type opaque struct{ cipher.Block }

func ciphers(n int) []byte {
	block, _ := aes.NewCipher(noise(16 + n%3*8))
	text, data, nonce := noise(n), noise(n%37), noise(12+n%2*n)
	fast, _ := cipher.NewGCMWithNonceSize(block, len(nonce))
	slow, _ := cipher.NewGCMWithNonceSize(opaque{block}, len(nonce))
	sealed := fast.Seal(nil, nonce, text, data)
	expect(same(sealed, slow.Seal(nil, nonce, text, data)), "Seal", n)
	opened, err := fast.Open(nil, nonce, sealed, data)
	expect(err == nil && same(opened, text), "Open", n)
	sealed[n/2] ^= 1
	_, err = fast.Open(nil, nonce, sealed, data)
	expect(err != nil, "Open of a damaged message", n)

	// The counter soon carries out of its low words.
	iv := append(append(noise(7), bytes.Repeat([]byte{0xff}, 8)...), byte(0xff-n%11))
	cipher.NewCTR(block, iv).XORKeyStream(opened, text)
	cipher.NewCTR(opaque{block}, iv).XORKeyStream(opened, opened)
	expect(same(opened, text), "CTR", n)
	block.Decrypt(iv, sealed)
	return append(sealed, iv...)
}

func main() {
	for n := range 200 {
		lengths = append(lengths, n)
	}
	digest := sha256.New()
	for _, n := range lengths {
		moves(n)
		searches(n)
		checksums(n)
		digest.Write(ciphers(n))
	}
	fmt.Printf("%x\n", digest.Sum(nil))
}
