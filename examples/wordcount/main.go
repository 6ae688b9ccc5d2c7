//go:build wasip1

// Wordcount is a library that JavaScript calls. host.mjs shows how.
package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unsafe"
)

var (
	counts = map[string]uint32{}
	buffer []byte
)

//go:wasmimport host report
func report(word string, count uint32)

// reserve returns the address at which the host may write this many bytes for add.
//
//go:wasmexport reserve
func reserve(size uint32) unsafe.Pointer {
	buffer = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(buffer))
}

// add counts the words of the text, and returns how many different ones there are so far.
//
//go:wasmexport add
func add(text string) int32 {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		counts[strings.Clone(strings.ToLower(word))]++
	}
	return int32(len(counts))
}

// top reports the most frequent words to the host.
//
//go:wasmexport top
func top(limit int32) {
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	for _, word := range words[:min(int(limit), len(words))] {
		report(word, counts[word])
	}
}

func main() {}
