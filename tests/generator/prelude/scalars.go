package main

var sum uint64

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint
}

func mix[T integer](x T) { sum = (sum ^ uint64(x)) * 1099511628211 }
func same[T any](x T) T  { return x }
func pick[T any](c bool, x, y T) T {
	if c {
		return x
	}
	return y
}

//go:noinline
func hide[T any](x T) T {
	collect()
	return x
}

// Conversions of floats that are out of range give any value.
func tame(x float64) float64 { return pick(x > -1e9 && x < 1e9, x, 7) }

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

// deep moves the stack.
func deep(n int) int {
	var pad [20]int
	if pad[n%20] = n; n == 0 {
		return 0
	}
	return deep(n-1) + pad[n%20]
}

type pair struct {
	a int8
	b uint32
	p *int64
}

type record struct {
	pair
	c   uint16
	row [5]int32
	d   int64
}

type far struct {
	head uint8
	gap  [9000]uint16
	tail int64
}

var distant far
var cells = [4]int64{2, 3, 5, 7}
var text = "abcdefgh, añb"

type shower interface{ show(int8) }

func unbox(x any) int64 {
	n, _ := x.(int64)
	return n
}

func ramp[T integer](n uint) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = T(i * 7 % 31)
	}
	return list
}

//go:noinline
func mixAll[T integer](list []T) {
	for _, e := range list {
		mix(e)
	}
}
