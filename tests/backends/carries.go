// Instructions with two results, and flags that several instructions share, against arithmetic on halves.
package main

import "math/bits"

var edges = [...]uint64{0, 1, 2, 1 << 31, 1<<32 - 1, 1 << 32, 1<<63 - 1, 1 << 63, 1<<64 - 2, 1<<64 - 1}

var state uint64 = 1

func random() uint64 {
	state = state*6364136223846793005 + 1442695040888963407
	if state>>62 != 0 {
		return edges[state>>32%uint64(len(edges))]
	}
	return state ^ state>>29
}

//go:noinline
func add(x, y, c uint64) (sum, carry uint64) {
	low := x&(1<<32-1) + y&(1<<32-1) + c
	high := x>>32 + y>>32 + low>>32
	return high<<32 | low&(1<<32-1), high >> 32
}

func sub(x, y, b uint64) (difference, borrow uint64) {
	difference, carry := add(x, ^y, 1-b)
	return difference, 1 - carry
}

//go:noinline
func mul(x, y uint64) (high, low uint64) {
	for i := range 64 {
		if y>>i&1 != 0 {
			var c uint64
			low, c = add(low, x<<i, 0)
			high += x>>(64-i) + c
		}
	}
	return high, low
}

var checks int

//go:noinline
func check(what string, got, want uint64) {
	checks++
	if got != want {
		println(what, got, want)
	}
}

type number [24]uint64

//go:noinline
func chain(z, x, y *number) (c uint64) {
	for i := range x {
		z[i], c = bits.Add64(x[i], y[i], c)
	}
	return c
}

// More sums are live than there are registers, and constants are made between the links.
//
//go:noinline
func crowded(z, x, y *number) (b uint64) {
	var t [16]uint64
	for i := range t {
		t[i], b = bits.Sub64(x[i], y[i], b)
	}
	var c uint64
	z[0], c = bits.Add64(t[0], 1<<40, b)
	z[1], c = bits.Add64(t[1], 0, c)
	z[2], c = bits.Sub64(0, t[2], c)
	z[3], c = bits.Sub64(t[3], 1<<64-1, c)
	_, c = bits.Add64(t[4], t[5], c)
	z[4], c = bits.Add64(t[6]^t[7], t[8]&t[9], c)
	z[5] = c
	z[6], c = bits.Add64(t[10], t[10], c)
	_, c = bits.Sub64(t[11], t[12], c)
	z[7] = t[13]&-c | t[14]&^-c + t[15]
	return b
}

//go:noinline
func addProduct(z, x []uint64, y uint64) (carry uint64) {
	for i := range z {
		high, low := bits.Mul64(x[i], y)
		low, c := bits.Add64(low, z[i], 0)
		high, _ = bits.Add64(high, 0, c)
		z[i], c = bits.Add64(low, carry, 0)
		carry = high + c
	}
	return carry
}

func words() {
	var x, y, z number
	for i := range x {
		x[i], y[i] = random(), random()
	}
	var c, want uint64
	got := chain(&z, &x, &y)
	for i := range x {
		want, c = add(x[i], y[i], c)
		check("chain", z[i], want)
	}
	check("chain's carry", got, c)

	got, c = crowded(&z, &x, &y), 0
	var t, w number
	for i := range 16 {
		t[i], c = sub(x[i], y[i], c)
	}
	check("borrow", got, c)
	w[0], c = add(t[0], 1<<40, c)
	w[1], c = add(t[1], 0, c)
	w[2], c = sub(0, t[2], c)
	w[3], c = sub(t[3], 1<<64-1, c)
	_, c = add(t[4], t[5], c)
	w[4], w[5] = add(t[6]^t[7], t[8]&t[9], c)
	w[6], c = add(t[10], t[10], w[5])
	_, c = sub(t[11], t[12], c)
	w[7] = t[13]&-c | t[14]&^-c + t[15]
	for i := range 8 {
		check("crowded", z[i], w[i])
	}

	z, c = y, 0
	got = addProduct(z[:23], x[:], x[23])
	for i := range 23 {
		high, low := mul(x[i], x[23])
		low, first := add(low, y[i], 0)
		low, second := add(low, c, 0)
		check("product", z[i], low)
		c = high + first + second
	}
	check("product's carry", got, c)
}

//go:noinline
func both[T int32 | uint32 | int64 | uint64](x, y T) (q, r T) { return x / y, x % y }

//go:noinline
func quotient[T int32 | uint32 | int64 | uint64](x, y T) T { return x / y }

func divide[T int32 | uint32 | int64 | uint64](x, y T) {
	if y != 0 {
		q, r := both(x, y)
		check("quotient", uint64(q), uint64(quotient(x, y)))
		check("remainder", uint64(r), uint64(x-q*y))
	}
}

//go:noinline
func ordered(x, y uint64) (least, most, flag uint64) {
	least, most = y, x
	if x < y {
		least, most, flag = x, y, 1<<40
	}
	return least, most, flag
}

func scalars(x, y, z uint64) {
	divide(x, y)
	divide(int64(x), int64(y))
	divide(uint32(x), uint32(y))
	divide(int32(x), int32(y))
	if x < z {
		q, r := bits.Div64(x, y, z)
		high, low := mul(q, z)
		low, c := add(low, r, 0)
		check("wide low", low, y)
		check("wide high", high+c, x)
		check("wide remainder", min(r, z-1), r)
	}
	_, below := sub(x, y, 0)
	least, most, flag := ordered(x, y)
	check("least", least, x&-below|y&^-below)
	check("most", most, x^y^least)
	check("flag", flag, below<<40)
}

func refused(high, y uint64) {
	defer func() { println(recover().(error).Error()) }()
	bits.Div64(high, 0, y)
}

func main() {
	for range 300 {
		words()
	}
	for range 3000 {
		scalars(random(), random(), random())
	}
	refused(1, 0)
	refused(2, 2)
	println(checks)
}
