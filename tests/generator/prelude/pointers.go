package main

import (
	"math"
	"time"
	"unsafe"
)

// A node's text never changes, so strings may share it.
type node struct {
	id   int64
	text [8]byte
	nums [4]int32
}

var garbage *node
var retained any

// Under GORAL_STRESS any allocation may collect, and move the stack.
//
//go:noinline
func collect() { garbage = &node{id: -1} }

func nodeOf(k int64) node {
	return node{k, [8]byte{byte(k), 1, 2, byte(k >> 1), 4, 5, 6, 7}, [4]int32{int32(k), 1, 2, int32(-k)}}
}

// fresh may end up in its caller's frame, and onHeap never.
func fresh(k int64) *node { return &node{id: k} }

//go:noinline
func onHeap(k int64) *node { return new(nodeOf(k)) }

//go:noinline
func label(k int64) string { return string(onHeap(k).text[k&3:]) }

func seeNode(p *node) {
	if p != nil {
		mix(p.id + int64(p.nums[3]))
	}
}

//go:noinline
func seeText(s string) {
	for i := range len(s) {
		mix(s[i])
	}
}

//go:noinline
func seeAny(x any) {
	switch x := x.(type) {
	case int64:
		mix(x)
	case string:
		seeText(x)
	case *node:
		seeNode(x)
	}
}

func seeFunc(f func() int64) {
	if f != nil {
		mix(f())
	}
}

// slow takes long for its size, and makes no call.
func slow(x float64) float64 { return math.Sqrt(math.Sqrt(math.Sqrt(math.Sqrt(x+2)+3)+5) + 7) }

// repeat gives signals time to arrive. The function must add the same to the checksum each time.
func repeat(f func()) {
	before := sum
	for start := time.Now(); ; sum = before {
		if f(); time.Since(start) > 20*time.Millisecond {
			return
		}
	}
}

const wordSize = unsafe.Sizeof(uintptr(0))

// idAt may rely on its argument's object being alive, and on the heap.
//
//go:uintptrescapes
func idAt(address, extra uintptr) int64 {
	collect()
	return (*node)(unsafe.Pointer(address)).id + int64(extra)
}
