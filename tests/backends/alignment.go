// Copies, comparisons, searches and hashes at every alignment. tests/driver/test_alignment.py also watches its accesses.
package main

import (
	"bytes"
	"crypto/subtle"
	"fmt"
	"hash/maphash"
	"strings"
)

func pattern(n int) []byte {
	p := make([]byte, n)
	for i := range p {
		p[i] = byte(i*7 + 1)
	}
	return p
}

var checks int

func expect(ok bool, what string, details ...int) {
	if checks++; !ok {
		panic(fmt.Sprint(what, " is wrong at ", details))
	}
}

func runs(to, from, n int) {
	original, got := pattern(200), pattern(200)
	copy(got[to:], got[from:][:n])
	for i, b := range got {
		if to <= i && i < to+n {
			i += from - to
		}
		expect(b == original[i], "copy", to, from, n)
	}

	a, b := got[to:][:n], original[from:][:n]
	seed := maphash.MakeSeed()
	expect(bytes.Equal(a, b) && bytes.Compare(a, b) == 0, "equality", to, from, n)
	expect(maphash.Bytes(seed, a) == maphash.Bytes(seed, b), "the hash", to, from, n)
	for i := range a {
		expect(bytes.IndexByte(a, a[i]) == i && bytes.Count(a, a[i:i+1]) == 1, "a search", to, n, i)
		a[i] ^= 0x80
		expect(!bytes.Equal(a, b) && bytes.Compare(a, b) < 0 == (a[i] < b[i]), "a difference", to, from, n, i)
		a[i] ^= 0x80
	}
	expect(bytes.IndexByte(a, original[from+n]) == -1, "a failed search", to, n)

	before := bytes.Clone(got)
	subtle.XORBytes(a, a, b)
	clear(before[to:][:n])
	expect(string(before) == string(got), "XORBytes or clear", to, from, n)
}

type odd[T comparable] struct {
	_     byte
	value T
	_     byte
}

//go:noinline
func pass[T any](value T) T { return value }

//go:noinline
func values[T comparable](list []odd[T], sample T) {
	seen := map[T]byte{}
	var zero T
	for i := range list {
		list[i].value = pass(sample)
		local := list[i].value
		list[len(list)-1-i].value = local
		seen[list[i].value]++
		expect(list[i].value == sample && any(list[i].value) == any(local), "a value", i)
		list[i].value = zero
		expect(list[i].value != sample, "a cleared value", i)
	}
	expect(len(seen) == 1 && int(seen[sample]) == len(list), "a map")
}

func valuesOf[T comparable](sample T) { values(make([]odd[T], 9), sample) }

//go:noinline
func word(s string) int {
	switch s {
	case "ab":
		return 2
	case "abcde":
		return 5
	case "abcdefgh":
		return 8
	case "abcdefghijklm":
		return 13
	}
	return 0
}

func main() {
	for to := range 18 {
		for from := range 18 {
			for _, n := range []int{0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 23, 24, 33, 40, 71, 72, 143} {
				runs(to, from, n)
			}
		}
	}
	valuesOf([2]byte{1})
	valuesOf([4]byte{3: 1})
	valuesOf([7]byte{6: 1})
	valuesOf([8]byte{7: 1})
	valuesOf([16]byte{15: 1})
	valuesOf([33]byte{32: 1})
	valuesOf([4]uint16{3: 1})
	valuesOf([3]uint32{2: 1})
	valuesOf([16]float32{15: 1})
	valuesOf(struct{ a, b, c, d int16 }{d: 1})
	valuesOf(struct {
		p *int
		a byte
		b [9]byte
	}{b: [9]byte{8: 1}})
	total := 0
	for skew := range 8 {
		text := (strings.Repeat(" ", skew) + "abcdefghijklmn")[skew:]
		for n := range len(text) {
			total += word(text[:n])
		}
	}
	fmt.Println(checks, total)
}
