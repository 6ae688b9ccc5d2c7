// An operation with a constant takes other rules than one with a variable, and must give the same result.
package main

import "math/bits"

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

type results[T integer] [13]T

// Each instantiation inlines its own value.
type constant interface{ value() int64 }

type (
	one        struct{}
	three      struct{}
	seven      struct{}
	eight      struct{}
	ten        struct{}
	fourteen   struct{}
	minusOne   struct{}
	minusEight struct{}
	minusNine  struct{}
	edge12     struct{}
	mask       struct{}
	edge32     struct{}
	prime      struct{}
	wide       struct{}
	lowest     struct{}
)

func (one) value() int64        { return 1 }
func (three) value() int64      { return 3 }
func (seven) value() int64      { return 7 }
func (eight) value() int64      { return 8 }
func (ten) value() int64        { return 10 }
func (fourteen) value() int64   { return 14 }
func (minusOne) value() int64   { return -1 }
func (minusEight) value() int64 { return -8 }
func (minusNine) value() int64  { return -9 }
func (edge12) value() int64     { return 2048 }
func (mask) value() int64       { return 0x0ff00ff00ff00ff0 }
func (edge32) value() int64     { return 1<<31 - 1 }
func (prime) value() int64      { return 1000000007 }
func (wide) value() int64       { return 0x123456789abcdef1 }
func (lowest) value() int64     { return -1 << 63 }

func bit[T integer](b bool) T {
	if b {
		return 1
	}
	return 0
}

//go:noinline
func withVariable[T integer](x, y T) (r results[T]) {
	r = results[T]{x + y, y - x, x * y, x & y, x | y, x ^ y, x << uint8(y), x >> uint8(y), bit[T](x < y), bit[T](y < x), max(x, y)}
	if y != 0 {
		r[11], r[12] = x/y, x%y
	}
	return r
}

//go:noinline
func withConstant[T integer, C constant](x T) (r results[T]) {
	var c C
	y := T(c.value())
	r = results[T]{x + y, y - x, x * y, x & y, x | y, x ^ y, x << uint8(y), x >> uint8(y), bit[T](x < y), bit[T](y < x), max(x, y)}
	if y != 0 {
		r[11], r[12] = x/y, x%y
	}
	return r
}

var checked int

func check[T integer, C constant]() {
	var c C
	y := T(c.value())
	for shift := range 64 {
		for _, x := range []T{1 << shift, 1<<shift - 1, -(1 << shift), ^T(0) >> shift / max(y, 1) * y, y<<shift - 1} {
			checked++
			if withConstant[T, C](x) != withVariable(x, y) {
				println("wrong:", x, y)
			}
		}
	}
}

func checkTypes[C constant]() {
	check[int8, C]()
	check[int16, C]()
	check[int32, C]()
	check[int64, C]()
	check[uint8, C]()
	check[uint16, C]()
	check[uint32, C]()
	check[uint64, C]()
}

// Targets that lack these instructions use the default expansions.
//
//go:noinline
func showBits(x uint64, n int) {
	high, _ := bits.Mul64(x, x)
	println(bits.OnesCount64(x), bits.LeadingZeros64(x), bits.TrailingZeros64(x), bits.ReverseBytes64(x), bits.RotateLeft64(x, n), high)
	y := uint32(x)
	println(bits.OnesCount32(y), bits.LeadingZeros32(y), bits.TrailingZeros32(y), bits.ReverseBytes32(y), bits.RotateLeft32(y, n))
}

func main() {
	checkTypes[one]()
	checkTypes[three]()
	checkTypes[seven]()
	checkTypes[eight]()
	checkTypes[ten]()
	checkTypes[fourteen]()
	checkTypes[minusOne]()
	checkTypes[minusEight]()
	checkTypes[minusNine]()
	checkTypes[edge12]()
	checkTypes[mask]()
	checkTypes[edge32]()
	checkTypes[prime]()
	checkTypes[wide]()
	checkTypes[lowest]()
	println(checked, "checked")
	for i, x := range []uint64{0, 1, 1 << 32, 1 << 63, 0x0123456789abcdef, 1<<64 - 1} {
		showBits(x, 13*i-20)
	}
}
