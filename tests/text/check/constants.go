package p

import "unsafe"

const (
	big   = 1 << 200
	small = big >> 198
	third = 1.0 / 3
)

var _ [small]int = [4]int{}
var _ [third * 3]int = [1]int{}
var _ [7 / 2]int = [3]int{}
var _ [unsafe.Sizeof(struct {
	a byte
	b int32
	c struct{}
}{})]int = [12]int{}
var _ [len("é" + "a")]int = [3]int{}
var _ [max(1, 2.0, 'a'-94)]int = [3]int{}

const (
	a byte = 254 + iota
	b
	c // ERROR overflows
)

var s uint
var _ int8 = 1 << s
var _ int8 = 300 << s    // ERROR overflows int8
var _ float64 = 1 << s   // ERROR shifted operand 1 \(type float64\) must be integer
var _ int = 1.5          // ERROR truncated
var _ = big              // ERROR overflows
var _ = 1 / (small - 4)  // ERROR division by zero
var _ = uint8(200) * 2   // ERROR overflows
var _ = big * big * big  // ERROR constant multiplication overflow
var _ = nil              // ERROR use of untyped nil
var _ = "abc"[3]         // ERROR out of bounds
var _ = []int{1: 0, 1: 0} // ERROR duplicate index 1
