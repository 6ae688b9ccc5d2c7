// A young object survives minor collections when its pointer is written into an old one as numbers.
package main

import (
	"sync/atomic"
	"unsafe"
)

type item struct{ id, pad int }

// Each has cards of its own.
type holder struct {
	items [4]*item
	pad   [300]int
}

var (
	ballast []*item
	junk    *item
)

// churn runs many collections. It does not call runtime.GC, which is always major.
func churn() {
	for range 1 << 20 {
		junk = &item{id: -1}
	}
}

func swapAs[Word any](a, b *[4]*item) {
	var word Word
	count := unsafe.Sizeof(*a) / unsafe.Sizeof(word)
	x, y := unsafe.Slice((*Word)(unsafe.Pointer(a)), count), unsafe.Slice((*Word)(unsafe.Pointer(b)), count)
	for i := range x {
		x[i], y[i] = y[i], x[i]
	}
}

//go:noinline
func moveWord(to, from unsafe.Pointer) { *(*int64)(to) = *(*int64)(from) }

var ways = []struct {
	name string
	move func(to, from *[4]*item)
}{
	{"words", swapAs[uint64]},
	{"bytes", swapAs[byte]},
	{"block", swapAs[[unsafe.Sizeof([4]*item{})]byte]},
	{"untyped", func(to, from *[4]*item) { moveWord(unsafe.Pointer(to), unsafe.Pointer(from)) }},
	{"atomic function", func(to, from *[4]*item) {
		atomic.StoreUint64((*uint64)(unsafe.Pointer(to)), *(*uint64)(unsafe.Pointer(from)))
	}},
	{"atomic swap", func(to, from *[4]*item) {
		atomic.SwapUint64((*uint64)(unsafe.Pointer(to)), *(*uint64)(unsafe.Pointer(from)))
	}},
	{"atomic comparison", func(to, from *[4]*item) {
		word := (*uint64)(unsafe.Pointer(to))
		atomic.CompareAndSwapUint64(word, *word, *(*uint64)(unsafe.Pointer(from)))
	}},
	{"atomic sum", func(to, from *[4]*item) {
		word := (*uint64)(unsafe.Pointer(to))
		atomic.AddUint64(word, *(*uint64)(unsafe.Pointer(from))-*word)
	}},
	{"atomic method of 64 bits", func(to, from *[4]*item) {
		(*atomic.Uint64)(unsafe.Pointer(to)).Store(*(*uint64)(unsafe.Pointer(from)))
	}},
	{"atomic method", func(to, from *[4]*item) {
		(*atomic.Uintptr)(unsafe.Pointer(to)).Store(uintptr(unsafe.Pointer(from[0])))
	}},
	{"chosen", func(to, from *[4]*item) {
		word := (*uint64)(unsafe.Pointer(&to[2]))
		if len(ballast) > 0 {
			word = (*uint64)(unsafe.Pointer(to))
		}
		atomic.StoreUint64(word, *(*uint64)(unsafe.Pointer(from)))
	}},
	{"advanced", func(to, from *[4]*item) {
		next := (*byte)(unsafe.Pointer(to))
		for _, b := range (*[8]byte)(unsafe.Pointer(from)) {
			*next = b
			next = (*byte)(unsafe.Add(unsafe.Pointer(next), 1))
		}
	}},
	{"resliced", func(to, from *[4]*item) {
		rest := unsafe.Slice((*byte)(unsafe.Pointer(to)), 8)
		for _, b := range (*[8]byte)(unsafe.Pointer(from)) {
			rest[0] = b
			rest = rest[1:]
		}
	}},
}

func main() {
	for range 100000 {
		ballast = append(ballast, &item{})
	}
	holders := make([]*holder, len(ways))
	for i := range holders {
		holders[i] = new(holder)
	}
	damaged := make([]bool, len(ways))
	for round := range 4 {
		churn()
		for i, way := range ways {
			damaged[i] = damaged[i] || round > 0 && holders[i].items[0].id != round-1
			from := &[4]*item{{id: round}}
			way.move(&holders[i].items, from)
		}
	}
	for i, way := range ways {
		println(way.name, !damaged[i])
	}
}
